import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { styleText } from 'node:util';
import { deriveId, Refusal } from '#domain';
import { printable } from '#reports';
import { importFolder, repositoryRootOf } from '#workspace';
import { INSTALL_DIR } from '../places.js';
import { isUrl } from '../remote/address.js';
import { accepted, type Client } from '../remote/client.js';
import { describeRun, endOf, isPaused } from '../remote/runs.js';
import {
  ConnectRepositoryDocument,
  RepositoriesDocument,
  type RunFieldsFragment,
  RunsDocument,
  StartRunDocument,
} from '../remote/operations.generated.js';
import { shellWord } from './shell-word.js';

const EXAMPLE = { folder: join(INSTALL_DIR, 'examples/shop'), advisories: join(INSTALL_DIR, 'examples/advisories') };

export interface Target {
  readonly label: string;
  readonly address: string;
  /** A plain folder, of which `address` is Suture's own copy. */
  readonly copyOf?: string;
  readonly advisorySource?: string;
}

export async function targetOf(given: string, dataDir: string): Promise<Target> {
  if (!existsSync(given) && isUrl(given)) return { label: given.replace(/\/\/[^/]*@/, '//'), address: given };
  if (!existsSync(given) || !(await stat(given)).isDirectory())
    throw new Error(`${given} is not a folder or a git URL.`);
  const root = await repositoryRootOf(given);
  const folder = await realpath(given);
  if (!root) return copyOf(folder, dataDir);
  return { label: root === folder ? root : `${root}, the whole repository that holds ${given}`, address: root };
}

/** The example, until it has been fixed once or another repository is connected. */
export async function exampleIfFirstStart(client: Client, dataDir: string): Promise<Target[]> {
  const { repositories } = await client.request(RepositoriesDocument, { first: 1000 });
  const { runs } = await client.request(RunsDocument, { statuses: 'COMPLETED', first: 1 });
  const used = repositories.nodes.some(({ advisorySource }) => advisorySource !== EXAMPLE.advisories);
  if (used || runs.nodes.length > 0) return [];
  return [{ ...copyOf(EXAMPLE.folder, dataDir), label: 'the example', advisorySource: EXAMPLE.advisories }];
}

/** Connects the repository, fixes its default branch, and returns the account of it. */
export async function remediate(client: Client, target: Target): Promise<string> {
  const { address, advisorySource } = target;
  if (target.copyOf) await importFolder(target.copyOf, address);
  const connected = await client.request(ConnectRepositoryDocument, { input: { address, advisorySource } });
  const repository = accepted(connected.connectRepository);
  // The run could not end, and the start would never be reported.
  if (await isPaused(client))
    return 'It is connected, but not fixed, as Suture is paused. End that with: suture resume\n';
  const run = await endOf(client, await startFix(client, repository.id));
  const { account, branch } = await describeRun(client, run.id);
  const { location, defaultBranch, mode } = repository;
  const git = `git -C ${shellWord(location)}`;
  const lines = [
    !target.copyOf &&
      styleText('dim', printable(`Only what is committed was read: ${defaultBranch} at ${run.commit.slice(0, 7)}.`)),
    mode === 'ADVISORY' &&
      `It is in advisory mode, so no branch is made. Change that with: suture repo add ${shellWord(location)} --mode fix`,
    run.status === 'AWAITING_APPROVAL' && 'The fix is held, with nothing pushed. See it with: suture approvals list',
    branch && `The fix is on the branch ${styleText('bold', branch)} of ${printable(location)}`,
    branch && !isUrl(location) && `See it with: ${git} show ${branch}`,
    branch &&
      target.copyOf &&
      !advisorySource &&
      `That is Suture's own copy, as the folder is not a git repository. To change the folder itself: suture fix ${shellWord(target.copyOf)}`,
  ];
  return [account, ...lines.filter((line) => typeof line === 'string'), ''].join('\n');
}

/** A run that the last start left unfinished goes first. */
async function startFix(client: Client, repositoryId: string): Promise<RunFieldsFragment> {
  const start = async (): Promise<RunFieldsFragment> =>
    accepted((await client.request(StartRunDocument, { input: { repositoryId, goal: 'FIX' } })).startRun);
  return start().catch(async (error: unknown) => {
    if (!(error instanceof Refusal && error.code === 'RUN_IN_PROGRESS')) throw error;
    for (const run of (await client.request(RunsDocument, { repositoryId, first: 100 })).runs.nodes)
      await endOf(client, run);
    return start();
  });
}

function copyOf(folder: string, dataDir: string): Target {
  const address = join(dataDir, 'repositories', deriveId('folder', folder).slice(0, 8), `${basename(folder)}.git`);
  return { label: folder, address, copyOf: folder };
}
