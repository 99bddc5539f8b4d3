import { CheckStatus } from '#events';
import { type Blobs, getJson } from '../blobs.js';
import type { Guard } from '../guard.js';
import type { ProofEvidence } from '../proof.js';
import type { Case } from './state.js';

/** Those that the verifier saw fire on the old code and not on the fix. A rejection leaves the case none. */
export async function guardsOf({ checked }: Pick<Case, 'checked'>, blobs: Blobs): Promise<readonly Guard[]> {
  if (!checked?.checks.some(({ name, status }) => name === 'guard' && status === CheckStatus.PASS)) return [];
  return (await getJson<ProofEvidence>(blobs, checked.evidenceBlob)).guards ?? [];
}
