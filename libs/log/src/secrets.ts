import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { present } from '#events';
import { Bus, type BusAddress, isConflict } from './bus.js';
import { type BusUser, readEncryptionKeys } from './credentials.js';
import { BUCKETS, ownKey } from './layout.js';
import { entriesOf } from './stream-messages.js';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** A service's own secrets. Only its keys open them, and a value that is replaced or deleted is not kept. */
export class Secrets {
  constructor(private readonly bus: Bus) {}

  async get(name: string): Promise<string | undefined> {
    const place = this.placeOf(name);
    const entry = await (await this.bus.bucket(BUCKETS.secrets)).get(place);
    if (entry?.operation !== 'PUT') return undefined;
    const value = decrypt(await this.keys(), place, entry.value);
    if (value === undefined)
      throw new Error(`The secret ${name} was altered, or stored under another key. Store it again.`);
    return value;
  }

  async put(name: string, value: string): Promise<void> {
    const place = this.placeOf(name);
    await (await this.bus.bucket(BUCKETS.secrets)).put(place, encrypt(await this.keys(), place, value));
  }

  async delete(name: string): Promise<void> {
    await (await this.bus.bucket(BUCKETS.secrets)).purge(this.placeOf(name));
  }

  /** The stored value, made first if there is none. Replicas that make one at once all get the first. */
  async keep(name: string, make: () => Promise<string>): Promise<string> {
    const stored = await this.get(name);
    if (stored !== undefined) return stored;
    const [place, made] = [this.placeOf(name), await make()];
    try {
      await (await this.bus.bucket(BUCKETS.secrets)).create(place, encrypt(await this.keys(), place, made));
      return made;
    } catch (error) {
      if (!isConflict(error)) throw error;
      return this.keep(name, () => Promise.resolve(made));
    }
  }

  private placeOf(name: string): string {
    return ownKey(this.bus.user, name);
  }

  /** Read each time, so that a new key needs no restart. */
  private keys(): Promise<Buffer[]> {
    return readEncryptionKeys(this.bus.credentialsDir, this.bus.user);
  }
}

/** Puts every stored secret under its service's newest key. Returns how many were under an older one. */
export async function reencryptSecrets(address: BusAddress): Promise<number> {
  await using cleanUp = new AsyncDisposableStack();
  const bus = cleanUp.adopt(await Bus.connect('setup', address), (open) => open.close());
  const bucket = await bus.bucket(BUCKETS.secrets);
  let count = 0;
  for (const [subject, { data, seq }] of await entriesOf(bus, BUCKETS.secrets)) {
    const place = subject.slice(`$KV.${BUCKETS.secrets}.`.length);
    const service = place.split('.')[0] as BusUser;
    const keys = await readEncryptionKeys(address.credentialsDir, service);
    if (decrypt(keys.slice(0, 1), place, data) !== undefined) continue;
    const value = decrypt(keys, place, data);
    if (value === undefined) {
      throw new Error(
        `No key in ${address.credentialsDir} opens a secret of ${service}. Use the newest copy of that folder.`,
      );
    }
    try {
      await bucket.update(place, encrypt(keys, place, value), seq);
      count++;
    } catch (error) {
      // Its service has just replaced it.
      if (!isConflict(error)) throw error;
    }
  }
  return count;
}

function encrypt([newest]: readonly Buffer[], place: string, value: string): Uint8Array {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, present(newest), nonce).setAAD(Buffer.from(place));
  return Buffer.concat([nonce, cipher.update(value), cipher.final(), cipher.getAuthTag()]);
}

function decrypt([key, ...older]: readonly Buffer[], place: string, sealed: Uint8Array): string | undefined {
  if (!key) return undefined;
  try {
    const decipher = createDecipheriv(CIPHER, key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES })
      .setAAD(Buffer.from(place))
      .setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  } catch {
    return decrypt(older, place, sealed);
  }
}
