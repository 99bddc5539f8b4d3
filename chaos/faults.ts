import { setTimeout as sleep } from 'node:timers/promises';
import type { GithubSimulator } from '#testing';
import { type Install, LEASE_MS } from './install.js';
import type { Random } from './random.js';
import type { Replica } from './replica.js';

/** Suture gives up on a request to GitHub after 30 s. */
const SILENCE_MS = 31_000;
const FULL_FOR_MS = 5000;
/** As in the manifests. */
const GRACE_MS = 30_000;

const WRITES = [
  'issues/create-comment',
  'issues/update-comment',
  'checks/create',
  'graphql/create-commit',
  'pulls/create',
  'pulls/merge',
] as const;
const READS = ['git/fetch', 'pulls/get', 'repos/get'] as const;

export interface Targets {
  readonly install: Install;
  readonly github: GithubSimulator;
  readonly runner: Replica;
  /** Counts a fault, and logs when it struck. */
  note(kind: string, where?: string): void;
}

/** Kills and pauses, one after another, until the signal. At most one NATS node is out at a time, as three allow. */
export async function strike(targets: Targets, random: Random, everyMs: number, signal: AbortSignal): Promise<void> {
  const { install, runner } = targets;
  const [services, nodes] = [random.deal(install.processes), random.deal(install.nats)];
  const kill = async (kind: string, replica: Replica): Promise<void> => {
    targets.note(`${kind} killed`, replica.spec.name);
    await replica.end('SIGKILL');
  };
  const pause = (kind: string, replica: Replica): Promise<void> => {
    targets.note(`${kind} paused`, replica.spec.name);
    // For longer than a lease, so that it wakes to find its work taken.
    return replica.pause(random.between(1.1, 1.6) * LEASE_MS);
  };
  const mending = new Map<string, Promise<unknown>>();
  const alone = async (part: string, fault: () => Promise<void>): Promise<void> => {
    await mending.get(part);
    mending.set(part, fault());
  };
  const onNode = (fault: typeof kill): Promise<void> =>
    alone('nats', async () => {
      const node = nodes.next().value;
      await fault('NATS node', node);
      await node.ready();
    });
  const onService = (fault: typeof kill): Promise<void> => {
    const replica = services.next().value;
    return alone(replica.spec.name, () => fault('service', replica));
  };
  const restartPostgres = async (): Promise<void> => {
    targets.note('Postgres crashed');
    await install.postgres.crash();
    await install.postgres.start();
  };
  const faults = random.deal([
    ...[kill, kill, pause].map((fault) => () => onService(fault)),
    ...[kill, pause].map((fault) => () => onNode(fault)),
    () => alone('postgres', restartPostgres),
    () => kill('runner', runner),
  ]);
  for (; !signal.aborted; await sleep(random.between(0.5, 1.5) * everyMs)) await faults.next().value();
  await Promise.all(mending.values());
}

/** Keeps a fault waiting for each kind of request to the forge, until the signal. */
export async function spoilForge(targets: Targets, random: Random, { everyMs, silences }: { everyMs: number; silences: boolean }, signal: AbortSignal): Promise<void> {
  const { github } = targets;
  const ended = new Promise<void>((resolve) => signal.addEventListener('abort', () => resolve()));
  const rest = (): Promise<unknown> => Promise.race([ended, sleep(random.between(0.5, 1.5) * everyMs)]);
  async function spoil(operation: (typeof WRITES | typeof READS)[number], ways: Iterator<string, never>): Promise<void> {
    for (; !signal.aborted; await rest()) {
      const way = ways.next().value;
      const held = github.hold(operation, way === 'error' ? 'before' : 'after');
      if (await Promise.race([held.reached, ended.then(() => true)])) return held.release();
      targets.note(`forge: ${way}`, operation);
      if (way === 'silence after the write') await sleep(SILENCE_MS);
      held.fail(way === 'error' ? 500 : 504);
    }
  }
  async function limit(): Promise<void> {
    for (; !signal.aborted; await rest()) {
      targets.note('forge: rate limit');
      github.rateLimitNext(1, { kind: random.pick(['primary', 'secondary']), seconds: 2 });
    }
  }
  // The worst comes first, so that the shortest run has it on every write.
  function* waysOfWrites(): Generator<string, never> {
    yield '504 after the write';
    return yield* random.deal(['error', '504 after the write', ...(silences ? ['silence after the write'] : [])]);
  }
  await Promise.all([
    ...WRITES.map((operation) => spoil(operation, waysOfWrites())),
    ...READS.map((operation) => spoil(operation, random.deal(['error']))),
    limit(),
  ]);
}

/** Of every NATS node and service at once. A node that has given up is then restarted, as its liveness probe would have it. */
export async function fillDisk(targets: Targets, meanwhile: () => void): Promise<void> {
  const { disk, nats } = targets.install;
  targets.note('disk filled');
  await disk.fill();
  meanwhile();
  // What others delete is taken up again.
  for (const untilMs = Date.now() + FULL_FOR_MS; Date.now() < untilMs; await sleep(100)) await disk.fill();
  await disk.free();
  await Promise.all(
    nats.map(async (node) => {
      if (!(await node.isReady())) {
        targets.note('NATS node restarted after the full disk', node.spec.name);
        await node.end('SIGKILL');
      }
      await node.ready();
    }),
  );
}

/** Sends SIGTERM to every first replica, then to every second, and to each NATS node in turn. Gives what stopped badly. */
export async function rollOut(targets: Targets, halfway: () => void): Promise<string[]> {
  const { processes, nats } = targets.install;
  const faults: string[] = [];
  const restart = async (replica: Replica): Promise<void> => {
    await replica.ready();
    targets.note('SIGTERM', replica.spec.name);
    const code = await Promise.race([replica.end('SIGTERM'), sleep(GRACE_MS, 'too late', { ref: false })]);
    if (code !== 0) faults.push(`${replica.spec.name} did not stop cleanly on SIGTERM (${code}).`);
    if (code === 'too late') await replica.end('SIGKILL');
    await replica.ready();
  };
  const services = async (): Promise<void> => {
    for (const half of [0, 1]) {
      await Promise.all(processes.filter((_, index) => index % 2 === half).map(restart));
      halfway();
    }
  };
  const nodes = async (): Promise<void> => {
    for (const node of nats) await restart(node);
  };
  await Promise.all([services(), nodes()]);
  return faults;
}
