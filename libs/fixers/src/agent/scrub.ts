import { masker, type MemoryText, REMOVED, type TranscriptEntry } from '#domain';
import { quotationFinder } from './quotations.js';

/** Makes text fit to keep for good: secrets are removed, and a memory, which can be deleted, stands by its id. */
export function scrubber(
  secrets: readonly string[],
  memories: readonly (readonly [string, MemoryText])[],
): (text: string) => string {
  const quotationsIn = quotationFinder(memories);
  return masker(secrets, (text) =>
    quotationsIn(text).map(({ start, end, memoryId }) => ({ start, end, by: `[memory ${memoryId}]` })),
  );
}

export function scrubbed(entry: TranscriptEntry, scrub: (text: string) => string): TranscriptEntry {
  if (entry.role !== 'tool') return { ...entry, text: scrub(entry.text) };
  const clean = (value: unknown): unknown => {
    if (typeof value === 'string') return scrub(value);
    if (typeof value !== 'object' || value === null) return value ?? null;
    if (Array.isArray(value)) return value.map(clean);
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [scrub(key), clean(inner)]));
  };
  // A memory that was refused, or malformed, has no id to stand by.
  const input = entry.name === 'save_memory' ? REMOVED : clean(entry.input);
  return { ...entry, name: scrub(entry.name), input, output: scrub(entry.output) };
}
