import { BlobLost, type Blobs } from '#domain';

/** For the `catch` of a request to the log. It throws the error on. */
export type NoteOutage = (error: unknown) => never;

/**
 * A check or a scanner reports whatever stops it as its own result, which then stands. The log's failure to answer
 * would pass in a moment, so it fails the whole of the work, which is tried again.
 */
export async function failingOnOutage<T>(
  blobs: Blobs,
  work: (blobs: Blobs, noteOutage: NoteOutage) => Promise<T>,
): Promise<T> {
  const outages: unknown[] = [];
  const noteOutage: NoteOutage = (error) => {
    if (!(error instanceof BlobLost)) outages.push(error);
    throw error;
  };
  const watched: Blobs = { put: (content) => blobs.put(content), get: (hash) => blobs.get(hash).catch(noteOutage) };
  const result = await work(watched, noteOutage);
  if (outages.length > 0) throw outages[0];
  return result;
}
