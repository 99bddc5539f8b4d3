import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { messageOf, refuse } from '#domain';

/** Room for the longest text that Suture takes, in characters of four bytes and with any line endings. */
const MAX_FILE_BYTES = 32 * 1024;
const CAUSES = new Map<string | undefined, string>([
  ['ENOENT', 'there is no such file'],
  ['EISDIR', 'it is a folder'],
]);

/** A file, or with `-` standard input, without its byte-order mark. */
export async function readText(
  path: string,
  { name, characters, bytes: most = MAX_FILE_BYTES }: { name: string; characters?: number; bytes?: number },
): Promise<string> {
  const stream = path === '-' ? process.stdin : createReadStream(path, { end: most });
  const bytes = await buffer(stream).catch((cause: NodeJS.ErrnoException) => {
    throw new Error(`The ${name} ${path} cannot be read: ${CAUSES.get(cause.code) ?? messageOf(cause)}.`, { cause });
  });
  if (bytes.length > most) {
    const limit = characters ? `${characters} characters` : `${most / 1024} kB`;
    throw refuse('INVALID_INPUT', `The ${name} is too long: shorten it to ${limit}.`);
  }
  if (!isUtf8(bytes)) throw new Error(`The ${name} ${path} is not UTF-8 text. Save it as UTF-8.`);
  return new TextDecoder().decode(bytes);
}
