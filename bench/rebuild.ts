import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BUCKETS, lastSequence } from '#log';
import { openDatabase } from '#read-models';
import { emptyDatabase } from './database.js';
import { Install } from './install.js';
import { LargeLog } from './large-log.js';
import { SUTURE } from './measure.js';
import { megabytesOf } from './memory.js';
import { table } from './report.js';
import { startNatsOf } from './servers.js';
import { SERVING, startServer } from './start-suture.js';

const LOOK_EVERY_MS = 250;
const STALLED_MS = 120_000;
const QUARTERS = [1, 2, 3, 4];

export interface SizeSetting {
  readonly scratch: string;
  readonly events: number;
  /** A server on which databases may be created. */
  readonly postgres?: string;
  readonly keep?: string;
}

interface Rebuilt {
  readonly events: number;
  readonly seconds: number;
  /** The projector's highest in each quarter of the log. */
  readonly megabytes: readonly number[];
}

export async function benchRebuild({ scratch, keep = scratch, events, postgres }: SizeSetting): Promise<string> {
  await using cleanUp = new AsyncDisposableStack();
  const data = logFolder(keep, events);
  const rows: (string | number)[][] = [];
  const time = async (title: string): Promise<void> => {
    await using own = new AsyncDisposableStack();
    const { events: count, seconds, megabytes } = await catchUp(data, await emptyDatabase(postgres, own));
    rows.push([title, count, seconds, Math.round(count / seconds), ...megabytes]);
  };
  if (!existsSync(`${data}.whole`)) {
    rmSync(data, { recursive: true, force: true });
    await (await LargeLog.record(await Install.prepare(data, cleanUp))).growTo(events);
    writeFileSync(`${data}.whole`, '');
  }
  await forgetStretches(data);
  await time('First reading');
  await time('Rebuild');
  const titles = ['', 'Events', 'Seconds', 'A second', ...QUARTERS.map((quarter) => `Quarter ${quarter} (MB)`)];
  return `## Rebuilding, into ${postgres ? 'PostgreSQL' : 'the embedded Postgres'}\n\n${table([titles, ...rows])}`;
}

/** `growth` leaves its log there too. */
export function logFolder(keep: string, events: number): string {
  return join(keep, `log-of-${events}`);
}

/** The projector will then check each event's signature, as if it had never read it. */
async function forgetStretches(data: string): Promise<void> {
  await using cleanUp = new AsyncDisposableStack();
  const { streams } = (await (await startNatsOf(data, cleanUp)).connect('setup')).manager;
  await streams.purge(`KV_${BUCKETS.cursors}`, { filter: `$KV.${BUCKETS.cursors}.projector.>` });
}

/** Runs a projector alone until the database is level with the log. The time starts once it has migrated. */
export async function catchUp(data: string, databaseUrl: string): Promise<Rebuilt> {
  await using cleanUp = new AsyncDisposableStack();
  const nats = await startNatsOf(data, cleanUp);
  const events = await lastSequence(await nats.connect('projector'));
  const env = { ...nats.env, SUTURE_DATABASE_URL: databaseUrl };
  const { pid } = await startServer([SUTURE, 'serve', 'projector'], SERVING, env, cleanUp);
  const startedAtMs = performance.now();
  const { em } = cleanUp.adopt(openDatabase(databaseUrl), (orm) => orm.close());
  const megabytes = QUARTERS.map(() => 0);
  for (let [reached, movedAtMs] = [0, Date.now()]; reached < events;) {
    await sleep(LOOK_EVERY_MS);
    const [row] = await em.execute<{ sequence: string }[]>('select sequence from checkpoint');
    if (Number(row?.sequence) > reached) [reached, movedAtMs] = [Number(row?.sequence), Date.now()];
    if (Date.now() - movedAtMs > STALLED_MS) throw new Error(`The projector stopped at ${reached} of ${events}.`);
    const quarter = Math.floor((reached / (events + 1)) * QUARTERS.length);
    megabytes[quarter] = Math.max(megabytes[quarter] ?? 0, await megabytesOf(pid));
  }
  const seconds = (performance.now() - startedAtMs) / 1000;
  const [stored] = await em.execute<{ count: number }[]>('select count(*)::int from event');
  if (stored?.count !== events) throw new Error(`Of ${events} events, ${stored?.count} were projected.`);
  return { events, seconds, megabytes };
}
