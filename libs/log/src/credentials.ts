import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Service, SERVICES } from '#domain';

/** `setup` alone may manage streams. */
export type BusUser = Service | 'setup';
export const BUS_USERS: readonly BusUser[] = [...SERVICES, 'setup'];

interface Secrets {
  readonly natsPassword: string;
  readonly privateKey: string;
  /** In base64, the newest first. The older ones open what has not been encrypted anew, as in a backup. */
  readonly encryptionKeys: readonly string[];
}

export interface Credentials extends Secrets {
  readonly publicKeys: Readonly<Partial<Record<string, string>>>;
}

const PUBLIC_KEYS = 'public-keys';

/**
 * One secret file for each user, so that a deployment can mount only a service's own, and one of everyone's public keys.
 * A folder that has set-up's file gains the services that a later release adds. Nothing in it is replaced.
 */
export async function ensureCredentials(dir: string): Promise<void> {
  if (hasCredentials(dir, 'setup')) return addMissingUsers(dir);
  if (existsSync(fileOf(dir, PUBLIC_KEYS))) return;
  await mkdir(join(dir, '..'), { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(`${dir}.`);
  await addMissingUsers(draft);
  try {
    await rename(draft, dir);
  } catch (error) {
    await rm(draft, { recursive: true });
    // Another process may have started at the same moment, and won.
    if (!hasCredentials(dir, 'setup')) throw error;
  }
}

export function hasCredentials(dir: string, user: BusUser): boolean {
  return existsSync(fileOf(dir, user));
}

export async function readCredentials(dir: string, user: BusUser): Promise<Credentials> {
  return { ...(await read<Secrets>(dir, user)), publicKeys: await read<Credentials['publicKeys']>(dir, PUBLIC_KEYS) };
}

export async function readEncryptionKeys(dir: string, user: BusUser): Promise<Buffer[]> {
  return (await read<Secrets>(dir, user)).encryptionKeys.map((key) => Buffer.from(key, 'base64'));
}

export async function addEncryptionKeys(dir: string): Promise<void> {
  const all = await Promise.all(SERVICES.map(async (user) => ({ user, secrets: await read<Secrets>(dir, user) })));
  for (const { user, secrets } of all) {
    await write(dir, user, { ...secrets, encryptionKeys: [newEncryptionKey(), ...secrets.encryptionKeys] });
  }
}

function newEncryptionKey(): string {
  return randomBytes(32).toString('base64');
}

async function addMissingUsers(dir: string): Promise<void> {
  const publicKeys = existsSync(fileOf(dir, PUBLIC_KEYS)) ? await read<Record<string, string>>(dir, PUBLIC_KEYS) : {};
  const missing = BUS_USERS.filter((user) => !(user in publicKeys));
  if (missing.length === 0) return;
  for (const user of missing) {
    const { publicKey, privateKey } = generateKeyPairSync('ed25519', {
      publicKeyEncoding: { type: 'spki', format: 'pem' },
      privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
    });
    const natsPassword = randomBytes(24).toString('hex');
    await write(dir, user, { natsPassword, privateKey, encryptionKeys: [newEncryptionKey()] } satisfies Secrets);
    publicKeys[user] = publicKey;
  }
  await write(dir, PUBLIC_KEYS, publicKeys);
}

export async function read<T>(dir: string, name: string): Promise<T> {
  const file = fileOf(dir, name);
  if (!existsSync(file)) throw new Error(`${file} is missing. Copy it from the folder that \`suture setup\` wrote.`);
  return JSON.parse(await readFile(file, 'utf8')) as T;
}

export async function write(dir: string, name: string, content: object): Promise<void> {
  const file = fileOf(dir, name);
  await writeFile(`${file}.new`, JSON.stringify(content, null, 2), { mode: 0o600, flush: true });
  await rename(`${file}.new`, file);
}

export function fileOf(dir: string, name: string): string {
  return join(dir, `${name}.json`);
}
