import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { natsProgram, startChild } from '#servers';
import { eventually, freePort, User } from '#testing';
import { launch } from './fixtures/program.js';

const ARGUMENT = 'folder-named-like-a-token';
const SECRET = 'a-secret-for-webhooks';
/** In blocks of 512 or 1,024 bytes. To NATS, a file that cannot grow is as a full disk. */
const MAX_FILE_BLOCKS = 400;

let user, env, nats, suture, url, natsPort, monitorPort, metricsPort;
/** Postgres refuses every connection, unless this is a list to hold them in. */
let hanging;
const database = createServer((socket) => (hanging ? hanging.push(socket) : socket.destroy()));

/** As Compose runs it. */
async function startBus(limit) {
  const program = await natsProgram(resolve('.suture/tools'), () => {});
  const flags = [
    '--config',
    'nats.conf',
    '--addr',
    '127.0.0.1',
    '--port',
    `${natsPort}`,
    '--http_port',
    `${monitorPort}`,
  ];
  const script = `cd "$0" && ulimit -f ${limit} && exec "$@"`;
  nats = await startChild('nats-server', ['sh', '-c', script, user.home, program, ...flags], /Server is ready/);
}

const serve = (...services) =>
  launch(resolve('bin/suture'), ['serve', ...services, '--port', '0', '--data', join(user.home, ARGUMENT)], { env });
const cli = (...args) =>
  user.suture({ dir: user.home }, args, { SUTURE_URL: url, SUTURE_TOKEN: env.SUTURE_ADMIN_TOKEN });
const metrics = async () => (await fetch(`http://localhost:${metricsPort}/metrics`)).text();
const valueOf = (text, series) =>
  text
    .split('\n')
    .find((line) => line.startsWith(`suture_${series}`))
    ?.split(' ')
    .at(-1);

async function webhook(bytes) {
  const body = JSON.stringify({ padding: 'x'.repeat(bytes) });
  const headers = {
    'x-github-event': 'ping',
    'x-github-delivery': randomUUID(),
    'x-hub-signature-256': `sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}`,
  };
  return (await fetch(`${url}/webhooks/github`, { method: 'POST', body, headers })).status;
}

beforeAll(async () => {
  [user, natsPort, monitorPort, metricsPort] = await Promise.all([User.start(), freePort(), freePort(), freePort()]);
  await once(database.listen(0, '127.0.0.1'), 'listening');
  const volume = join(user.home, 'volume');
  await user.suture({ dir: user.home }, ['secrets', volume]);
  copyFileSync('deploy/nats.conf', join(user.home, 'nats.conf'));
  await startBus(MAX_FILE_BLOCKS);
  env = {
    ...user.env,
    SUTURE_NATS_URL: `tls://127.0.0.1:${natsPort}`,
    SUTURE_NATS_CA: join(volume, 'tls/ca.crt'),
    SUTURE_CREDENTIALS: join(volume, 'credentials'),
    SUTURE_DATABASE_URL: `postgres://suture@127.0.0.1:${database.address().port}/suture`,
    SUTURE_ADMIN_TOKEN: 'owner-token',
    SUTURE_GITHUB_WEBHOOK_SECRET: SECRET,
    OTEL_METRICS_EXPORTER: 'prometheus',
    OTEL_EXPORTER_PROMETHEUS_PORT: `${metricsPort}`,
    OTEL_RESOURCE_ATTRIBUTES: 'team=security',
    OTEL_NODE_RESOURCE_DETECTORS: 'all',
  };
  suture = serve('ingest', 'gateway', 'settings');
  url = await suture.printed(/Serving .* at ([^"]+)/);
}, 120_000);

afterAll(async () => {
  await suture.stop();
  database.close();
  await Promise.all([nats.stop(), user.stop()]);
});

it('exports what OTEL_RESOURCE_ATTRIBUTES says of the process, and none of its arguments', async () => {
  const text = await metrics();
  expect(text).toMatch(/^target_info.*team="security"/m);
  expect(text).not.toContain(ARGUMENT);
});

it('warns that the port for metrics is taken', async () => {
  const second = serve('ingest');
  try {
    expect(await second.printed(/"warn".*Telemetry is not exported: (.*)/)).toMatch(RegExp(`in use.*${metricsPort}`));
  } finally {
    await second.stop();
  }
});

it('tells how much NATS holds, and when its certificate ends', async () => {
  expect(await webhook(10_000)).toBe(202);
  const text = await metrics();
  expect(Number(valueOf(text, 'stream_size_bytes{stream="deliveries"'))).toBeGreaterThan(10_000);
  expect(Math.round(valueOf(text, 'nats_certificate_remaining_seconds') / 86_400)).toBe(730);
});

it('takes a pause without Postgres, and says that it did', async () => {
  expect((await cli('pause')).stderr).toContain('The request was accepted');
  expect((await cli('doctor')).stdout).toMatch(/^Pause +fail +Writes to forges are paused/m);
});

it('tells of a stream that a failed write has stopped, until NATS is restarted', async () => {
  expect(valueOf(await metrics(), 'log_writable')).toBe('1');
  expect(await webhook(500_000)).toBe(503);
  const text = await metrics();
  const series = [
    'service_up{suture_service="ingest"',
    'log_writable',
    'webhook_answered_total{forge="github",status="503"',
  ];
  expect(series.map((it) => valueOf(text, it))).toEqual(['1', '0', '1']);
  expect((await cli('doctor')).stdout).toMatch(/^Writes +fail .*: ingest\.$[^]*^Writes: .*restart NATS/m);
  // What the liveness probe of a single server asks.
  expect((await fetch(`http://127.0.0.1:${monitorPort}/healthz`)).status).toBe(503);

  await nats.stop();
  await startBus('unlimited');
  await eventually(async () => {
    const now = await metrics();
    expect(series.slice(0, 2).map((it) => valueOf(now, it))).toEqual(['1', '1']);
  });
  expect(await webhook(500_000)).toBe(202);
});

it('answers Prometheus and the doctor in time while Postgres hangs', async () => {
  hanging = [];
  const startMs = Date.now();
  const [text, { stdout }] = await Promise.all([
    metrics().finally(() => expect(Date.now() - startMs).toBeLessThan(8000)),
    cli('doctor'),
  ]);
  for (const socket of hanging) socket.destroy();
  hanging = undefined;
  expect([valueOf(text, 'database_up'), valueOf(text, 'log_writable')]).toEqual(['0', '1']);
  expect(stdout).toMatch(/^Parked messages +fail .*No answer came within/m);
});

it('gives no stale value for what it cannot read', async () => {
  expect(valueOf(await metrics(), 'log_copies_current')).toBe('1');
  await nats.stop();
  const text = await metrics();
  expect([valueOf(text, 'log_writable'), valueOf(text, 'log_copies_current')]).toEqual(['0', 'NaN']);
});
