import { promisify } from 'node:util';
import { constants, zstdCompress, zstdDecompressSync } from 'node:zlib';
import { headers, type MsgHdrs } from '@nats-io/transport-node';
import { LRUCache } from 'lru-cache';
import { BlobLost, type Blobs, DAY_MS, sha256 } from '#domain';
import { present } from '#events';
import { type Bus, isConflict } from './bus.js';
import { PREFIXES, STREAMS } from './layout.js';

/** Fits a NATS message even when it does not compress. */
export const CHUNK_BYTES = 900 * 1024;
const MAX_BLOB_BYTES = 512 * 1024 * 1024;
const CACHED_BYTES = 32 * 1024 * 1024;
const USUAL_RATIO = 6;
const COUNT_HEADER = 'Suture-Chunks';

/** A blob outlives its last put by at least half of this, whether an event names it yet or not. */
export const SWEEP_GRACE_MS = 7 * DAY_MS;

const compress = promisify(zstdCompress);

/**
 * Content by its hash, in chunks whose content never changes. NATS's object store would need every
 * service to have the right to purge, and a second put of the same name breaks a reader of the first.
 */
export class BlobStore implements Blobs {
  private readonly stored = new LRUCache<string, true>({ max: 10_000, ttl: 3_600_000 });
  private readonly contents = new LRUCache<string, Uint8Array>({
    maxSize: CACHED_BYTES,
    sizeCalculation: ({ buffer }) => buffer.byteLength + 1,
  });

  constructor(
    private readonly bus: Bus,
    private readonly stream: string = STREAMS.blobs,
    private readonly prefix: string = PREFIXES.blobs,
  ) {}

  async put(content: Uint8Array): Promise<string> {
    if (content.length > MAX_BLOB_BYTES) throw new Error(`A blob holds at most ${MAX_BLOB_BYTES} bytes.`);
    const hash = sha256(content);
    if (this.stored.has(hash)) return hash;
    const count = Math.max(1, Math.ceil(content.length / CHUNK_BYTES));
    for (let index = 0; index < count; index++) {
      const chunk = content.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES);
      const options = { headers: counted(count), expect: { lastSubjectSequence: 0 } };
      const payload = await compress(chunk, { params: { [constants.ZSTD_c_compressionLevel]: 1 } });
      const subject = `${this.prefix}.${hash}.${index}`;
      await this.bus.store(subject, payload, options).catch(async (error: unknown) => {
        if (!isConflict(error)) throw error;
        if (await this.mayBeSwept(subject)) await this.bus.store(subject, payload, { headers: counted(count) });
      });
    }
    this.stored.set(hash, true);
    return hash;
  }

  async get(hash: string): Promise<Uint8Array> {
    const cached = this.contents.get(hash);
    if (cached) return cached;
    const chunks: Buffer[] = [];
    for (let count = 1; chunks.length < count;) {
      const subject = `${this.prefix}.${hash}.${chunks.length}`;
      const message = await this.bus.manager.streams.getMessage(this.stream, { last_by_subj: subject });
      if (!message) throw new BlobLost(`Blob ${hash} is no longer stored.`);
      count = Number(message.header.get(COUNT_HEADER));
      chunks.push(decompressed(message.data));
    }
    const content = chunks.length === 1 ? present(chunks[0]) : Buffer.concat(chunks);
    if (sha256(content) !== hash) throw new BlobLost(`Blob ${hash} does not match its hash.`);
    this.contents.set(hash, content);
    return content;
  }

  /** Deliveries' bodies expire with their stream, and their writer cannot read. */
  private async mayBeSwept(subject: string): Promise<boolean> {
    if (this.stream !== STREAMS.blobs) return false;
    const message = await this.bus.manager.streams.getMessage(this.stream, { last_by_subj: subject });
    return !message || message.time.getTime() < Date.now() - SWEEP_GRACE_MS / 2;
  }
}

function counted(chunks: number): MsgHdrs {
  const all = headers();
  all.set(COUNT_HEADER, String(chunks));
  return all;
}

/** A chunk takes less time than its trips to the thread pool would. One that is damaged fails its blob's hash. */
function decompressed(chunk: Uint8Array): Buffer {
  try {
    // Most then fit one buffer, where the default would fill many small ones and join them.
    const chunkSize = Math.min(chunk.length * USUAL_RATIO + 1024, CHUNK_BYTES);
    return zstdDecompressSync(chunk, { maxOutputLength: CHUNK_BYTES, chunkSize });
  } catch {
    return Buffer.alloc(0);
  }
}
