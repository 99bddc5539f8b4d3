import { type MemoryText, refuse } from '#domain';
import { bullet, code, paragraphs, text } from './markdown.js';
import { printable } from './printable.js';
import { count } from './wording.js';

const BEGIN = '<!-- suture:lessons:begin -->';
const END = '<!-- suture:lessons:end -->';
const MARKER = /^\uFEFF?[ \t]*<!--\s*suture:lessons:(begin|end)\s*-->\s*$/i;
const FENCE = /^\uFEFF? {0,3}(`{3,}(?=[^`]*$)|~{3,})/;

/** The file with these lessons as its managed block. Every byte outside the block stays. */
export function withLessons(file: string, before: string, lessons: readonly MemoryText[]): string {
  if (/[\0\uFFFD]/.test(before)) throw refuse('NOT_UTF8', `${file} is not UTF-8, so Suture cannot keep its text.`);
  const lineEnd = /^[^\n]*\r(\n|$)/.test(before) ? '\r\n' : '\n';
  const block = paragraphs(BEGIN, renderLessons(lessons), END).replaceAll('\n', lineEnd);
  const bom = before.startsWith('\uFEFF') ? '\uFEFF' : '';
  const body = before.slice(bom.length);
  const markers = markersIn(body);
  if (markers.length === 0) {
    const gap = body === '' || /\n\r?\n$/.test(body) ? '' : lineEnd.repeat(body.endsWith('\n') ? 1 : 2);
    return before + gap + block + lineEnd;
  }
  const [begin, end] = markers;
  if (markers.length !== 2 || !begin?.begins || !end || end.begins) {
    const lines = markers.map(({ line }) => line).join(', ');
    throw refuse('BAD_BLOCK', `${file} needs one ${BEGIN} and then one ${END}. Mend its markers (line ${lines}).`);
  }
  return bom + body.slice(0, begin.from) + block + body.slice(end.until);
}

export function hasLessons(content: string): boolean {
  return markersIn(content).length > 0;
}

export function renderLessonPullRequest(file: string, lessons: readonly MemoryText[]): { title: string; body: string } {
  return {
    title: `Give coding agents ${count(lessons.length, 'lesson')} from merged fixes`,
    body: paragraphs(
      `A person has reviewed each of these in Suture. Only the block between Suture's markers in ${code(file)} changes.`,
      lessons.map(({ title }) => bullet(text(title))).join('\n'),
    ),
  };
}

function renderLessons(lessons: readonly MemoryText[]): string {
  return paragraphs(
    '## Lessons from merged fixes',
    'Suture writes this block. Change a lesson there, as an edit here is replaced by its next proposal.',
    ...lessons.flatMap(({ title, description, content }) => [
      `### ${inert(printable(title))}`,
      paragraphs(description, content)
        .split(/\r\n|[\n\r\u2028\u2029]/)
        .map((line) => `> ${inert(line.replaceAll(/[^ \t]+/g, printable))}`.trimEnd())
        .join('\n'),
    ]),
  );
}

/** No comment can hide words from a reviewer, and no `@path` has an agent read another file. */
function inert(line: string): string {
  return line
    .replaceAll('<!--', '&lt;!--')
    .replaceAll(/(?<=^|\s)@/g, '\\@')
    .replaceAll('\uFFFD', '?');
}

interface Marker {
  readonly begins: boolean;
  readonly line: number;
  readonly from: number;
  readonly until: number;
}

/** One in a code block is only an example, unless that block is never closed. */
function markersIn(content: string): Marker[] {
  const markers: Marker[] = [];
  let fence: { readonly opening: string; readonly markersBefore: number } | undefined;
  let from = 0;
  for (const [index, line] of content.split('\n').entries()) {
    const [kind, ticks] = [MARKER.exec(line)?.[1], FENCE.exec(line)?.[1]];
    const until = from + line.replace(/\r$/, '').length;
    if (kind) markers.push({ begins: kind.toLowerCase() === 'begin', line: index + 1, from, until });
    if (ticks && !fence) fence = { opening: ticks, markersBefore: markers.length };
    else if (fence && ticks?.startsWith(fence.opening) && line.trim() === ticks) {
      markers.length = fence.markersBefore;
      fence = undefined;
    }
    from += line.length + 1;
  }
  return markers;
}
