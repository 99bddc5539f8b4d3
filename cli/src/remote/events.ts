import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, Refusal } from '#domain';
import { printable } from '#reports';
import type { Client } from './client.js';
import { EventsDocument, type EventsQuery } from './operations.generated.js';
import type { FormatOptions } from './output.js';

const PAGE_SIZE = 1000;
const LOOK_EVERY_MS = 250;
const RETRY_EVERY_MS = 1000;

interface TailOptions extends FormatOptions {
  readonly after?: number;
  readonly last: number;
  readonly aggregate?: string;
  readonly type?: string;
  readonly follow: boolean;
}

export async function tail(client: Client, options: TailOptions): Promise<void> {
  const { aggregate, type, follow, format } = options;
  for (let after = options.after, mayWait = false; ; mayWait = follow) {
    const first = after === undefined ? options.last : PAGE_SIZE;
    const read = (): Promise<EventsQuery> => client.request(EventsDocument, { first, after, aggregate, type });
    const { nodes, sequence } = (await (mayWait ? throughOutage(read) : read())).events;
    const lines = nodes.map(format === 'json' ? asJson : asText).join('');
    if (lines && !process.stdout.write(lines)) await once(process.stdout, 'drain').catch(() => undefined);
    // As with `| head`: the reader has all that it wants.
    if (!process.stdout.writable) return;
    const isLevel = after === undefined || nodes.length < first;
    if (isLevel && !follow) return;
    if (isLevel) await sleep(LOOK_EVERY_MS);
    after = sequence;
  }
}

async function throughOutage<Answer>(ask: () => Promise<Answer>): Promise<Answer> {
  for (let tries = 1; ; tries++) {
    try {
      return await ask();
    } catch (error) {
      if (error instanceof Refusal && error.code !== 'UNAVAILABLE') throw error;
      if (tries === 1) process.stderr.write(`${printable(messageOf(error))} Waiting for it.\n`);
      await sleep(RETRY_EVERY_MS);
    }
  }
}

type Event = EventsQuery['events']['nodes'][number];

function asJson({ json, ...envelope }: Event): string {
  return `${JSON.stringify({ ...envelope, data: JSON.parse(json) as unknown })}\n`;
}

function asText({ id, at, aggregate, aggregateId, type, actor, json }: Event): string {
  return `${printable(`${id} ${at} ${aggregate}/${aggregateId} ${type} ${actor} ${json}`)}\n`;
}
