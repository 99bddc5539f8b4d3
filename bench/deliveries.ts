import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Deliveries, readCredentials, replyPrefix, STREAMS } from '#log';
import { eventually, freePort, type GithubSimulator, startGithub } from '#testing';
import { SUTURE } from './measure.js';
import { medianOf } from './median.js';
import { fromNpm } from './programs.js';
import { table } from './report.js';
import { type Nats, startNatsOf } from './servers.js';
import { SERVING, startServer } from './start-suture.js';

const PROBOT = 'probot@14.3.2';
const BODY_BYTES = 14_000;
const CONNECTIONS = 64;
const ROUND_MS = 5000;

interface Webhook {
  readonly body: Buffer;
  readonly signature: string;
}

/** Both store into one stream of one NATS server, which syncs before it acknowledges. They take turns. */
export async function benchDeliveries(scratch: string, runs: number): Promise<string> {
  await using cleanUp = new AsyncDisposableStack();
  const github = cleanUp.adopt(await startGithub(), (it) => it.close());
  const nats = await startNatsOf(join(scratch, 'deliveries'), cleanUp);
  const ingest = await startServer([SUTURE, 'serve', 'ingest'], SERVING, { ...github.env, ...nats.env }, cleanUp);
  const urls = [`${ingest.url}/webhooks/github`, `${await startProbot(github, nats, cleanUp)}/api/github/webhooks`];
  const webhook = await webhookOf(github);
  const setup = await nats.connect('setup');

  const rounds = urls.map((): number[][] => []);
  for (let round = 0; round <= runs; round++) {
    for (const [at, url] of urls.entries()) {
      const startedAtMs = performance.now();
      const sending = Array.from({ length: CONNECTIONS }, () => send(new URL(url), webhook, startedAtMs + ROUND_MS));
      const times = (await Promise.all(sending)).flat().sort((a, b) => a - b);
      const rate = (times.length / (performance.now() - startedAtMs)) * 1000;
      let whole = 0;
      if (url === urls[0])
        for await (const { body } of new Deliveries(setup).all()) whole += Number(webhook.body.equals(body));
      const { purged } = await setup.manager.streams.purge(STREAMS.deliveries);
      const stored = url === urls[0] ? whole : purged;
      if (stored !== times.length) throw new Error(`${url} accepted ${times.length} deliveries, and stored ${stored}.`);
      // The first round only warms up.
      if (round > 0) rounds[at]?.push([rate, medianOf(times), times[Math.floor(times.length * 0.99)] ?? NaN]);
    }
  }
  const rows = ['Deliveries a second', 'Median (ms)', 'p99 (ms)'].map((title, at) => {
    const [ours = NaN, theirs = NaN] = rounds.map((each) => medianOf(each.map((figures) => figures[at] ?? NaN)));
    return [title, ours, theirs, ours / theirs];
  });
  return `## Deliveries\n\n${table([['', 'Suture', PROBOT, 'Ratio'], ...rows])}`;
}

async function startProbot(github: GithubSimulator, nats: Nats, cleanUp: AsyncDisposableStack): Promise<string> {
  const { natsPassword } = await readCredentials(nats.credentialsDir, 'ingest');
  const args = [await fromNpm(PROBOT, 'probot'), nats.natsUrl, 'ingest', natsPassword, replyPrefix('ingest')];
  const env = {
    APP_ID: github.appId,
    PRIVATE_KEY: github.privateKey,
    WEBHOOK_SECRET: github.webhookSecret,
    HOST: '127.0.0.1',
    PORT: String(await freePort()),
    NODE_ENV: 'production',
    // It would log each request, and Suture does not.
    LOG_LEVEL: 'error',
  };
  const app = join(import.meta.dirname, 'probot-app.js');
  return (await startServer([process.execPath, app, ...args], /Probot is at (\S+)/, env, cleanUp)).url;
}

/** A comment as GitHub describes one, filled up to the size with copies of its repository's fields. */
async function webhookOf(github: GithubSimulator): Promise<Webhook> {
  const pullRequest = github.createRepository('app', { a: '' }).openPullRequest({ branch: 'b', files: { b: '' } });
  await pullRequest.comment('writer', 'Looks good.');
  const { payload } = await eventually(() => {
    const delivery = github.deliveries.find(({ event }) => event === 'issue_comment');
    if (delivery) return delivery as { payload: { repository: object } };
    throw new Error('The simulator sent no comment.');
  });
  const [fields, more] = [Object.entries(payload.repository), {} as Record<string, unknown>];
  const bodyNow = (): Buffer => Buffer.from(JSON.stringify({ ...payload, more }));
  for (let at = 0; bodyNow().length < BODY_BYTES; at++) more[`field_${at}`] = fields[at % fields.length]?.[1];
  const body = bodyNow();
  if (body.length > BODY_BYTES * 1.05) throw new Error(`The simulator's comment has ${body.length} bytes.`);
  return { body, signature: `sha256=${createHmac('sha256', github.webhookSecret).update(body).digest('hex')}` };
}

/** Each delivery's milliseconds, on one connection. Node's HTTP client would take as much of the cores as a server does. */
async function send(url: URL, { body, signature }: Webhook, untilMs: number): Promise<number[]> {
  const socket = connect(Number(url.port), url.hostname).setNoDelay().setEncoding('latin1');
  await once(socket, 'connect');
  const replies = socket[Symbol.asyncIterator]();
  const head =
    `POST ${url.pathname} HTTP/1.1\r\nHost: ${url.host}\r\nContent-Type: application/json\r\n` +
    `Content-Length: ${body.length}\r\nX-GitHub-Event: issue_comment\r\nX-Hub-Signature-256: ${signature}\r\n`;
  const times: number[] = [];
  for (let sentAtMs = performance.now(); sentAtMs < untilMs; sentAtMs = performance.now()) {
    socket.write(Buffer.concat([Buffer.from(`${head}X-GitHub-Delivery: ${randomUUID()}\r\n\r\n`), body]));
    let reply = '';
    while (!isWhole(reply)) {
      const next = await replies.next();
      if (next.done) throw new Error(`${url.href} closed the connection.`);
      reply += String(next.value);
    }
    if (!reply.startsWith('HTTP/1.1 2')) throw new Error(`${url.href} answered:\n${reply}`);
    times.push(performance.now() - sentAtMs);
  }
  socket.destroy();
  return times;
}

function isWhole(reply: string): boolean {
  const [bodyAt, length] = [reply.indexOf('\r\n\r\n') + 4, /^content-length: (\d+)/im.exec(reply)?.[1]];
  return length ? bodyAt >= 4 && reply.length >= bodyAt + Number(length) : reply.endsWith('\r\n0\r\n\r\n');
}
