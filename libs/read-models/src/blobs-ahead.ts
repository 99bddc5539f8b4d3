import type { Blobs } from '#domain';
import { present, type RunEnded, RunEndedSchema } from '#events';
import type { StoredEvent } from '#log';

const AHEAD = 16;

/** Projections read a batch's blobs one by one. Asking for a run's result has the next few fetched meanwhile. */
export function readingAhead(blobs: Blobs, events: readonly StoredEvent[]): Blobs {
  const hashes = events.flatMap(
    (it) => (it.typeName === RunEndedSchema.typeName && (it.event as RunEnded).resultBlob) || [],
  );
  const begun = new Map<unknown, Promise<Uint8Array>>();
  let next = 0;
  return {
    put: (content) => blobs.put(content),
    get(hash) {
      const at = hashes.indexOf(hash, Math.max(0, next - 2 * AHEAD));
      // Several at once, so that their requests share a packet.
      const until = at >= 0 && next - at < AHEAD ? Math.min(at + 2 * AHEAD, hashes.length) : 0;
      for (next = Math.max(next, at); next < until; next++) {
        const content = blobs.get(present(hashes[next]));
        // Whoever asks for it hears of its failure.
        content.catch(() => undefined);
        begun.set(hashes[next], content);
      }
      const content = begun.get(hash) ?? blobs.get(hash);
      begun.delete(hash);
      return content;
    },
  };
}
