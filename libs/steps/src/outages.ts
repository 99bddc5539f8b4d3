import { BlobLost, type Blobs } from '#domain';

/**
 * A check or a scanner reports whatever stops it as its own result, which then stands. The log's failure to answer
 * would pass in a moment, so it fails the whole of the work, which is tried again.
 */
export async function failingOnOutage<T>(blobs: Blobs, work: (blobs: Blobs) => Promise<T>): Promise<T> {
  const outages: unknown[] = [];
  const result = await work({
    put: (content) => blobs.put(content),
    get: (hash) =>
      blobs.get(hash).catch((error: unknown) => {
        if (!(error instanceof BlobLost)) outages.push(error);
        throw error;
      }),
  });
  if (outages.length > 0) throw outages[0];
  return result;
}
