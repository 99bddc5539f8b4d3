import { createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { refuse, sha256 } from '#domain';

/** Ed25519, as PEM. */
export function newSigningKey(): string {
  return generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
}

export function publicKeyOf(signingKey: string): string {
  return createPublicKey(signingKey).export({ type: 'spki', format: 'pem' }).toString();
}

export function readPublicKey(pem: string): KeyObject {
  try {
    const key = createPublicKey(pem);
    if (key.asymmetricKeyType === 'ed25519') return key;
  } catch {
    // OpenSSL's own words would not help.
  }
  throw refuse('BAD_KEY', 'That is not an Ed25519 public key in PEM. `suture receipt key` prints the right one.');
}

export function keyIdOf(publicKey: KeyObject): string {
  return sha256(publicKey.export({ type: 'spki', format: 'der' }));
}
