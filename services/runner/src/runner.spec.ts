import { execFileSync, spawn } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually } from '#testing';
import { startScriptedServer } from './fixtures/scripted-server.js';
import { addressOf } from './server.js';

const root = mkdtempSync(join(tmpdir(), 'suture-runner-'));
// The container's one file, run where no node_modules is.
const program = join(root, 'suture-runner.mjs');
const AWAY = [502, 'Bad gateway'];

let server, dir, runner;
const started = [];

beforeAll(() => execFileSync(process.execPath, ['scripts/bundle-runner.js', program]));
afterAll(() => rmSync(root, { recursive: true }));
beforeEach(async () => {
  [server, dir] = [await startScriptedServer(), mkdtempSync(join(root, 'host-'))];
});
afterEach(async () => {
  await Promise.all(started.splice(0).map((each) => each.stop('SIGKILL')));
  server.close();
});

function start(args = [], env = { SUTURE_URL: server.url, SUTURE_RUNNER_TOKEN: server.token }) {
  const all = [program, '--data', 'data', '--allow', 'sh,printf', '--allow', 'no-such-program', ...args];
  const child = spawn(process.execPath, all, { cwd: dir, env: { PATH: process.env.PATH, ...env } });
  const exited = once(child, 'close').then(([code]) => code);
  const it = { output: '', exited, stop: (signal = 'SIGTERM') => (child.kill(signal), exited) };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (it.output += data));
  started.push(it);
  return (runner = it);
}

async function kill() {
  await runner.stop('SIGKILL');
  // Spares the wait for its lock to go stale.
  utimesSync(join(dir, 'data/lock'), 0, 0);
}

const shell = (script, terms) => server.sealed(['sh', '-c', script], terms);
const read = (name) => readFileSync(join(dir, name), 'utf8');
const reportOf = (job, nth = 1) =>
  eventually(() => {
    expect(server.heard('report', job)).toHaveLength(nth);
    return server.heard('report', job).at(-1);
  });
const run = (job, nth) => (server.offer(job), reportOf(job, nth));
const pidIn = (name) => eventually(() => /^\d+\n/.exec(read(name))[0].trim());
const expectEnded = (pid) =>
  eventually(() =>
    expect(execFileSync('sh', ['-c', `ps -o stat= -p ${pid} || true`]).toString()).toMatch(/^(Z.*)?\s*$/),
  );
const UNTIL_GO = 'echo $$ > pid; until [ -e go ]; do sleep 0.05; done; echo done';
const go = () => execFileSync('touch', [join(dir, 'go')]);

it('passes the arguments as they are, to no shell, and reports the exit code and output', async () => {
  start();
  const args = ['a b', '$(touch ran)', '; touch ran', '*', ''];
  expect(await run(server.sealed(['printf', '<%s>', ...args]))).toMatchObject({
    outcome: 'finished',
    exitCode: 0,
    output: args.map((each) => `<${each}>`).join(''),
  });
  expect(await run(shell('cat; echo broken >&2; exit 3'))).toMatchObject({ exitCode: 3, output: 'broken\n' });
  expect(await run(shell('kill -9 $$'))).toMatchObject({ exitCode: 137, timedOut: false });
  expect(await run(server.sealed(['no-such-program']))).toMatchObject({
    outcome: 'refused',
    reason: expect.stringContaining('no such program'),
  });
  expect(readdirSync(dir)).toEqual(['data']);
});

it('refuses jobs that are forged, edited, expired, meant for another runner or not allowed', async () => {
  start();
  const touch = (terms) => shell('touch ran', terms);
  const stranger = generateKeyPairSync('ed25519');
  await run(shell('true'));
  // The key of its enrolment is the only one.
  server.approvalKey = stranger.publicKey.export({ type: 'spki', format: 'pem' });
  const refused = [
    [touch({ key: stranger.privateKey }), 'signature'],
    [{ ...touch(), signature: '' }, 'signature'],
    [{ ...shell('true'), argv: touch().argv }, 'signature'],
    [{ ...touch(), timeoutSeconds: 31 }, 'signature'],
    [{ ...touch(), id: touch().id }, 'signature'],
    [{ ...touch({ untilMs: 1 }), untilMs: Date.now() + 60_000 }, 'signature'],
    [touch({ runnerId: 'f'.repeat(20) }), 'signature'],
    [touch({ untilMs: Date.now() - 1 }), 'expired'],
    [server.sealed(['touch', 'ran']), '--allow touch'],
    [server.sealed(['/bin/sh', '-c', 'touch ran']), '--allow /bin/sh'],
  ];
  for (const [job, why] of refused) {
    expect(await run(job)).toMatchObject({ outcome: 'refused', reason: expect.stringContaining(why) });
    expect(server.heard('start', job)).toEqual([]);
  }
  expect(readdirSync(dir)).toEqual(['data']);
});

it('has a job on disk before it starts, and refuses its replay, also after a restart', async () => {
  start();
  const job = shell('ls data/taken >> ran');
  server.offer(job);
  expect(await run(job)).toMatchObject({ exitCode: 0 });
  expect(await runner.stop()).toBe(0);
  start([], {});
  expect(await run(job, 2)).toMatchObject({
    outcome: 'refused',
    reason: expect.stringContaining('taken this job before'),
  });
  expect(read('ran')).toBe(`${job.id}\n`);
  expect(statSync(join(dir, 'data/identity.json')).mode & 0o077).toBe(0);
});

it('does not start a job whose approval is withdrawn, or lapses while the server is away', async () => {
  start();
  server.intercept = ({ name }) => (name === 'start' ? [409, { code: 'NOT_APPROVED', message: 'Void.' }] : undefined);
  expect(await run(shell('touch ran'))).toMatchObject({ outcome: 'refused', reason: 'Void.' });
  server.intercept = ({ name }) => (name === 'start' ? AWAY : undefined);
  expect((await run(shell('touch ran', { untilMs: Date.now() + 700 }))).reason).toContain('expired');
  expect(existsSync(join(dir, 'ran'))).toBe(false);
});

it('takes its command with it when it is killed, then reports it as interrupted and does not run it again', async () => {
  start();
  const job = shell('echo once >> ran; sleep 0.2; sleep 60 & echo $! > pid; wait');
  server.offer(job);
  const pid = await pidIn('pid');
  await kill();
  await expectEnded(pid);
  start();
  expect(await reportOf(job)).toMatchObject({ outcome: 'interrupted', claimId: server.heard('start', job)[0].claimId });
  await eventually(() => expect(server.calls.at(-1).holding).toEqual([]));
  expect([(await run(job, 2)).outcome, read('ran')]).toEqual(['refused', 'once\n']);
  expect(server.calls.filter(({ name }) => name === 'enrol')).toHaveLength(1);
});

it('ends all that a command started at its timeout, even what ignores SIGTERM or has left the group', async () => {
  start();
  const leaving = process.platform === 'linux' ? 'setsid' : '';
  const script = `echo begun; (trap '' TERM; sleep 60) & echo $! > deaf; ${leaving} sleep 60 & echo $! > left; wait`;
  expect(await run(shell(script, { timeoutSeconds: 1 }))).toMatchObject({
    timedOut: true,
    exitCode: 143,
    output: 'begun\n',
  });
  for (const name of ['deaf', 'left']) await expectEnded(await pidIn(name));
});

it('keeps a result through the server being away, and through its own death', async () => {
  start();
  const job = shell(UNTIL_GO);
  server.offer(job);
  await pidIn('pid');
  server.intercept = () => AWAY;
  go();
  await eventually(() => expect(read(`data/outbox/${job.id}`)).toContain('finished'));
  await kill();
  start();
  await eventually(() => expect(runner.output).toContain('status 502'));
  server.intercept = () => undefined;
  expect(await reportOf(job)).toMatchObject({ exitCode: 0, output: 'done\n' });
  await eventually(() => expect(readdirSync(join(dir, 'data/outbox'))).toEqual([]));
});

it("masks its environment's secrets, and keeps its own from the command", async () => {
  const secrets = { AWS_SECRET_ACCESS_KEY: 'wJalrXUtnFEMI', DSN: 'plain-words', REGION: 'eu-west-1' };
  start(['--mask', 'DSN'], { ...secrets, SUTURE_URL: server.url, SUTURE_RUNNER_TOKEN: server.token });
  const { output } = await run(
    shell('echo $AWS_SECRET_ACCESS_KEY $DSN $REGION "<$SUTURE_RUNNER_TOKEN>"; cat data/identity.json'),
  );
  expect(output).toContain('[removed] [removed] eu-west-1 <>\n');
  expect(output).toContain('"credential":"[removed]"');
});

it('runs no more at once than it is told, lets a command end at the first signal, and ends it at the second', async () => {
  start(['--concurrency', '1']);
  const [first, second] = [shell(UNTIL_GO), shell('echo $$ > second; sleep 60')];
  server.offer(first);
  await pidIn('pid');
  server.offer(second);
  await eventually(() => expect(server.calls.at(-1)).toMatchObject({ full: true, holding: [first.id] }));
  const stopped = runner.stop();
  await eventually(() => expect(runner.output).toContain('Stopping once'));
  go();
  expect([await stopped, (await reportOf(first)).output, server.heard('start', second)]).toEqual([0, 'done\n', []]);

  start();
  const pid = await pidIn('second');
  void runner.stop();
  await eventually(() => expect(runner.output).toContain('Stopping once'));
  expect([await runner.stop(), (await reportOf(second)).outcome]).toEqual([0, 'interrupted']);
  await expectEnded(pid);
});

it('repeats an enrolment with the same credential, shares no folder, and exits when it is revoked', async () => {
  const hashes = [];
  server.intercept = ({ name, credentialHash }) =>
    name === 'enrol' && hashes.push(credentialHash) === 1 ? AWAY : undefined;
  expect(await start().exited).toBe(2);
  const first = start();
  await run(shell('true'));
  expect(hashes).toEqual([hashes[0], hashes[0]]);
  expect([await start().exited, runner.output]).toEqual([2, expect.stringContaining('Another runner is using')]);
  server.intercept = () => [401, { code: 'RUNNER_UNKNOWN', message: 'Revoked.' }];
  expect([await first.exited, first.output]).toEqual([1, expect.stringContaining('RUNNER_UNKNOWN: Revoked.')]);
});

it('says what is wrong with how it was started', async () => {
  await start([], { SUTURE_URL: server.url }).exited;
  expect(runner.output).toContain('Give --token');
  await start(['--token', 'owner-token']).exited;
  expect([runner.output, server.calls]).toEqual([expect.stringContaining("not a runner's token"), []]);
  expect(() => addressOf('http://suture.example', {})).toThrow('not encrypted');
  expect(() => addressOf('suture.example', {})).toThrow('must start with');
  expect(addressOf('http://suture.example/ops/', { allowHttp: true })).toBe('http://suture.example/ops');
});
