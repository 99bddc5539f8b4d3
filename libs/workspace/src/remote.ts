import { devNull } from 'node:os';
import { Refusal } from '#domain';
import { git, type GitConfig, GitFailure, type GitOptions, type GitPlace } from './git.js';

export interface Remote {
  readonly url: string;
  /** The value of the HTTP `Authorization` header. */
  readonly authorization?: string;
  /** Another of Suture's services, which a proxy to the outside cannot reach and must not see. */
  readonly isInternal?: boolean;
}

const LISTING_TIME_LIMIT_MS = 60_000;
const STALL_LIMIT_SECONDS = 120;

/** Keeps git from reading the configuration of whatever repository the process was started in. */
const NO_REPOSITORY = { gitDir: devNull };

const TURNED_AWAY =
  /returned error: 40[34]|Permission denied|Permission to .* denied|repository .*not found|does not appear to be a git repository|Host key verification failed|transport '.*' not allowed|dubious ownership|access denied/i;
const NOT_SIGNED_IN = /Authentication failed|could not read (Username|Password)/;

export async function branchHead(remote: Remote, branch: string): Promise<string | undefined> {
  const [head] = await branchHeads(remote, [branch]);
  return head;
}

/** In the order of the branches, from one listing. Undefined for one that does not exist. */
export async function branchHeads(remote: Remote, branches: readonly string[]): Promise<(string | undefined)[]> {
  const refs = branches.map((branch) => `refs/heads/${branch}`);
  const lines = await listRefs(remote, '--heads', ...refs);
  return refs.map((ref) => lines.find(([, name]) => name === ref)?.[0]);
}

export async function branchesStartingWith(remote: Remote, prefix: string): Promise<string[]> {
  const lines = await listRefs(remote, '--heads', `refs/heads/${prefix}*`);
  return lines.flatMap(([, name]) => name?.slice('refs/heads/'.length) ?? []);
}

/** The branch that HEAD names. Undefined when HEAD is detached or its branch has no commit. */
export async function defaultBranchOf(remote: Remote): Promise<string | undefined> {
  const lines = await listRefs(remote, '--symref', 'HEAD');
  const [target = ''] = lines.find(([, name]) => name === 'HEAD') ?? [];
  return /^ref: refs\/heads\/(.+)/.exec(target)?.[1];
}

async function listRefs(remote: Remote, option: string, ...patterns: string[]): Promise<string[][]> {
  const listing = await gitWith(remote, NO_REPOSITORY, ['ls-remote', option, '--', remote.url, ...patterns], {
    timeLimitMs: LISTING_TIME_LIMIT_MS,
  });
  return listing.split('\n').map((line) => line.split('\t'));
}

/** Runs a command that talks to the remote. An answer that trying again will not change becomes a `Refusal`. */
export async function gitWith(
  remote: Remote,
  place: GitPlace,
  args: readonly string[],
  options: Pick<GitOptions, 'signal' | 'timeLimitMs'> = {},
): Promise<string> {
  try {
    return await git(place, args, { ...options, config: configFor(remote) });
  } catch (error) {
    // With output, the remote was reached and has answered for each ref.
    if (!(error instanceof GitFailure) || error.output !== '') throw error;
    // A forge's token may only have expired, and the next try gets another.
    if (TURNED_AWAY.test(error.complaint) || (!remote.authorization && NOT_SIGNED_IN.test(error.complaint))) {
      throw new Refusal('NO_ACCESS', `Check the repository's address, and Suture's access to it. ${error.message}`);
    }
    throw error;
  }
}

function configFor({ url, authorization, isInternal }: Remote): GitConfig {
  return {
    // Earlier versions serve only the tips of branches.
    'protocol.version': '2',
    'http.lowSpeedLimit': '1',
    'http.lowSpeedTime': String(STALL_LIMIT_SECONDS),
    ...(isInternal && { [`http.${url}.proxy`]: '' }),
    ...(authorization && {
      [`http.${url}.extraHeader`]: `Authorization: ${authorization}`,
      // The header must reach no other server, and the host user's own identity must not stand in for it.
      'http.followRedirects': 'false',
      'credential.helper': '',
    }),
  };
}
