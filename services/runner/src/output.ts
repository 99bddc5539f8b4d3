import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { masker, MAX_OUTPUT_LENGTH } from '#domain';

const SECRET_VARIABLE = /TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|SSHPASS|._PWD$|(^|_)(PASS|PAT|AUTH|(API)?KEY)($|_)/i;
const GAP = '\n[… part of the output is left out …]\n';
const SHOWN_HEAD = MAX_OUTPUT_LENGTH / 4;
const SHOWN_TAIL = MAX_OUTPUT_LENGTH - SHOWN_HEAD - GAP.length;
/** Each end is masked with this much more beside it, so that a secret which a cut would divide is seen whole. */
const MARGIN = 32_000;
const HELD = MAX_OUTPUT_LENGTH + MARGIN;

/** The values of the variables that are named, or whose names say that they are secret. */
export function secretsIn(env: NodeJS.ProcessEnv, named: readonly string[] = []): string[] {
  const unset = named.find((name) => env[name] === undefined);
  if (unset !== undefined) throw new Error('--mask takes the name of a variable, and one of those given is not set.');
  return Object.entries(env).flatMap(([name, value = '']) =>
    named.includes(name) || SECRET_VARIABLE.test(name) ? [value] : [],
  );
}

/** The start and the end of what a command prints, in bounded memory. */
export class Output {
  private head = '';
  private tail = '';
  private hasGap = false;
  private readonly unended = new Map<Readable, string>();

  /** Streams are joined by whole lines, or one could land inside a secret of the other. */
  read(stream: Readable): void {
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      const text = (this.unended.get(stream) ?? '') + chunk;
      const end = text.length > HELD ? text.length : text.lastIndexOf('\n') + 1;
      this.add(text.slice(0, end));
      this.unended.set(stream, text.slice(end));
    });
  }

  masked(secrets: readonly string[]): string {
    for (const rest of this.unended.values()) this.add(rest);
    this.unended.clear();
    const mask = masker(secrets);
    // Colours go first, since they could stand inside a secret.
    const clean = (text: string): string => mask(stripVTControlCharacters(text).replaceAll(/[^\P{Cc}\n\t]/gu, ''));
    const [start, end] = this.hasGap
      ? [clean(this.head).slice(0, -MARGIN), clean(this.tail).slice(MARGIN)]
      : [clean(this.head + this.tail)];
    if (end === undefined && start.length <= MAX_OUTPUT_LENGTH) return start;
    return (start.slice(0, SHOWN_HEAD) + GAP + (end ?? start).slice(-SHOWN_TAIL)).toWellFormed();
  }

  private add(text: string): void {
    const room = HELD - this.head.length;
    this.head += text.slice(0, room);
    this.tail += text.slice(room);
    if (this.tail.length <= 2 * HELD) return;
    this.tail = this.tail.slice(-HELD);
    this.hasGap = true;
  }
}
