import { inChildSpan } from '#telemetry';
import { causedBy, currentCause } from './cause.js';
import { watchCores } from './cores.js';

const LOOK_EVERY_MS = 100;
/** Work that lasts this long is likely to be waiting for something else, such as a model. */
const LONG_WORK_MS = 3000;

export interface Share {
  readonly repositoryId: string;
  /** The steps of one run count as one piece of work. */
  readonly runId?: string;
  /** Of a repository's waiting work, the earliest goes first. */
  readonly sinceMs: number;
  /** How much of the work under this name one repository may have under way, whatever room there is. */
  readonly limit?: { readonly name: string; readonly count: number };
}

interface Turn extends Share {
  readonly begin: () => void;
  begunAtMs?: number;
}

interface Queue {
  readonly running: Set<Turn>;
  readonly waiting: Turn[];
  allowed: number;
}

/**
 * Keeps one repository from taking the cores from the others. A repository's first piece of work begins at once. It gets
 * more at a time while the cores have room, and fewer when they have none.
 */
export class FairShare {
  private readonly queues = new Map<string, Queue>();
  private looking: NodeJS.Timeout | undefined;

  /** `watch` gives what tells whether the cores have had room since it last told. */
  constructor(private readonly watch: () => () => boolean = watchCores) {}

  /** A handler that has to wait gives its place to another message. One that stands aside gives up its turn. */
  async run<T>(share: Share, work: () => Promise<T>): Promise<T> {
    const { signal, standAside } = currentCause();
    signal?.throwIfAborted();
    const queue = this.queues.get(share.repositoryId) ?? { running: new Set(), waiting: [], allowed: 1 };
    this.queues.set(share.repositoryId, queue);
    const { promise: begun, resolve: begin, reject } = Promise.withResolvers<void>();
    const turn: Turn = { ...share, begin };
    const stop = (): void => reject(signal?.reason);
    queue.waiting.splice(queue.waiting.findLastIndex(({ sinceMs }) => sinceMs <= turn.sinceMs) + 1, 0, turn);
    this.admit(queue);
    try {
      if (!queue.running.has(turn)) {
        standAside?.();
        signal?.addEventListener('abort', stop);
        this.keepLooking();
        await inChildSpan('wait for a turn', { 'suture.repository.id': share.repositoryId }, () => begun);
      }
      return await causedBy({ standAside: () => (this.end(turn, queue), standAside?.()) }, work);
    } finally {
      signal?.removeEventListener('abort', stop);
      this.end(turn, queue);
    }
  }

  private admit({ running, waiting, allowed }: Queue): void {
    const nowMs = performance.now();
    const runOf = (turn: Turn): unknown => turn.runId ?? turn;
    const runs = new Set(running.values().map(runOf));
    const fresh = new Set([...running].filter(({ begunAtMs = 0 }) => nowMs - begunAtMs < LONG_WORK_MS).map(runOf));
    for (const turn of waiting.slice()) {
      if (fresh.size >= allowed && !runs.has(runOf(turn))) continue;
      const { name, count = Infinity } = turn.limit ?? {};
      if ([...running].filter(({ limit }) => limit?.name === name).length >= count) continue;
      waiting.splice(waiting.indexOf(turn), 1);
      turn.begunAtMs = nowMs;
      running.add(turn);
      for (const set of [runs, fresh]) set.add(runOf(turn));
      turn.begin();
    }
  }

  private end(turn: Turn, queue: Queue): void {
    const { running, waiting } = queue;
    if (turn.begunAtMs === undefined && waiting.includes(turn)) waiting.splice(waiting.indexOf(turn), 1);
    else if (running.delete(turn)) this.admit(queue);
    else return;
    if (running.size + waiting.length === 0) this.queues.delete(turn.repositoryId);
  }

  private keepLooking(): void {
    if (this.looking) return;
    const hasRoom = this.watch();
    this.looking = setInterval(() => {
      const held = [...this.queues.values()].filter(({ waiting }) => waiting.length > 0);
      const isRoomy = hasRoom();
      for (const queue of held) {
        queue.allowed = isRoomy ? Math.min(queue.allowed, queue.running.size) + 1 : Math.ceil(queue.allowed / 2);
        this.admit(queue);
      }
      if (held.length > 0) return;
      clearInterval(this.looking);
      this.looking = undefined;
    }, LOOK_EVERY_MS);
  }
}

/** Services that share a process share its cores, and so this. */
export const fairShare = new FairShare();
