import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, type GithubSimulator } from '#testing';
import { type Install, LEASE_MS } from './install.js';
import { Random } from './random.js';
import type { Replica } from './replica.js';

/** Suture gives up on a request to GitHub after 30 s. */
const SILENCE_MS = 31_000;
const FULL_FOR_MS = 5000;
const RECOVER_WITHIN_MS = 90_000;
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

/**
 * Kills and pauses until the signal: services, NATS nodes, and the rest, all at once. Each kind strikes again only when
 * its last victim is back, so at most one NATS node is out, as three allow.
 */
export async function strike(
  targets: Targets,
  seed: number,
  { everyMs, serversEveryMs, rounds }: Record<'everyMs' | 'serversEveryMs' | 'rounds', number>,
  signal: AbortSignal,
): Promise<void> {
  const { install, runner } = targets;
  async function keepStriking(
    name: string,
    restMs: number,
    faultsBy: (random: Random) => (() => Promise<unknown>)[],
  ): Promise<void> {
    const random = new Random(seed, name);
    const faults = faultsBy(random);
    let left = rounds * faults.length;
    for (const fault of random.deal(faults)) {
      await sleep(random.between(0.5, 1.5) * restMs);
      if (signal.aborted || left-- === 0) return;
      await fault();
    }
  }
  const killOrPause = (kind: string, replicas: readonly Replica[]) => (random: Random) => {
    const victims = random.deal(replicas);
    return ['killed', 'paused'].map((how) => async () => {
      const victim = victims.next().value;
      targets.note(`${kind} ${how}`, victim.spec.name);
      // For longer than a lease, so that it wakes to find its work taken.
      const pause = (): Promise<void> => sleep(random.between(1.1, 1.6) * LEASE_MS);
      await (how === 'killed' ? victim.end('SIGKILL') : victim.pauseDuring(pause));
      await victim.ready();
    });
  };
  const half = (which: number): Replica[] => install.processes.filter((_, index) => index % 2 === which);
  await Promise.all([
    keepStriking('first replicas', everyMs, killOrPause('service', half(0))),
    keepStriking('second replicas', everyMs, killOrPause('service', half(1))),
    keepStriking('nodes', serversEveryMs, killOrPause('NATS node', install.nats)),
    keepStriking('others', serversEveryMs, () => [
      async () => {
        targets.note('Postgres crashed');
        await install.postgres.crash();
        await install.postgres.start();
      },
      () => {
        targets.note('runner killed');
        return runner.end('SIGKILL');
      },
    ]),
  ]);
}

/** Keeps a fault waiting for each kind of request to the forge, until the signal. */
export async function spoilForge(
  targets: Targets,
  random: Random,
  { everyMs, silences }: { everyMs: number; silences: boolean },
  signal: AbortSignal,
): Promise<void> {
  const { github } = targets;
  const ended = new Promise<void>((resolve) => signal.addEventListener('abort', () => resolve()));
  const rest = (): Promise<unknown> => Promise.race([ended, sleep(random.between(0.5, 1.5) * everyMs)]);
  async function spoil(
    operation: (typeof WRITES | typeof READS)[number],
    ways: Iterator<string, never>,
  ): Promise<void> {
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

/** Each in turn falls silent, as when its host is lost, and stays so until the work is done without it. */
export async function loseNodes(targets: Targets, work: () => Promise<unknown>): Promise<void> {
  for (const node of targets.install.nats) {
    targets.note('NATS node lost', node.spec.name);
    await node.pauseDuring(work);
    await node.end('SIGKILL');
    await node.ready();
  }
}

/** Of every NATS node and service at once. A node is then restarted only if it fails the liveness probe of its manifest. */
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
      await eventually(async () => {
        if (!(await node.isAlive())) {
          targets.note('NATS node restarted after the full disk', node.spec.name);
          await node.end('SIGKILL');
          await node.ready();
        }
        if (!(await node.isReady())) throw new Error(`${node.spec.name} is unwell, yet passes its liveness probe.`);
      }, RECOVER_WITHIN_MS);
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
