import { randomInt } from 'node:crypto';
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InvalidArgumentError, program } from 'commander';
import pLimit from 'p-limit';
import { messageOf } from '#domain';
import { Bus, consumerLag } from '#log';
import { startGithub, User } from '#testing';
import { Balancer } from './balancer.js';
import { check, type Promised, tally } from './checker.js';
import { type Evidence, gather } from './evidence.js';
import { fillDisk, loseNodes, rollOut, spoilForge, strike, type Targets } from './faults.js';
import { EACH_ALONE, IN_TWO, startInstall, SUTURE } from './install.js';
import { PLANTS } from './plants.js';
import { print } from './print.js';
import { Random } from './random.js';
import { Replica } from './replica.js';
import { graphql, mutate, type Scene, STORIES, type Story, until } from './stories.js';

const SIZES = {
  full: {
    stories: 240,
    mix: ['comment', 'comment', 'hold', 'hold', 'merge', 'action', 'action', 'action'],
    atOnce: 12,
    groups: EACH_ALONE,
    diskMib: 1024,
    strikes: { everyMs: 4000, serversEveryMs: 25_000, rounds: Infinity },
    forge: { everyMs: 20_000, silences: true },
  },
  short: {
    stories: 4,
    mix: ['comment', 'hold', 'merge', 'action'],
    atOnce: 8,
    groups: IN_TWO,
    diskMib: 256,
    strikes: { everyMs: 1500, serversEveryMs: 1500, rounds: 1 },
    forge: { everyMs: 60_000, silences: false },
  },
} as const;
const SHOWN_FAULTS = 10;

function whole(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number.');
}

const options = program
  .name('npm run chaos --')
  .description('Uses Suture while its parts fail, and then checks that nothing was lost, repeated or let through.')
  .option('--seed <n>', 'chooses the stories and the faults (default: a new one)', whole)
  .option('--short', 'a few stories, with the services in two processes')
  .option('--stories <n>', 'how many to go through under random faults', whole)
  .option('--keep', 'keep the logs, even if all is well')
  .parse()
  .opts<{ seed?: number; short?: boolean; stories?: number; keep?: boolean }>();
const { seed = randomInt(1_000_000) } = options;
const size = SIZES[options.short ? 'short' : 'full'];

const count = options.stories ?? size.stories;
if (count < size.mix.length)
  program.error(`Give at least ${size.mix.length} stories, so that there is one of each kind.`);

const startedAtMs = Date.now();
const say = (text: string): void =>
  print(`${String(Math.round((Date.now() - startedAtMs) / 1000)).padStart(4)} s  ${text}`);
const listed = (counts: Iterable<[string, number]>): string =>
  [...counts].map(([name, count]) => `${name} ${count}`).join(', ');

const dir = mkdtempSync(join(tmpdir(), 'suture-chaos-'));
say(`Seed ${seed}. The logs are in ${dir}.`);
const record = (text: string): void => appendFileSync(join(dir, 'chaos.log'), `${new Date().toISOString()} ${text}\n`);
const faults: string[] = [];
try {
  await using cleanUp = new AsyncDisposableStack();
  await run(cleanUp);
} catch (error) {
  faults.push(messageOf(error));
}
for (const fault of faults) print(`FAULT  ${fault}`);
say(faults.length === 0 ? 'All is well.' : `Failed, with seed ${seed}. The logs are in ${dir}.`);
if (faults.length === 0 && !options.keep) rmSync(dir, { recursive: true });
process.exit(faults.length === 0 ? 0 : 1);

async function run(cleanUp: AsyncDisposableStack): Promise<void> {
  const user = cleanUp.adopt(await User.start(), (it) => it.stop());
  const github = cleanUp.adopt(await startGithub(), (it) => it.close());
  const install = await startInstall({ ...size, dir, user, github }, cleanUp);
  const balancer = cleanUp.use(await new Balancer(install, new Random(seed, 'webhooks')).open());
  github.sendWebhooksTo(`${balancer.url}/webhooks/github`);
  const scene: Scene = {
    url: balancer.url,
    user,
    github,
    projects: { clean: await user.files([]), vulnerable: await user.files(['merge']) },
    repositories: new Map(),
    runnerId: '',
    beforeApproval: () => Promise.resolve(),
  };
  const runner = cleanUp.use(await startRunner(scene));
  const struck = new Map<string, number>();
  const targets: Targets = {
    install,
    github,
    runner,
    note(kind, where = '') {
      struck.set(kind, (struck.get(kind) ?? 0) + 1);
      record(`${kind} ${where}`);
    },
  };
  let told = 0;
  const tell = (story: Story, beforeApproval = scene.beforeApproval): Promise<void> => {
    const number = ++told;
    return STORIES[story]({ ...scene, beforeApproval }, number)
      .catch((error: unknown) => {
        faults.push(`Story ${number} (${story}): ${messageOf(error)}`);
        say(`Story ${number} (${story}) failed: ${messageOf(error)}`);
      })
      .then(() => record(`story ${number} (${story}) ended`));
  };

  say(`${install.processes.length} processes are ready. ${count} stories, under random faults`);
  const everyone = [...install.processes, ...install.nats];
  for (const replica of everyone) replica.resetCpu();
  const stormAtMs = Date.now();
  const calm = new AbortController();
  const [pending, approved] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const held = tell('hold', () => (pending.resolve(), approved.promise));
  const limit = pLimit(size.atOnce);
  await Promise.all([
    limit
      .map(new Random(seed, 'stories').deal(size.mix).take(count), (story) => tell(story))
      .finally(() => calm.abort()),
    strike(targets, seed, size.strikes, calm.signal),
    spoilForge(targets, new Random(seed, 'forge'), size.forge, calm.signal),
  ]);
  if (!options.short) print(usageOf(everyone, (Date.now() - stormAtMs) / 1000));

  await Promise.all(everyone.map((replica) => replica.ready()));
  if (!options.short) {
    say('The loss of each NATS node');
    await loseNodes(targets, () => Promise.all([tell('hold'), tell('comment')]));
  }

  say('A rolling restart, with a hold pending and a run in flight');
  await Promise.race([pending.promise, held]);
  const meanwhile = [held, ...(await restartMidway(scene, targets, tell))];

  say('A full disk');
  await fillDisk(targets, () => {
    approved.resolve();
    meanwhile.push(tell('comment'), tell('action'));
  });
  await Promise.all(meanwhile);

  say(
    `Faults: ${listed([...struck].toSorted(([a], [b]) => a.localeCompare(b)))}. Webhooks: ${listed(Object.entries(balancer.counts))}.`,
  );
  balancer.disturbing = false;
  await balancer.drained();
  const bus = cleanUp.adopt(await Bus.connect('setup', install.address), (it) => it.close());
  await until('every message to be handled', async () => {
    const busy = (await consumerLag(bus)).filter(({ waiting, inProgress }) => waiting + inProgress > 0);
    if (busy.length > 0) throw new Error(JSON.stringify(busy));
    return true;
  }).catch((error: unknown) => faults.push(messageOf(error)));
  const notesFile = join(dir, 'runner/notes');
  const evidence = (): Promise<Evidence> =>
    gather({
      install,
      notesFile,
      acknowledged: balancer.acknowledged.values(),
      repositories: scene.repositories,
      botLogin: github.botLogin,
    });
  const found = await evidence();
  // The servers' disks go when they stop.
  writeFileSync(join(dir, 'events.jsonl'), found.events.map((event) => `${JSON.stringify(event)}\n`).join(''));
  say(`Checked: ${listed(Object.entries(tally(found)))}.`);
  for (const [promise, breaches] of check(found)) {
    print(`${breaches.length === 0 ? '    ok' : 'BROKEN'}  ${promise}`);
    faults.push(...breaches.slice(0, SHOWN_FAULTS));
  }
  // Each replica waits out only the rate limits that it has met itself.
  faults.push(
    ...everyone.flatMap(({ crashes }) => crashes),
    ...github.violations.filter((it) => !it.includes('rate limit')),
  );
  if (faults.length > 0) return;

  const signs = new Map<Promised, string>();
  for (const [promise, plant] of Object.entries(PLANTS))
    signs.set(promise as Promised, await plant({ scene, install, balancer, notesFile }));
  const caught = check(await evidence());
  say('With a breach of each planted:');
  for (const [promise, sign] of signs) {
    const breach = caught.get(promise)?.find((text) => text.includes(sign));
    if (breach) print(`caught  ${breach.split('\n')[0]}`);
    else faults.push(`The checker missed a planted breach of "${promise}".`);
  }
}

/** Gives the stories that began here. */
async function restartMidway(
  scene: Scene,
  targets: Targets,
  tell: (story: Story) => Promise<void>,
): Promise<Promise<void>[]> {
  const pushing = scene.github.hold('graphql/create-commit', 'after');
  const fixed = tell('comment');
  await Promise.race([pushing.reached, fixed]);
  const acted = tell('action');
  faults.push(...(await rollOut(targets, () => pushing.release())));
  const query = '{ runs(statuses: [AWAITING_APPROVAL]) { nodes { id } } }';
  const waiting = await until('the held runs', () => graphql<{ nodes: unknown[] }>(scene, query));
  if (waiting.nodes.length === 0) faults.push('The hold did not outlast the rolling restart.');
  return [fixed, acted];
}

async function startRunner(scene: Scene): Promise<Replica> {
  const { id, token } = await mutate<{ id: string; token: string }>(
    scene,
    'addRunner(name: "runner")',
    '... on Runner { id token }',
  );
  const command = "sh -c 'echo $0 >> notes' {word}";
  await mutate(
    scene,
    `defineAction(input: { runnerId: "${id}", name: "note", command: "${command}", parameters: [{ name: "word" }] })`,
  );
  scene.runnerId = id;
  const home = join(dir, 'runner');
  mkdirSync(home);
  const argv = ['env', `--chdir=${home}`, ...SUTURE, 'runner', '--token', token, '--allow', 'sh', '--data', 'data'];
  return new Replica({
    name: 'runner',
    argv,
    env: { ...scene.user.env, SUTURE_URL: scene.url },
    logFile: join(dir, 'runner.log'),
  });
}

/** For the busier replica of each, starts after a kill included. */
function usageOf(replicas: readonly Replica[], seconds: number): string {
  for (const replica of replicas) replica.measure();
  const rows = [...Map.groupBy(replicas, ({ spec }) => spec.name.replace(/-\d$/, ''))].map(([name, each]) => {
    const millicores = Math.max(...each.map(({ cpuSeconds }) => (cpuSeconds / seconds) * 1000));
    return `| ${name} | ${Math.round(millicores)} | ${Math.round(Math.max(...each.map(({ peakBytes }) => peakBytes)) / 2 ** 20)} |`;
  });
  return ['| Process | Mean millicores | Peak MiB |', '| --- | --- | --- |', ...rows].join('\n');
}
