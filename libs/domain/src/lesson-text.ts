import type { Brief } from './brief.js';
import { describeGuard, type Guard } from './guard.js';
import { MEMORY_LIMITS, type MemoryText } from './memory.js';

const MAX_LISTED = 5;
/** Leaves each part of the content its room. */
const MAX_PART_LENGTH = 1200;

/** What a fix teaches, from its brief and its guards. It always fits a memory. */
export function lessonOf(title: string, { rootCause, doneWhen, files }: Brief, guards: readonly Guard[]): MemoryText {
  const limits = MEMORY_LIMITS.characters;
  const more = files.length > MAX_LISTED ? ` and ${files.length - MAX_LISTED} more` : '';
  const place = files.slice(0, MAX_LISTED).join(', ') + more;
  const parts = [
    `What went wrong: ${rootCause}`,
    `What must stay true: ${doneWhen}`,
    ...(guards.length > 0
      ? [`Suture checks later code for this: ${guards.slice(0, MAX_LISTED).map(describeGuard).join(' ')}`]
      : []),
  ];
  return {
    title: cut(`Do not bring back: ${title}`.replaceAll(/\s+/g, ' '), limits.title),
    description: cut(`Read this before changing ${place || 'this repository'}.`, limits.description),
    content: parts.map((part) => cut(part, MAX_PART_LENGTH)).join('\n\n'),
  };
}

function cut(text: string, limit: number): string {
  const characters = Array.from(text.replaceAll(/\r\n?/g, '\n').trim().toWellFormed());
  return characters.length > limit ? `${characters.slice(0, limit - 1).join('')}…` : characters.join('');
}
