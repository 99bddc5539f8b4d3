import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import { z } from 'zod';
import { refuse } from '#domain';
import { keyIdOf } from './keys.js';

const PAYLOAD_TYPE = 'application/vnd.in-toto+json';

/** DSSE allows either alphabet. */
const base64 = z.union([z.base64(), z.base64url()]);

const Envelope = z.object({
  payloadType: z.literal(PAYLOAD_TYPE),
  payload: base64,
  signatures: z
    .array(z.object({ keyid: z.string().optional(), sig: base64 }))
    .min(1)
    .max(100),
});

/** A DSSE envelope, as JSON. */
export function seal(statement: object, signingKey: string): string {
  const payload = Buffer.from(JSON.stringify(statement));
  const sig = sign(null, signedBytesOf(payload), signingKey).toString('base64');
  const signatures = [{ keyid: keyIdOf(createPublicKey(signingKey)), sig }];
  return JSON.stringify({ payloadType: PAYLOAD_TYPE, payload: payload.toString('base64'), signatures });
}

/** The payload, which is not looked at unless that key signed it. */
export function unseal(text: string, publicKey: KeyObject): string {
  const { payload, signatures } = parsed(Envelope, text, 'a DSSE envelope');
  const bytes = Buffer.from(payload, 'base64');
  const signed = signedBytesOf(bytes);
  if (signatures.some(({ sig }) => verify(null, signed, publicKey, Buffer.from(sig, 'base64'))))
    return bytes.toString();
  throw signatures.every(({ keyid }) => keyid && keyid !== keyIdOf(publicKey))
    ? refuse('WRONG_KEY', "The receipt was not signed with this key. It is another install's, or a forgery.")
    : refuse('BAD_SIGNATURE', 'The signature does not fit the receipt, so one of the two has been changed.');
}

export function parsed<Shape>(schema: z.ZodType<Shape>, text: string, what: string): Shape {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw refuse('BAD_RECEIPT', `The receipt is not ${what}: it is not JSON.`);
  }
  const result = schema.safeParse(json);
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 3).map(({ path, message }) => [...path, message].join(': '));
  throw refuse('BAD_RECEIPT', `The receipt is not ${what}. ${faults.join('; ')}.`);
}

/** DSSE's pre-authentication encoding. */
function signedBytesOf(payload: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${payload.length} `), payload]);
}
