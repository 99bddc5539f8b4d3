import type { FindingFilter } from './operations.generated.js';

/** Each parameter of the address that narrows the list, with what the page calls it. */
export const PARAMETERS = {
  search: 'Search',
  repository: 'Repository',
  team: 'Team',
  severity: 'Severity',
  status: 'Status',
  kev: 'Known exploited',
  overdue: 'Overdue',
  fixable: 'Fixable',
  kind: 'Kind',
  usage: 'Used in',
  package: 'Package',
  rule: 'Advisory or rule',
  branch: 'Branch',
  ticketed: 'Has a ticket',
  ticket: 'Ticket',
  tracked: 'Tracked branch',
  remediation: 'Remediation',
  asof: 'As of',
} as const;

export type Parameter = keyof typeof PARAMETERS;

export const CHOICES = {
  severity: ['critical', 'high', 'medium', 'low', 'unknown'],
  status: ['open', 'dismissed', 'ignored', 'excluded', 'closed', 'any'],
  kind: ['dependency', 'code', 'infrastructure', 'container'],
  usage: ['production', 'development'],
} as const;

const ANSWERS = ['yes', 'no'];

/** A value that means nothing is an error: to pass over it would widen a bulk fix. */
export function filterIn(address: URLSearchParams): FindingFilter | Error {
  const faults: string[] = [];
  const text = (name: Parameter): string | undefined => address.get(name)?.trim() || undefined;
  const among = <Word extends string>(
    name: Parameter,
    known: readonly Word[],
    given = text(name),
  ): Uppercase<Word> | undefined => {
    const word = known.find((each) => each === given?.trim().toLowerCase());
    if (given !== undefined && !word) faults.push(`“${given}” is not a value of ${name}: use ${known.join(', ')}.`);
    return word?.toUpperCase() as Uppercase<Word> | undefined;
  };
  const flag = (name: Parameter): boolean | undefined => (text(name) ? among(name, ANSWERS) === 'YES' : undefined);
  const day = text('asof');
  const isDay = day !== undefined && new Date(`${day}T00:00:00Z`).toJSON()?.slice(0, 10) === day;
  if (day && !isDay) faults.push(`“${day}” is not a day, such as 2026-01-31.`);

  const filter: FindingFilter = {
    search: text('search'),
    repositoryId: text('repository'),
    teamIds: text('team')?.split(','),
    severities: text('severity')
      ?.split(',')
      .flatMap((each) => among('severity', CHOICES.severity, each) ?? []),
    status: among('status', CHOICES.status),
    kev: flag('kev'),
    overdue: flag('overdue'),
    fixable: flag('fixable'),
    kind: among('kind', CHOICES.kind),
    usage: among('usage', CHOICES.usage),
    package: text('package'),
    rule: text('rule'),
    branch: text('branch'),
    hasTicket: flag('ticketed'),
    ticket: text('ticket'),
    tracked: flag('tracked'),
    remediationIds: text('remediation')?.split(','),
    asOf: isDay ? `${day}T23:59:59.999Z` : undefined,
  };
  return faults.length > 0 ? new Error(faults.join(' ')) : filter;
}
