import { createRequire } from 'node:module';
import { jetstream } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';

interface Probot {
  onAny(handler: (event: { name: string; payload: unknown }) => Promise<unknown>): void;
}

// The peer of `--parts deliveries`: Probot's own server, with one JetStream publish before each answer.
const [installedAt = '', servers = '', user, pass, prefix = ''] = process.argv.slice(2);
const { run } = createRequire(installedAt)('probot') as { run: (app: (probot: Probot) => void) => Promise<unknown> };
const stream = jetstream(await connect({ servers, user, pass, inboxPrefix: prefix, noAsyncTraces: true }));
await run((probot) =>
  probot.onAny(({ payload }) => stream.publish('suture.deliveries.github', JSON.stringify(payload))),
);
process.stdout.write(`Probot is at http://127.0.0.1:${process.env['PORT']}\n`);
