import { open, rename } from 'node:fs/promises';
import { dirname } from 'node:path';

/** After a power cut, the file is whole: as it was, or as given. */
export async function replaceDurably(path: string, content: object): Promise<void> {
  await write(`${path}.new`, 'w', JSON.stringify(content));
  await rename(`${path}.new`, path);
  await syncFolder(dirname(path));
}

/** Fails with EEXIST for all but the first to ask. */
export async function createDurably(path: string, text: string): Promise<void> {
  await write(path, 'wx', text);
  await syncFolder(dirname(path));
}

export async function syncFolder(path: string): Promise<void> {
  await using folder = await open(path);
  await folder.sync();
}

async function write(path: string, flags: string, text: string): Promise<void> {
  await using file = await open(path, flags, 0o600);
  await file.writeFile(text);
  await file.sync();
}
