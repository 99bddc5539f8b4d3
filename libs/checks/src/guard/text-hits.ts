import type { GuardHit, TextGuard } from '#domain';
import { withoutComments } from '../comments.js';

const MAX_HITS = 100;

/** Where the file's code has the guard's text. Spacing, line ends and comments make no difference. */
export function textHits({ file, text, unless }: TextGuard, content: string): GuardHit[] {
  const squeezed = (some: string): string => withoutComments(file, some).replaceAll(/\s+/g, '');
  const lines = withoutComments(file, content)
    .split('\n')
    .map((line) => line.replaceAll(/\s+/g, ''));
  const [code, wanted, remedy] = [lines.join(''), squeezed(text), squeezed(unless ?? '')];
  if (wanted === '' || (remedy !== '' && code.includes(remedy))) return [];

  let length = 0;
  const ends = lines.map((line) => (length += line.length));
  const lineAt = (offset: number): number => ends.findIndex((end) => end > offset) + 1;
  const hits: GuardHit[] = [];
  for (
    let at = code.indexOf(wanted);
    at >= 0 && hits.length < MAX_HITS;
    at = code.indexOf(wanted, at + wanted.length)
  ) {
    hits.push({ file, line: lineAt(at), endLine: lineAt(at + wanted.length - 1), what: text });
  }
  return hits;
}
