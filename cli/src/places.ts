import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** The clone, or the copy of a package, that this code was built in. */
export const INSTALL_DIR = resolve(import.meta.dirname, '../../..');

/** What Suture writes by default. `bin/suture` sets the variable for a package, whose folder is not Suture's to write. */
export const HOME_DIR = resolve(process.env['SUTURE_HOME'] || join(INSTALL_DIR, '.suture'));

export function dataDir(given?: string): string {
  return resolve(given || process.env['SUTURE_DATA'] || join(HOME_DIR, 'data'));
}

/** Where `suture up` leaves its address and token for the other commands. */
export function connectionFile(data: string): string {
  return join(data, 'connection.json');
}

export function localConnection(): { readonly url: string; readonly token: string } | undefined {
  const file = connectionFile(dataDir());
  return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as { url: string; token: string }) : undefined;
}
