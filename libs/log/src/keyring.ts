import { createPrivateKey, createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { sha256 } from '#domain';
import type { Credentials } from './credentials.js';

/**
 * Hashes of a public key, a content and a signature that belong together. Services that share a process read the same
 * events, and a check costs far more than a hash.
 */
const genuine = new LRUCache<string, true>({ max: 20_000 });

/** Signs as one service, and checks any service's signature. */
export class Keyring {
  private readonly privateKey: KeyObject;
  private readonly ownKey: PublicKey;
  private readonly publicKeys: ReadonlyMap<string, PublicKey>;

  constructor({ privateKey, publicKeys }: Credentials) {
    this.privateKey = createPrivateKey(privateKey);
    this.ownKey = publicKeyIn(privateKey);
    this.publicKeys = new Map(Object.entries(publicKeys).map(([user, key = '']) => [user, publicKeyIn(key)]));
  }

  sign(parts: readonly string[]): string {
    const content = JSON.stringify(parts);
    const signature = sign(null, Buffer.from(content), this.privateKey).toString('base64url');
    genuine.set(hashOf(this.ownKey, content, signature), true);
    return signature;
  }

  /** As PEM, for a program outside the bus that checks that service's signatures. */
  publicKeyOf(signer: string): string | undefined {
    return this.publicKeys.get(signer)?.key.export({ type: 'spki', format: 'pem' }).toString();
  }

  knows(signer: string): boolean {
    return this.publicKeys.has(signer);
  }

  /** Changes when that service's key does. */
  idOf(signer: string): string | undefined {
    return this.publicKeys.get(signer)?.id;
  }

  isSignedBy(signer: string, parts: readonly string[], signature: string): boolean {
    const publicKey = this.publicKeys.get(signer);
    if (!publicKey) return false;
    const content = JSON.stringify(parts);
    const hash = hashOf(publicKey, content, signature);
    if (genuine.has(hash)) return true;
    const isGenuine = verify(null, Buffer.from(content), publicKey.key, Buffer.from(signature, 'base64url'));
    if (isGenuine) genuine.set(hash, true);
    return isGenuine;
  }
}

interface PublicKey {
  readonly key: KeyObject;
  readonly id: string;
}

function publicKeyIn(pem: string): PublicKey {
  const key = createPublicKey(pem);
  return { key, id: sha256(key.export({ type: 'spki', format: 'der' })) };
}

/** Neither an id nor JSON holds a line break, so the three cannot run into each other. */
function hashOf({ id }: PublicKey, content: string, signature: string): string {
  return sha256(`${id}\n${content}\n${signature}`);
}
