import { randomBytes } from 'node:crypto';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { readRunnerToken, refuse, RUNNER_UNKNOWN, runnerTokenOf, sha256 } from '#domain';
import { present } from '#events';
import { replaceDurably } from './durably.js';
import { Server } from './server.js';

const ENROLLING = z.object({ tokenHash: z.string(), credential: z.string() });
const IDENTITY = ENROLLING.extend({
  runnerId: z.string(),
  name: z.string(),
  url: z.string(),
  /** Whether the address was that of `suture up`, and not given. */
  isLocal: z.boolean(),
  /** Pinned here, so that no later answer of the server can change whose approvals count. */
  approvalKey: z.string(),
});

export type Identity = z.infer<typeof IDENTITY>;

export function readIdentity(data: string): Promise<Identity | undefined> {
  return readIfAny(join(data, 'identity.json'), IDENTITY);
}

/** A token that it has spent already is passed over, so a service can start with the same arguments each time. */
export async function enrolled(
  data: string,
  { token, ...where }: Pick<Identity, 'url' | 'isLocal'> & { readonly token: string | undefined },
  known: Identity | undefined,
): Promise<Identity> {
  const given = token === undefined ? undefined : readRunnerToken(token);
  if (token !== undefined && !given) {
    throw refuse(RUNNER_UNKNOWN, "That is not a runner's token. `suture runners add` makes one.");
  }
  if (known && (!given || given.hash === known.tokenHash)) return known;
  if (!token || !given)
    throw new Error(`No runner has enrolled in ${data}. Give --token, from \`suture runners add\`.`);

  // The credential is on disk before the token is spent on it, in case the answer is lost.
  const { runnerId, hash: tokenHash } = given;
  const pendingFile = join(data, 'enrolling.json');
  const pending = await readIfAny(pendingFile, ENROLLING);
  const credential =
    pending?.tokenHash === tokenHash
      ? pending.credential
      : runnerTokenOf(runnerId, randomBytes(32).toString('base64url'));
  await replaceDurably(pendingFile, { tokenHash, credential });
  const answer = await new Server(where.url, token).enrol(present(readRunnerToken(credential)).hash);
  const identity = { runnerId, tokenHash, credential, ...where, ...answer };
  await replaceDurably(join(data, 'identity.json'), identity);
  await rm(pendingFile);
  return identity;
}

export function fingerprintOf(key: string): string {
  return sha256(key).slice(0, 16);
}

async function readIfAny<Content>(path: string, schema: z.ZodType<Content>): Promise<Content | undefined> {
  const text = await readFile(path, 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  try {
    return text === undefined ? undefined : schema.parse(JSON.parse(text));
  } catch {
    throw new Error(`${path} is damaged. Delete it, and enrol with a token from \`suture runners renew\`.`);
  }
}
