import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** The clone that this code was built in. */
export const INSTALL_DIR = resolve(import.meta.dirname, '../../..');

export function dataDir(given?: string): string {
  return resolve(given || process.env['SUTURE_DATA'] || join(INSTALL_DIR, '.suture/data'));
}

/** Where `suture up` leaves its address and token for the other commands. */
export function connectionFile(data: string): string {
  return join(data, 'connection.json');
}

export function localConnection(): { readonly url: string; readonly token: string } | undefined {
  const file = connectionFile(dataDir());
  return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as { url: string; token: string }) : undefined;
}
