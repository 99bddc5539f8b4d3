import { createPublicKey, generateKeyPairSync, randomBytes, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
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
const ENCRYPTION_KEY_BYTES = 32;
const REMEDY = 'Put it back from your copy of the credentials folder.';
/** For longer than the lock of a process that was killed lasts. */
const LOCK_RETRIES = { retries: 150, factor: 1, minTimeout: 100 };

/**
 * One secret file for each user, so that a deployment can mount only a service's own, and one of everyone's public keys.
 * A folder that has set-up's file gains the services that a later release adds. No secret in it is replaced.
 */
export async function ensureCredentials(dir: string): Promise<void> {
  if (!BUS_USERS.some((user) => hasCredentials(dir, user)) && !existsSync(fileOf(dir, PUBLIC_KEYS))) await create(dir);
  if (!existsSync(fileOf(dir, PUBLIC_KEYS))) {
    // Without the list, a lost file cannot be told from a new service's, and a new key would disown stored events.
    await addPublicKeys(dir, {}, BUS_USERS);
  } else if (hasCredentials(dir, 'setup')) {
    const listed = await read<Credentials['publicKeys']>(dir, PUBLIC_KEYS);
    const unlisted = BUS_USERS.filter((user) => !listed[user]);
    if (unlisted.length > 0) await addUsers(dir, listed, unlisted);
  }
}

export function hasCredentials(dir: string, user: BusUser): boolean {
  return existsSync(fileOf(dir, user));
}

export async function readCredentials(dir: string, user: BusUser): Promise<Credentials> {
  const publicKeys = await read<Credentials['publicKeys']>(dir, PUBLIC_KEYS);
  const secrets = await readSecrets(dir, user);
  if (publicKeys[user] === publicKeyOf(secrets)) return { ...secrets, publicKeys };
  throw new Error(
    `${fileOf(dir, user)} does not hold the key that ${fileOf(dir, PUBLIC_KEYS)} lists for it. ` +
      'Put both back from one copy of the credentials folder.',
  );
}

export async function readEncryptionKeys(dir: string, user: BusUser): Promise<Buffer[]> {
  return (await readSecrets(dir, user)).encryptionKeys.map((key) => Buffer.from(key, 'base64'));
}

export async function addEncryptionKeys(dir: string): Promise<void> {
  // Of two at once, one would drop the other's key, which a service may have used by then.
  const { lock } = await import('proper-lockfile');
  const release = await lock(fileOf(dir, 'setup'), { retries: LOCK_RETRIES });
  try {
    const all = await Promise.all(SERVICES.map(async (user) => ({ user, secrets: await readSecrets(dir, user) })));
    for (const { user, secrets } of all) {
      await write(dir, user, { ...secrets, encryptionKeys: [newEncryptionKey(), ...secrets.encryptionKeys] });
    }
  } finally {
    await release();
  }
}

/** The folder appears whole, or not at all. */
async function create(dir: string): Promise<void> {
  await mkdir(join(dir, '..'), { recursive: true, mode: 0o700 });
  const draft = await mkdtemp(`${dir}.`);
  try {
    await addUsers(draft, {}, BUS_USERS);
    await rename(draft, dir);
  } catch (error) {
    await rm(draft, { recursive: true });
    // Another process may have started at the same moment, and won.
    if (hasCredentials(dir, 'setup')) return;
    if ((error as NodeJS.ErrnoException).code !== 'ENOTEMPTY') throw error;
    throw new Error(`${dir} holds other files, but no credentials. Put them back from your copy of that folder.`);
  }
}

/** A file that is there stays: another process wrote it, or one that ended before it could list it. */
async function addUsers(dir: string, listed: Credentials['publicKeys'], users: readonly BusUser[]): Promise<void> {
  for (const user of users) {
    await write(dir, user, newSecrets(), link).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'EEXIST') throw error;
    });
  }
  await addPublicKeys(dir, listed, users);
}

async function addPublicKeys(dir: string, listed: Credentials['publicKeys'], users: readonly BusUser[]): Promise<void> {
  const publicKeys = { ...listed };
  for (const user of users) {
    if (!hasCredentials(dir, user)) {
      throw new Error(
        `${fileOf(dir, PUBLIC_KEYS)} is missing, and cannot be made again without ${fileOf(dir, user)}. ${REMEDY}`,
      );
    }
    publicKeys[user] = publicKeyOf(await readSecrets(dir, user));
  }
  await write(dir, PUBLIC_KEYS, publicKeys);
}

function newSecrets(): Secrets {
  const privateKey = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  return { natsPassword: randomBytes(24).toString('hex'), privateKey, encryptionKeys: [newEncryptionKey()] };
}

function newEncryptionKey(): string {
  return randomBytes(ENCRYPTION_KEY_BYTES).toString('base64');
}

function publicKeyOf({ privateKey }: Secrets): string {
  return createPublicKey(privateKey).export({ type: 'spki', format: 'pem' }).toString();
}

function readSecrets(dir: string, user: BusUser): Promise<Secrets> {
  return read<Secrets>(
    dir,
    user,
    (secrets) =>
      secrets.natsPassword.length > 0 &&
      publicKeyOf(secrets).length > 0 &&
      secrets.encryptionKeys.length > 0 &&
      secrets.encryptionKeys.every((key) => Buffer.from(key, 'base64').length === ENCRYPTION_KEY_BYTES),
  );
}

/** `isWhole` may also throw. */
export async function read<T>(dir: string, name: string, isWhole = (_content: T) => true): Promise<T> {
  const file = fileOf(dir, name);
  if (!existsSync(file)) throw new Error(`${file} is missing. ${REMEDY}`);
  const text = await readFile(file, 'utf8');
  try {
    const content = JSON.parse(text) as T;
    if (text.trimStart().startsWith('{') && isWhole(content)) return content;
  } catch {
    // The parser's own message would quote the secrets.
  }
  throw new Error(`${file} is damaged. ${REMEDY}`);
}

/** The file appears whole. Placed with `link`, it replaces none. */
export async function write(dir: string, name: string, content: object, place = rename): Promise<void> {
  const file = fileOf(dir, name);
  const draft = `${file}.${randomUUID()}`;
  try {
    await writeFile(draft, JSON.stringify(content, null, 2), { mode: 0o600, flush: true });
    await place(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}

export function fileOf(dir: string, name: string): string {
  return join(dir, `${name}.json`);
}
