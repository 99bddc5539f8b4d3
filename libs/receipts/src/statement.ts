import { z } from 'zod';
import { sha256 } from '#domain';
import { parsed, seal, unseal } from './envelope.js';
import { readPublicKey } from './keys.js';

const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';
const MERGE = 'urn:suture:receipt:merge:v1';
const ROLLBACK = 'urn:suture:receipt:rollback:v1';

const objectId = z.string().regex(/^[0-9a-f]{40}$/);

const MergeFacts = z.object({
  caseId: z.string(),
  repository: z.object({ id: z.string(), name: z.string() }),
  branch: z.string(),
  pullRequest: z.object({ number: z.number(), url: z.string() }),
  digest: z.string(),
  head: objectId,
  /** The head of the branch, onto which the checks merged the pull request. */
  checkedOn: objectId,
  /** What that merge changed. Unlike the head, these outlast a squash or a rebase. */
  files: z.array(z.object({ path: z.string(), mode: z.string(), object: objectId })),
  checks: z.array(z.object({ name: z.string(), status: z.string(), summary: z.string() })),
  decidedBy: z.string(),
  decidedAt: z.string(),
  automatic: z.boolean(),
  policyVersion: z.number(),
  commit: objectId,
  recordedAt: z.string(),
});

const RollbackFacts = z.object({
  windowId: z.string(),
  /** This and the others may be empty, for a window that was opened by hand. */
  caseId: z.string(),
  environment: z.string(),
  service: z.string(),
  /** What the window watched. */
  digest: z.string(),
  /** What is in the environment now. */
  digestNow: z.string(),
  reason: z.string(),
  revert: z.string(),
  decidedBy: z.string(),
  decidedAt: z.string(),
});

export type MergeFacts = z.infer<typeof MergeFacts>;
export type RollbackFacts = z.infer<typeof RollbackFacts>;
export type Receipt = { readonly merge: MergeFacts } | { readonly rollback: RollbackFacts };

const _type = z.literal(STATEMENT_TYPE);
const Statement = z.discriminatedUnion('predicateType', [
  z.object({ _type, predicateType: z.literal(MERGE), predicate: MergeFacts }),
  z.object({ _type, predicateType: z.literal(ROLLBACK), predicate: RollbackFacts }),
]);

/** An in-toto statement in a DSSE envelope. The same facts always give the same text. */
export function signReceipt(receipt: Receipt, signingKey: string): string {
  if ('rollback' in receipt) {
    const predicate = RollbackFacts.parse(receipt.rollback);
    const subject = [subjectOf(predicate.digestNow)];
    return seal({ _type: STATEMENT_TYPE, subject, predicateType: ROLLBACK, predicate }, signingKey);
  }
  const predicate = MergeFacts.parse(receipt.merge);
  const subject = [
    { name: predicate.repository.name, digest: { gitCommit: predicate.commit } },
    subjectOf(predicate.digest),
  ];
  return seal({ _type: STATEMENT_TYPE, subject, predicateType: MERGE, predicate }, signingKey);
}

export function openReceipt(text: string, publicKey: string): Receipt {
  const statement = parsed(Statement, unseal(text, readPublicKey(publicKey)), "one of Suture's statements");
  return statement.predicateType === MERGE ? { merge: statement.predicate } : { rollback: statement.predicate };
}

/** A subject must have a hash, and what was deployed may be known only by a name. */
function subjectOf(name: string): { name: string; digest: Record<string, string> } {
  if (objectId.safeParse(name).success) return { name, digest: { gitCommit: name } };
  return { name, digest: { sha256: /sha256:([0-9a-f]{64})$/.exec(name)?.[1] ?? sha256(name) } };
}
