import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { fromJson, type JsonValue } from '@bufbuild/protobuf';
import { deriveId, ownerOf, type Service } from '#domain';
import { eventSchemas, present } from '#events';
import { BlobStore, type Bus, eventSubject, follow, guard, lastSequence, seal, type StoredEvent, STREAMS } from '#log';
import type { Install } from './install.js';
import { type Nats, startNatsOf } from './servers.js';

const EVENTS_A_REPOSITORY = 1000;
const REPOSITORIES_AT_ONCE = 50;
const SETTLE_MS = 2000;
const NAME = 'copied';
const ID = /\b[0-9a-f]{20}\b/g;

/** The recorded events of a repository's connection and first scan, or of a pull request's fix. */
interface Episode {
  readonly events: readonly StoredEvent[];
  /** Those that no earlier event has. */
  readonly ids: ReadonlySet<string>;
}

interface Copy {
  readonly repository: number;
  readonly run?: number;
}

/** Fills an install's log with copies of real work, each under ids of its own and signed by its owner. */
export class LargeLog {
  repositories = 0;
  runs = 0;
  private readonly ends = new Map<string, { version: number; sequence: number }>();

  private constructor(
    private readonly data: string,
    private readonly connection: Episode,
    private readonly fix: Episode,
  ) {}

  static async record(install: Install): Promise<LargeLog> {
    const timesMs: number[] = [];
    const settled = async (): Promise<number> => timesMs.push(await sleep(SETTLE_MS).then(Date.now));
    {
      await using running = new AsyncDisposableStack();
      await install.start(running);
      // So that what happens once in an install is not copied.
      await install.secondsToFix(install.open(await install.connect('first')));
      await settled();
      const repository = await install.connect(NAME);
      await settled();
      await install.secondsToFix(install.open(repository));
      await settled();
    }
    await using cleanUp = new AsyncDisposableStack();
    const events = await wholeLog(await (await startNatsOf(install.data, cleanUp)).connect('projector'));
    const seen = new Set<string>();
    const [, connection, fix] = timesMs.map((untilMs, at): Episode => {
      const own = events.filter(({ atMs }) => atMs < untilMs && atMs >= (timesMs[at - 1] ?? 0));
      const ids = new Set(own.flatMap(({ aggregateId, json }) => `${aggregateId} ${json}`.match(ID) ?? [])).difference(
        seen,
      );
      for (const id of ids) seen.add(id);
      return { events: own, ids };
    });
    return new LargeLog(install.data, present(connection), present(fix));
  }

  /** Suture must be stopped. Its services will take the copies for handled, and its projector will not. */
  async growTo(events: number): Promise<void> {
    await using cleanUp = new AsyncDisposableStack();
    const nats = await startNatsOf(this.data, cleanUp);
    const [setup, busOf] = [await nats.connect('setup'), busesOf(nats)];
    for (let sequence = await lastSequence(setup); sequence < events;) {
      const length = Math.min(REPOSITORIES_AT_ONCE, Math.ceil((events - sequence) / EVENTS_A_REPOSITORY));
      const copies = Array.from({ length }, () => ({ repository: this.repositories++ }));
      const untilSequence = this.repositories * EVENTS_A_REPOSITORY;
      sequence = await this.append(this.connection, copies, busOf);
      while (sequence < untilSequence) {
        const runs = copies.map((copy) => ({ ...copy, run: this.runs++ }));
        sequence = await this.append(this.fix, runs, busOf);
      }
      if (this.repositories % 100 === 0) process.stderr.write(`${sequence} events written\n`);
    }
    const next = (await lastSequence(setup)) + 1;
    for await (const { name, config } of setup.manager.consumers.list(STREAMS.events)) {
      if (config.durable_name) await setup.manager.consumers.reset(STREAMS.events, name, next);
    }
  }

  private async append({ events }: Episode, copies: readonly Copy[], busOf: BusOf): Promise<number> {
    const traceparents = copies.map(() => `00-${randomBytes(16).toString('hex')}-${'1'.repeat(16)}-00`);
    let last = 0;
    for (const stored of events) {
      if (!this.connection.ids.has(stored.aggregateId) && !this.fix.ids.has(stored.aggregateId)) continue;
      const bus = await busOf(present(ownerOf(stored.aggregate)));
      const schema = present(eventSchemas.get(stored.event.$typeName));
      const sealing = copies.map(async (copy, at) => {
        const json = await withOwnResult(this.renamed(stored.json, copy), copy, bus);
        const aggregateId = this.renamed(stored.aggregateId, copy);
        const filter = eventSubject(stored.aggregate, aggregateId, '*');
        const end = this.ends.get(filter) ?? { version: 0, sequence: 0 };
        this.ends.set(filter, end);
        const runId = stored.runId && this.renamed(stored.runId, copy);
        const envelope = { ...stored, aggregateId, runId, version: ++end.version, atMs: Date.now() };
        const message = seal(fromJson(schema, JSON.parse(json) as JsonValue), envelope, bus.keyring);
        message.headers.set('traceparent', present(traceparents[at]));
        guard(message.headers, filter, end.sequence);
        return { message, end };
      });
      const sealed = await Promise.all(sealing);
      last = await bus.storeAll(sealed.map(({ message }) => message));
      for (const [at, { end }] of sealed.entries()) end.sequence = last - sealed.length + 1 + at;
    }
    return last;
  }

  /** A copy is a local repository, so that nothing asks GitHub about it. */
  private renamed(text: string, { repository, run = 0 }: Copy): string {
    return text
      .replaceAll(ID, (id) => {
        if (this.fix.ids.has(id)) return deriveId(id, run);
        return this.connection.ids.has(id) ? deriveId(id, repository) : id;
      })
      .replaceAll(`/${NAME}`, `/${NAME}-${repository}`)
      .replaceAll('FORGE_GITHUB', 'FORGE_LOCAL');
  }
}

type BusOf = (owner: Service) => Promise<Bus>;

function busesOf(nats: Nats): BusOf {
  const buses = new Map<Service, Promise<Bus>>();
  return (owner) => present(buses.get(owner) ?? buses.set(owner, nats.connect(owner)).get(owner));
}

const results = new Map<string, Promise<Uint8Array>>();

/** The projector reads each run's result, and would have one that all runs share in its cache. */
async function withOwnResult(json: string, copy: Copy, bus: Bus): Promise<string> {
  const hash = /"resultBlob":"(\w+)"/.exec(json)?.[1];
  if (!hash) return json;
  const blobs = new BlobStore(bus);
  const content = await present(results.get(hash) ?? results.set(hash, blobs.get(hash)).get(hash));
  const result = { ...(JSON.parse(Buffer.from(content).toString()) as object), copy };
  return json.replace(hash, await blobs.put(Buffer.from(JSON.stringify(result))));
}

async function wholeLog(bus: Bus): Promise<Episode['events']> {
  const [last, all] = [await lastSequence(bus), [] as StoredEvent[]];
  for await (const { events, sequence } of follow(bus, 0, new AbortController().signal)) {
    all.push(...events);
    if (sequence >= last) break;
  }
  return all;
}
