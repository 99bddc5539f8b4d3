import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { pipeline as chain } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createZstdCompress, createZstdDecompress } from 'node:zlib';
import type { ConsumerConfig } from '@nats-io/jetstream';
import { messageOf } from '#domain';
import type { Keyring } from '../keyring.js';

export const FORMAT = 1;
/** Each write to the compressor waits for another thread, so a line at a time is mostly waiting. */
const CHARACTERS_A_WRITE = 1024 * 1024;

export interface Header {
  readonly sutureBackup: number;
  readonly takenAt: string;
  /** The log is held up to this one. */
  readonly sequence: number;
  readonly firstDelivery: number;
  /** Each starts at the first message that it had not finished with. */
  readonly consumers: readonly { readonly stream: string; readonly config: Partial<ConsumerConfig> }[];
}

export interface Saved {
  readonly stream: string;
  readonly sequence: number;
  readonly subject: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly base64: string;
}

interface Trailer {
  readonly signature: string;
}

/** Lines of JSON in zstd: a header, the messages, and set-up's signature over them. It appears only when whole. */
export async function writeBackup(
  file: string,
  keyring: Keyring,
  records: AsyncIterable<Header | Saved>,
): Promise<void> {
  async function* lines(): AsyncGenerator<string> {
    const hash = createHash('sha256');
    let unwritten = '';
    for await (const record of records) {
      const line = JSON.stringify(record);
      hash.update(line);
      unwritten += `${line}\n`;
      if (unwritten.length < CHARACTERS_A_WRITE) continue;
      yield unwritten;
      unwritten = '';
    }
    yield `${unwritten}${JSON.stringify({ signature: keyring.sign(['backup', hash.digest('hex')]) } satisfies Trailer)}\n`;
  }
  const draft = `${file}.${process.pid}.part`;
  const handle = await open(draft, 'w', 0o600).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`${file} cannot be written (${code}). Check that its folder exists, and its rights.`);
  });
  try {
    await pipeline(lines, createZstdCompress(), handle.createWriteStream({ flush: true }));
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Reads the whole file, so that a damaged one is refused before anything is restored from it. */
export async function checkBackup(file: string, keyring: Keyring): Promise<Header> {
  const hash = createHash('sha256');
  let [first, last] = ['', ''];
  let header: Header, trailer: Partial<Trailer>;
  try {
    for await (const line of linesOf(file)) {
      hash.update(last);
      [first, last] = [first || line, line];
    }
    [header, trailer] = [JSON.parse(first) as Header, JSON.parse(last) as Partial<Trailer>];
  } catch (error) {
    throw new Error(`${file} cannot be read as a backup: ${messageOf(error)}`);
  }
  if (header.sutureBackup > FORMAT) throw new Error(`${file} is from a later Suture. Restore it with that one.`);
  if (!trailer.signature) throw new Error(`${file} is not a whole backup: its end is missing.`);
  if (keyring.isSignedBy('setup', ['backup', hash.digest('hex')], trailer.signature)) return header;
  throw new Error(`${file} was altered, or is from an install with other credentials than these.`);
}

export async function* messagesIn(file: string): AsyncGenerator<Saved> {
  for await (const line of linesOf(file)) {
    const record = JSON.parse(line) as Header | Saved | Trailer;
    if ('subject' in record) yield record;
  }
}

function linesOf(file: string): AsyncIterable<string> {
  // A fault in either stream reaches the reader as one of the last.
  return createInterface({ input: chain(createReadStream(file), createZstdDecompress(), () => {}) });
}
