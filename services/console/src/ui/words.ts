/** `NO_AUTOMATIC_FIX` as `No automatic fix`. */
export function words(value: string): string {
  return value.charAt(0).toUpperCase() + value.slice(1).toLowerCase().replaceAll(/[_-]/g, ' ');
}

export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${number.toLocaleString('en')} ${number === 1 ? noun : plural}`;
}

export function dollars(amount: number): string {
  return amount > 0 && amount < 0.005 ? '< $0.01' : amount.toLocaleString('en', { style: 'currency', currency: 'USD' });
}

/** The name in an actor such as `member:ada`. */
export function actorName(actor: string): string {
  return actor.startsWith('service:') || actor === 'triggers' ? 'Suture' : actor.replace(/^(member|forge-user):/, '');
}

/** An enum's values as the options of a list. */
export function optionsOf(values: readonly string[]): { value: string; label: string }[] {
  return values.map((value) => ({ value, label: words(value) }));
}
