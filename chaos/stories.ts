import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#domain';
import { present } from '#events';
import type { GithubSimulator, User } from '#testing';
import { TOKEN } from './install.js';

const LOOK_EVERY_MS = 500;
const STEP_WITHIN_MS = 240_000;
/** Each has rate limits of its own. */
const OWNERS = 20;

export type Repository = ReturnType<GithubSimulator['createRepository']>;

type Files = Awaited<ReturnType<User['files']>>;

export interface Scene {
  readonly url: string;
  readonly user: User;
  readonly github: GithubSimulator;
  readonly projects: Readonly<Record<'clean' | 'vulnerable', Files>>;
  /** Every one so far, by Suture's id. */
  readonly repositories: Map<string, Repository>;
  runnerId: string;
  /** Awaited before a held fix is approved. */
  readonly beforeApproval: () => Promise<void>;
}

interface Row {
  readonly id: string;
  readonly digest: string;
  readonly status: string;
  readonly reason?: string;
}

type Found<T> = Exclude<T, undefined | null | false>;

class Failed extends Error {}

/** Gives the one field of the answer. */
export async function graphql<T = Row>({ url }: Scene, query: string): Promise<T> {
  const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' };
  const response = await fetch(`${url}/graphql`, { method: 'POST', headers, body: JSON.stringify({ query }) });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const { data, errors } = (await response.json()) as { data?: Record<string, T>; errors?: unknown };
  if (errors) throw new Error(JSON.stringify(errors));
  return Object.values(present(data))[0] as T;
}

/** Looks until something is there, whatever goes wrong meanwhile. */
export async function until<T>(what: string, look: () => Promise<T>): Promise<Found<T>> {
  const giveUpAtMs = Date.now() + STEP_WITHIN_MS;
  for (let trouble = ''; ; await sleep(LOOK_EVERY_MS)) {
    try {
      const found = await look();
      if (found) return found as Found<T>;
      trouble = '';
    } catch (error) {
      if (error instanceof Failed) throw error;
      trouble = ` (${messageOf(error).slice(0, 300)})`;
    }
    if (Date.now() > giveUpAtMs) throw new Failed(`Waited in vain for ${what}${trouble}.`);
  }
}

/** A refusal is thrown. */
export async function mutate<T = Row>(scene: Scene, call: string, fields = ''): Promise<NoInfer<T>> {
  const result = await graphql<{ code?: string; message?: string }>(
    scene,
    `mutation { ${call} { __typename ${fields} ... on Refusal { code message } } }`,
  );
  if (result.code) throw new Error(`${result.code}: ${result.message}`);
  return result as T;
}

/** As someone who cannot tell whether a click that got no answer took effect: looks, and clicks again if it did not. */
function clickUntil<T>(scene: Scene, call: string, look: () => Promise<T>): Promise<Found<T>> {
  let answered = false;
  return until(`the effect of ${call}`, async () => {
    const found = await look();
    if (found || answered) return found;
    answered = Boolean(await mutate(scene, call));
    return look();
  });
}

async function list<T = Row>(scene: Scene, call: string, fields: string): Promise<T[]> {
  return (await graphql<{ nodes: T[] }>(scene, `{ ${call} { nodes { ${fields} } } }`)).nodes;
}

async function connect(scene: Scene, number: number, files: Files): Promise<{ id: string; forge: Repository }> {
  const forge = scene.github.createRepository(`owner${number % OWNERS}/app${number}`, files, {
    collaborators: { writer: 'write' },
  });
  const call = `connectRepository(input: { address: "${forge.url}", recipe: { install: "true", test: "true" } })`;
  const { id } = await until(`${forge.fullName} to be connected`, () =>
    mutate(scene, call, '... on Repository { id }'),
  );
  scene.repositories.set(id, forge);
  return { id, forge };
}

function findingIn(scene: Scene, id: string): Promise<Row> {
  return until(
    `the finding of ${id}`,
    async () => (await list(scene, `findings(filter: { repositoryId: "${id}" })`, 'id'))[0],
  );
}

function unlessFailed<T extends Row>(row: T | undefined): T | undefined {
  if (row && ['FAILED', 'CANCELLED'].includes(row.status))
    throw new Failed(`${row.id} is ${row.status}: ${row.reason}`);
  return row;
}

/** Opens a pull request with a vulnerable package, and asks Suture to fix it. */
async function askOnPullRequest(scene: Scene, number: number): Promise<{ id: string; forge: Repository }> {
  const repository = await connect(scene, number, scene.projects.clean);
  const pullRequest = repository.forge.openPullRequest({
    branch: 'add-merge',
    files: scene.projects.vulnerable,
  });
  await pullRequest.comment('writer', '@suture');
  return repository;
}

async function comment(scene: Scene, number: number): Promise<void> {
  const { id, forge } = await askOnPullRequest(scene, number);
  await until(`the fix on ${forge.fullName}#1`, async () => {
    const runs = await list<Row & { pullRequest: number }>(
      scene,
      `runs(repositoryId: "${id}")`,
      'id status reason pullRequest',
    );
    const replies = forge.pullRequest(1).comments(scene.github.botLogin);
    const isTold =
      replies.some(({ body }) => body.includes('Fixed 1 of 1')) &&
      forge.checks.some(({ conclusion }) => conclusion === 'success');
    return unlessFailed(runs.find(({ pullRequest }) => pullRequest))?.status === 'COMPLETED' && isTold;
  });
}

async function hold(scene: Scene, number: number): Promise<void> {
  const { id, forge } = await connect(scene, number, scene.projects.vulnerable);
  const finding = await findingIn(scene, id);
  const run = async (): Promise<(Row & { approval?: Row }) | undefined> => {
    const fields = 'id status reason fixRequest { id } approval { id digest status }';
    const runs = await list<Row & { fixRequest?: Row; approval?: Row }>(scene, `runs(repositoryId: "${id}")`, fields);
    return unlessFailed(runs.find(({ fixRequest }) => fixRequest));
  };
  await clickUntil(scene, `fixNow(input: { id: "${finding.id}", hold: true })`, run);
  const approval = await until(`the hold in ${forge.fullName}`, async () => (await run())?.approval);
  await scene.beforeApproval();
  const call = `grantApproval(id: "${approval.id}", digest: "${approval.digest}")`;
  await clickUntil(scene, call, async () => (await run())?.approval?.status === 'APPROVED');
  await until(
    `the pull request of ${forge.fullName}`,
    async () => (await run())?.status === 'COMPLETED' && forge.pullRequests.length > 0,
  );
}

async function merge(scene: Scene, number: number): Promise<void> {
  const { id: repositoryId, forge } = await connect(scene, number, scene.projects.vulnerable);
  const call = `openCase(input: { findingId: "${(await findingIn(scene, repositoryId)).id}" })`;
  const { id } = await until(`the case of ${forge.fullName}`, () => mutate(scene, call, '... on Case { id }'));
  interface Case {
    readonly digest: string;
    readonly build?: object;
    readonly setback?: { message: string };
    readonly pullRequest?: { head: string };
    readonly decision?: { stage: string };
    readonly merge?: object;
  }
  const read = async (): Promise<Case> => {
    const fields =
      'digest build { awaitsApproval } setback { message } pullRequest { head } decision { stage } merge { commit }';
    const found = await graphql<Case>(scene, `{ case(id: "${id}") { ${fields} } }`);
    if (found.setback) throw new Failed(`The case of ${forge.fullName} was set back: ${found.setback.message}`);
    return found;
  };
  await clickUntil(scene, `buildCase(id: "${id}")`, async () => (await read()).build);
  await forge.setCi(
    await until(`the pull request of case ${id}`, async () => (await read()).pullRequest?.head),
    'success',
  );
  const { digest } = await until(`case ${id} to be verified`, () =>
    read().then((it) => it.decision?.stage === 'WAITING' && it),
  );
  await clickUntil(scene, `approveCase(id: "${id}", digest: "${digest}")`, async () => (await read()).merge);
}

async function action(scene: Scene, number: number): Promise<void> {
  const opening = `openCase(input: { title: "Incident ${number}", key: "incident-${number}" })`;
  const { id: caseId } = await until(`incident ${number}`, () => mutate(scene, opening, '... on Case { id }'));
  const values = `[{ name: "word", value: "word${number}" }]`;
  const proposing = `proposeAction(input: { caseId: "${caseId}", runnerId: "${scene.runnerId}", name: "note", values: ${values} })`;
  const { id, digest } = await clickUntil(
    scene,
    proposing,
    async () => (await list(scene, `actions(caseId: "${caseId}")`, 'id digest'))[0],
  );
  const statusOf = async (kind: string): Promise<Row> =>
    graphql(scene, `{ ${kind}(id: "${id}") { id status reason } }`);
  await clickUntil(
    scene,
    `grantApproval(id: "${id}", digest: "${digest}")`,
    async () => (await statusOf('approval')).status === 'APPROVED',
  );
  await until(`action ${id}`, async () => {
    const { status, reason } = present(unlessFailed(await statusOf('action')));
    // A runner that was killed with the action in hand never takes it again, and says so in one of two ways.
    return ['SUCCEEDED', 'UNKNOWN'].includes(status) || (status === 'REFUSED' && reason?.includes('runs none twice'));
  });
}

/** What people do with Suture. Each fails unless it gets what it asked for. */
export const STORIES = { comment, hold, merge, action };
export type Story = keyof typeof STORIES;
