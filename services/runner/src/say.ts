import { stripVTControlCharacters } from 'node:util';

/** One line of the runner's own log. Part of it may be the server's words. */
export function say(text: string): void {
  const line = stripVTControlCharacters(text).replaceAll(/[\p{Cc}\p{Bidi_Control}]+/gu, ' ');
  process.stdout.write(`${new Date().toISOString()} ${line}\n`);
}
