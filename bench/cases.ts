import { join } from 'node:path';
import { present } from '#events';
import { Install } from './install.js';
import { medianOf } from './median.js';
import { table } from './report.js';
import { until } from './until.js';

const LOOK_EVERY_MS = 20;

interface Case {
  readonly id: string;
  readonly digest: string;
  readonly band: string;
  readonly pullRequest: { readonly number: number; readonly head: string } | null;
  readonly decision: { readonly stage: string } | null;
}

/** Each stage of a finding's case, through GraphQL. The project's install and tests do nothing, and its CI answers at once. */
export async function benchCases(scratch: string, runs: number): Promise<string> {
  await using cleanUp = new AsyncDisposableStack();
  const install = await Install.prepare(join(scratch, 'cases'), cleanUp);
  await install.start(cleanUp);
  const times: Record<string, number[]> = {};
  for (let round = 0; round <= runs; round++) {
    const stages = await timesOfCase(install, `app-${round}`);
    // The first round only warms up.
    if (round > 0) for (const [title, ms] of stages) (times[title] ??= []).push(ms);
  }
  const rows = Object.entries(times).map(([title, all]) => [title, medianOf(all), Math.max(...all)]);
  return `## A case\n\n${table([['', 'Median (ms)', 'Slowest (ms)'], ...rows])}`;
}

async function timesOfCase(install: Install, name: string): Promise<Map<string, number>> {
  const forge = await install.connect(name, 'changed', { recipe: { install: 'true', test: 'true' } });
  const filter = `{ repositoryId: "${forge.repositoryId}", package: "merge" }`;
  const { nodes } = await install.graphql<{ nodes: { id: string }[] }>(
    `{ findings(filter: ${filter}) { nodes { id } } }`,
  );
  const times = new Map<string, number>();
  const timed = async <T>(title: string, work: () => Promise<T>): Promise<T> => {
    const startedAtMs = performance.now();
    return work().finally(() => times.set(title, performance.now() - startedAtMs));
  };

  const id = await timed('Opening', () => ask(install, `openCase(input: { findingId: "${nodes[0]?.id}" })`));
  const { pullRequest } = await timed('From asking for a build to its pull request', async () => {
    await ask(install, `buildCase(id: "${id}")`);
    return caseWhen(install, id, (found) => Boolean(found.pullRequest?.head));
  });
  const { number, head } = present(pullRequest ?? undefined);
  const { digest } = await timed("From CI's result to verified", async () => {
    await forge.setCi(head, 'success');
    return caseWhen(install, id, ({ band, decision }) => band === 'VERIFIED' && decision?.stage === 'WAITING');
  });
  await timed('From an approval to the merge', async () => {
    await ask(install, `approveCase(id: "${id}", digest: "${digest}")`);
    await until(() => forge.pullRequest(number).merged);
  });
  await caseWhen(install, id, ({ band }) => band === 'WATCHING');
  return times;
}

async function ask({ graphql }: Install, call: string): Promise<string> {
  const { id, message } = await graphql<{ id?: string; message?: string }>(
    `mutation { ${call} { ... on Case { id } ... on Refusal { message } } }`,
  );
  if (!id) throw new Error(`${call} was refused: ${message}`);
  return id;
}

async function caseWhen({ graphql }: Install, id: string, holds: (found: Case) => boolean): Promise<Case> {
  const query = `{ case(id: "${id}") { id digest band pullRequest { number head } decision { stage } } }`;
  return until(() => graphql<Case>(query).then((found) => holds(found) && found), LOOK_EVERY_MS).catch(
    async (cause: unknown) => {
      throw new Error(`The case stopped at ${JSON.stringify(await graphql<Case>(query))}.`, { cause });
    },
  );
}
