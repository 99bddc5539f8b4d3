import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { natsAccounts, readCredentials } from '#log';
import { TOOLS_DIR } from '#platform';
import { natsProgram, startNats } from '#servers';
import { User } from '#testing';

const STORED = resolve('e2e/fixtures/stored/1');
const BACKUP = join(STORED, 'suture.backup');

let user, deployment;
const suture = (args, env) => user.suture({ dir: user.home }, args, env);
const refusal = (text) => ({ code: 2, stdout: '', stderr: expect.stringContaining(text) });

function copyOf(folder, within = '') {
  const { dir } = user.folder();
  cpSync(folder, join(dir, within), { recursive: true });
  return dir;
}
const dataFolder = () => copyOf(join(STORED, 'credentials'), 'credentials');

beforeAll(async () => {
  user = await User.start();
  deployment = dataFolder();
  expect(await suture(['secrets', deployment])).toMatchObject({ code: 0 });
});
afterAll(() => user.stop());

it("restores with the nats-server of the command's own install", async () => {
  const root = join(user.home, 'installs/suture');
  for (const path of ['bin', 'package.json', 'dist/cli', 'dist/libs'])
    cpSync(path, join(root, path), { recursive: true });
  symlinkSync(resolve('node_modules'), join(root, 'node_modules'));
  const [tools, onPath] = [join(root, '.suture/tools/bin'), user.folder().dir];
  mkdirSync(tools, { recursive: true });
  symlinkSync(process.execPath, join(tools, 'node'));
  writeFileSync(join(tools, 'nats-server'), '#!/bin/sh\necho its own server >&2\n', { mode: 0o755 });
  // So that a wrong folder starts no build.
  writeFileSync(join(onPath, 'nats-server'), '#!/bin/sh\necho v99.0.0\n', { mode: 0o755 });
  const args = ['restore', BACKUP, '--data', dataFolder()];
  const ran = await user.run(join(root, 'bin/suture'), args, user.home, { PATH: `${onPath}:${process.env.PATH}` });
  expect(ran).toMatchObject(refusal('its own server'));
});

describe('without SUTURE_NATS_URL', () => {
  it("starts no server for a deployment's secrets", async () => {
    const elsewhere = { SUTURE_DATA: user.folder().dir, SUTURE_CREDENTIALS: join(deployment, 'credentials') };
    const expected = refusal(`${deployment} holds the secrets of a deployment`);
    expect(await suture(['restore', BACKUP, '--data', deployment])).toMatchObject(expected);
    expect(await suture(['keys', 'apply'], elsewhere)).toMatchObject(expected);
    expect(existsSync(join(deployment, 'nats'))).toBe(false);
  });

  it('backs up no empty folder, and says how to resume the folder that it restored', async () => {
    const data = dataFolder();
    expect(await suture(['backup', 'none', '--data', data])).toMatchObject(refusal(`${data} holds no install`));
    const { stdout } = await suture(['restore', BACKUP, '--data', data]);
    expect(stdout).toContain(`into the embedded NATS in ${data}/nats.`);
    expect(stdout).toContain(`SUTURE_DATA=${data} suture resume`);
  });
});

it("names a deployment's server without its password, what it cannot do, and what a backup lacks", async () => {
  const credentials = join(deployment, 'credentials');
  const [program, accounts] = [await natsProgram(TOOLS_DIR, () => {}), await natsAccounts(credentials, [])];
  await using cleanUp = new AsyncDisposableStack();
  const nats = cleanUp.adopt(await startNats({ program, accounts, dir: user.folder().dir }), (it) => it.stop());
  const { natsPassword } = await readCredentials(credentials, 'setup');
  const env = { SUTURE_DATA: deployment, SUTURE_NATS_URL: nats.url };
  const withPassword = { ...env, SUTURE_NATS_URL: nats.url.replace('//', `//setup:${natsPassword}@`) };
  const server = `NATS at ${new URL(nats.url).host}.`;

  const empty = await suture(['keys', 'apply'], withPassword);
  expect([empty, empty]).toMatchObject([refusal('holds no install'), refusal(server)]);
  expect(await suture(['restore', BACKUP], { ...env, SUTURE_NATS_REPLICAS: '3' })).toMatchObject(
    refusal('SUTURE_NATS_REPLICAS is 3, but this NATS server is not in a cluster'),
  );
  expect((await suture(['restore', BACKUP], env)).stdout).toContain(`into ${server}`);
  const { stdout } = await suture(['backup', 'again'], withPassword);
  for (const text of [server, credentials, `${deployment}/secrets.env`, `${deployment}/tls`])
    expect(stdout).toContain(text);
  expect(stdout + empty.stderr).not.toContain(natsPassword);
});

describe('suture secrets', () => {
  const remove = (path) => rmSync(path, { recursive: true });
  it.each([
    ['credentials', 'is missing', remove],
    ['credentials/runs.json', 'is missing', remove],
    ['secrets.env', 'is missing', remove],
    ['tls/ca.key', 'is missing', remove],
    ['tls/ca.crt', 'is missing', remove],
    ['secrets.env', 'gives KEY only the first line', (file) => appendFileSync(file, 'KEY=-----BEGIN KEY-----\nabc\n')],
    ['database-ca.crt', 'must hold whole certificates', (file) => writeFileSync(file, 'junk')],
  ])('changes nothing when %s %s', async (name, fault, spoil) => {
    const dir = copyOf(deployment);
    spoil(join(dir, name));
    const state = () => [readdirSync(dir), readFileSync(join(dir, 'kubernetes.yaml'), 'utf8')];
    const before = state();
    expect(await suture(['secrets', dir])).toMatchObject(refusal(`${join(dir, name)} ${fault}`));
    expect(state()).toEqual(before);
  });

  it("takes a database's CA, and the stored App whatever the shell sets", async () => {
    const dir = copyOf(deployment);
    const ca = `# Ours\n${readFileSync(join(dir, 'tls/ca.crt'), 'utf8').repeat(2)}`;
    writeFileSync(join(dir, 'database-ca.crt'), ca);
    const key = '-----BEGIN PRIVATE KEY-----\\nabc\\n-----END PRIVATE KEY-----';
    writeFileSync(
      join(dir, 'github-app.env'),
      `SUTURE_GITHUB_APP_ID="7"\nSUTURE_GITHUB_PRIVATE_KEY="${key}"\nSUTURE_PUBLIC_URL="https://suture.example"\n`,
    );
    expect(await suture(['secrets', dir], { SUTURE_GITHUB_APP_ID: '8' })).toMatchObject({ code: 0 });
    const manifest = readFileSync(join(dir, 'kubernetes.yaml'), 'utf8');
    for (const text of [btoa(ca), `SUTURE_GITHUB_APP_ID: ${btoa('7')}`]) expect(manifest).toContain(text);
  });
});
