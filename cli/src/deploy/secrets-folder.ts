import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const PASSWORD_FILE = 'postgres-password';
export const MANIFEST_FILE = 'kubernetes.yaml';
export const DATABASE_CA_FILE = 'database-ca.crt';
/** What only such a folder has. */
export const DEPLOYMENT_FILES = ['tls', PASSWORD_FILE, DATABASE_CA_FILE, MANIFEST_FILE];

/** Whether `suture secrets` has written there. The data folder of `suture up` may have a `secrets.env` too. */
export function isSecretsFolder(dir: string): boolean {
  return [PASSWORD_FILE, MANIFEST_FILE].some((name) => existsSync(join(dir, name)));
}
