import { statSync } from 'node:fs';
import { basename, isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Refusal } from '#domain';
import { Forge } from '#events';
import { branchHeads, defaultBranchOf, repositoryRootOf } from '#workspace';
import type { ForgeClient, ForgeRepository, RepositoryAccess } from '../forge.js';
import { merge } from './merge.js';

const AUTHOR = { name: 'Suture', email: 'suture@noreply.invalid' };
const GIT_URL = /^(https?|ssh|git):\/\//;
const PATH = /^(?!-)(file:\/\/|[^:]+$|[^:]*\/)/;
/** `github:owner/name` and `gitea:owner/name` have this shape too, but name a repository on a forge. */
const SCP_STYLE = /^(?!-|github:|gitea:)[^/:]+:(?!:|\/\/)./;

/** A path or git URL with no forge behind it. It is reached with the host user's own git credentials. */
export function localForge(): ForgeClient {
  const open = (url: string): RepositoryAccess => ({
    remote: () => Promise.resolve({ url }),
    author: () => Promise.resolve(AUTHOR),
    land: (mirror, landing) => mirror.land(landing),
    deleteBranch: (mirror, branch, expectedHead) => mirror.deleteBranch({ url }, branch, expectedHead),
    heads: (branches) => branchHeads({ url }, branches),
    ci: () => Promise.resolve([]),
    merge: (mirror, request) => merge({ url }, AUTHOR, mirror, request),
  });
  return { claims, inspect, open };
}

function claims(address: string): boolean {
  return [GIT_URL, PATH, SCP_STYLE].some((shape) => shape.test(address));
}

async function inspect(address: string): Promise<ForgeRepository> {
  if (!claims(address)) {
    throw new Refusal('BAD_ADDRESS', 'Give the repository as a path, or as an https, ssh or git URL.');
  }
  const location = PATH.test(address) ? await canonicalPath(address) : checkedUrl(address);
  const defaultBranch = await defaultBranchOf({ url: location }).catch((error: unknown) => {
    if (error instanceof Refusal) throw error;
    throw new Refusal('UNREACHABLE', `Suture could not reach ${location}. ${(error as Error).message}`);
  });
  if (defaultBranch === undefined) {
    throw new Refusal(
      'NO_BRANCH',
      `${location} has no branch to work on: it is empty, or its HEAD is detached. Make a commit, or switch to a branch.`,
    );
  }
  const name = basename(location.replaceAll(':', '/'), '.git');
  return { forge: Forge.LOCAL, key: location, name, location, defaultBranch };
}

async function canonicalPath(address: string): Promise<string> {
  const given = address.startsWith('file://') ? fileURLToPath(address) : address;
  // The server's working folder is not the caller's.
  if (!isAbsolute(given)) {
    throw new Refusal(
      'BAD_ADDRESS',
      "Give the repository's URL, or its whole path on Suture's machine, from the first /.",
    );
  }
  const path = resolve(given);
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Refusal('NO_SUCH_REPOSITORY', `There is no folder at ${path}. Check the path.`);
  }
  const root = await repositoryRootOf(path);
  if (root === undefined) {
    throw new Refusal(
      'NO_SUCH_REPOSITORY',
      `git does not track ${path}. Run \`git init\` there, and commit its files.`,
    );
  }
  return root;
}

/** The location is stored and shown, so it must hold no secret. Nor may these messages repeat it. */
function checkedUrl(address: string): string {
  if (holdsCredential(address)) {
    throw new Refusal(
      'CREDENTIAL_IN_URL',
      'The URL holds a user name, password or token. Leave it out, and keep it in a git credential helper.',
    );
  }
  return address.replace(/(?<!\/)\/+$/, '');
}

function holdsCredential(address: string): boolean {
  if (!GIT_URL.test(address)) return /^[^@/]*:[^@/]*@.*:/.test(address);
  const url = URL.parse(address);
  if (!url) throw new Refusal('BAD_ADDRESS', 'The URL is malformed. Give it as you would to `git clone`.');
  // Over HTTP a token often stands in the place of the user name.
  return url.password !== '' || url.search !== '' || (url.username !== '' && url.protocol !== 'ssh:');
}
