import { constants } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isReturnable } from '../job-folder.js';
import { DEFAULT_LIMITS, LimitExceeded, type Limits } from '../limits.js';
import { NoSandbox } from '../no-sandbox.js';
import { startProxy } from '../proxy/proxy.js';
import { contains } from '../reach.js';
import { redact } from '../redact.js';
import type { Job, Ran } from '../runner.js';
import { type ClusterAddress, ClusterRefused, ownCluster } from './cluster.js';
import { type Berth, type Cargo, Dock } from './dock.js';
import { Jobs, type Standing } from './jobs.js';
import { type Outcome, POD_VARIABLES, PROXY_PORT } from './protocol.js';

/** Long enough for a new node to join and pull the image. */
const START_WITHIN_MS = 5 * 60_000;
/** For fetching the job and sending its result. */
const TRANSFER_MS = 2 * 60_000;
const LOOK_EVERY_MS = 1000;
/** The kubelet reports a container's end some time after its connections close. */
const LOOKS_FOR_A_CAUSE = 10;
const REMEDY = 'See the section "Sandboxed steps" of docs/deploying.md.';

export interface KubernetesOptions {
  namespace: string;
  /** Where pods reach this process. */
  host: string;
  port: number;
  /** The worker's own files. Programs in it are sent to the pod, which finds all others in the image. */
  dataDir: string;
  cluster?: ClusterAddress;
}

/** Runs the job in a pod of its own, whose only way out is to this process. */
export async function runInPod(job: Job, options: KubernetesOptions): Promise<Ran> {
  job.signal.throwIfAborted();
  const cluster = options.cluster ?? ownCluster();
  if (!cluster) throw new NoSandbox('SUTURE_SANDBOX_NAMESPACE is set outside a pod', REMEDY);
  const jobs = new Jobs(cluster, options.namespace);
  const limits = { ...DEFAULT_LIMITS, ...job.limits };
  const { files, discardChanges, cwd, command, env, readable = [] } = job;
  const cargo: Cargo = {
    order: { files, discardChanges, cwd, command, env, readable, limits },
    programs: readable.filter((folder) => contains(options.dataDir, folder) && existsSync(folder)),
    // JSON takes up to six bytes for one.
    maxOutcomeBytes: Math.min(6 * (limits.changedBytes + limits.outputBytes) + 2 ** 20, constants.MAX_STRING_LENGTH),
  };

  await using cleanUp = new AsyncDisposableStack();
  const failures = job.hosts.length > 0 ? await addProxy(job, cargo, cleanUp) : [];
  const dock = await Dock.at(options.host, options.port);
  const berth = cleanUp.use(dock.moor(cargo));
  const name = `sandbox-${randomUUID()}`;
  const variables = { [POD_VARIABLES.worker]: dock.url, [POD_VARIABLES.token]: berth.token };
  await jobs.create(name, variables, limits, START_WITHIN_MS + limits.timeMs + TRANSFER_MS).catch((error: unknown) => {
    throw error instanceof ClusterRefused ? new NoSandbox(error.message, REMEDY) : error;
  });
  // One that is left ends by itself, as its pod has lost this process, and its template has it deleted.
  cleanUp.defer(() => jobs.delete(name).catch(() => undefined));

  const done = cleanUp.adopt(new AbortController(), (controller) => controller.abort());
  const signal = AbortSignal.any([job.signal, done.signal]);
  const standing = (): Promise<Standing> =>
    jobs.standing(name).catch((error: unknown) => ({ over: false, reason: String(error) }));
  try {
    const outcome = await Promise.race([berth.outcome, watch(berth, standing, limits, signal)]);
    const ran = ranOf(outcome ?? (await causeOfEnd(standing, signal)), limits);
    return { ...ran, output: redact([ran.output, ...(ran.exitCode === 0 ? [] : failures)].join('\n'), job.hosts) };
  } catch (error) {
    job.signal.throwIfAborted();
    throw error;
  }
}

/** Returns the requests that it will not have served. */
async function addProxy({ hosts }: Job, cargo: Cargo, cleanUp: AsyncDisposableStack): Promise<Iterable<string>> {
  const dir = await mkdtemp(join(tmpdir(), 'suture-job-'));
  cleanUp.defer(() => rm(dir, { recursive: true, force: true }));
  const socket = join(dir, 'proxy');
  const proxy = await startProxy({ hosts, others: 'refuse', dir, relay: { socket, port: PROXY_PORT } });
  cleanUp.defer(() => proxy.close());
  const file = proxy.env['SSL_CERT_FILE'];
  cargo.order.proxy = { certificate: file && (await readFile(file, 'utf8')) };
  cargo.proxySocket = socket;
  return proxy.failures;
}

/** Only ever fails: when the pod cannot start, or overstays. */
async function watch(berth: Berth, look: () => Promise<Standing>, limits: Limits, signal: AbortSignal): Promise<never> {
  const startByMs = Date.now() + START_WITHIN_MS;
  for (;;) {
    await sleep(LOOK_EVERY_MS, undefined, { signal });
    const standing = berth.taken() ? undefined : await look();
    if (!standing || berth.taken()) break;
    if (standing.over || Date.now() > startByMs)
      throw new NoSandbox(`its pod did not start (${told(standing)})`, REMEDY);
  }
  await sleep(limits.timeMs + TRANSFER_MS, undefined, { signal });
  throw new LimitExceeded('timeMs', limits);
}

async function causeOfEnd(look: () => Promise<Standing>, signal: AbortSignal): Promise<Outcome> {
  for (let looks = 1; ; looks++) {
    const standing = await look();
    if (standing.reason === 'OOMKilled') return { exceeded: 'memoryBytes' };
    if (standing.over || looks === LOOKS_FOR_A_CAUSE) return { error: `it ended with no result (${told(standing)})` };
    await sleep(LOOK_EVERY_MS, undefined, { signal });
  }
}

function told({ reason, message }: Standing): string {
  return [reason, message].filter(Boolean).join(': ');
}

function ranOf(outcome: Outcome, limits: Limits): Ran {
  if ('exceeded' in outcome) throw new LimitExceeded(outcome.exceeded, limits);
  if ('unconfined' in outcome) throw new NoSandbox("the cluster does not enforce the pod's network policy", REMEDY);
  if ('error' in outcome) throw new Error(`The sandbox's pod failed: ${outcome.error.slice(0, 1000)}`);
  const changed = new Map(outcome.changed.filter(([path]) => isReturnable(path)));
  const bytes = changed.values().reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  if (bytes > limits.changedBytes) throw new LimitExceeded('changedBytes', limits);
  return { ...outcome, changed };
}
