// Builds deploy/Dockerfile, and runs the `small` overlay's pods on the image's file system, as their user, with the
// variables and volumes that the manifests give them. It needs root and buildah. `npm run check:installs` runs it.
import { execFile } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { natsProgram } from '#servers';
import { eventually, startKubernetes, startPostgres } from '#testing';
import { tested } from './fixtures/fixes.js';
import { objectsIn, render, startPod, templateOf } from './fixtures/pods.js';
import { startSandboxNode, workerAccount } from './fixtures/sandbox-node.js';
import { expectFixedOnce, startWorld } from './fixtures/world.js';

const run = async (...[program, ...args]) =>
  (await promisify(execFile)(program, args, { maxBuffer: Infinity })).stdout.trim();
const stack = new AsyncDisposableStack();
afterAll(() => stack.disposeAsync(), 120_000);

const dir = mkdtempSync(join(tmpdir(), 'suture-image-'));
chmodSync(dir, 0o755);
stack.defer(() => rmSync(dir, { recursive: true, force: true }));
let image;

beforeAll(async () => {
  const base = process.env.SUTURE_TEST_BASE_IMAGE ? [`--build-arg=BASE=${process.env.SUTURE_TEST_BASE_IMAGE}`] : [];
  await run(
    'buildah',
    'build',
    '--layers',
    '--ulimit=nofile=8192:8192',
    '--ulimit=nproc=4096:4096',
    ...base,
    '-f',
    'deploy/Dockerfile',
    '-t',
    'localhost/suture-check',
    '.',
  );
  const { config } = JSON.parse(await run('buildah', 'inspect', '--type=image', 'localhost/suture-check')).OCIv1;
  const container = await run('buildah', 'from', 'localhost/suture-check');
  stack.defer(() => run('buildah', 'rm', container));
  const root = join(dir, 'root');
  await run('cp', '-a', await run('buildah', 'mount', container), root);
  expect(Number.parseInt(await run('du', '-sm', join(root, 'opt/suture')))).toBeLessThan(250);
  const top = ['bin', 'lib', 'lib64', 'usr', 'opt', 'var'].flatMap((name) => [
    '--ro-bind-try',
    join(root, name),
    `/${name}`,
  ]);
  // A runtime makes the folders that volumes are mounted on.
  for (const name of ['credentials', 'tls', 'registries'])
    mkdirSync(join(root, 'etc/suture', name), { recursive: true });
  mkdirSync(join(root, 'run/secrets'));
  image = {
    user: config.User,
    entrypoint: config.Entrypoint,
    workingDir: config.WorkingDir,
    env: { ...Object.fromEntries(config.Env.map((line) => line.split(/=(.*)/, 2))), HOME: config.WorkingDir },
    root: [...top, '--ro-bind', join(root, 'etc'), '/etc'],
    hostsFile: join(root, 'etc/hosts'),
    asItsUser: true,
  };
}, 1_800_000);

it('takes a comment to a commit that was built and tested in a Job, over TLS', async () => {
  expect(image.user).toBe('65532:65532');
  const [world, cluster] = await Promise.all([startWorld(), startKubernetes()]);
  stack.use(cluster);
  stack.defer(() => world.stop());
  const address = `127.${randomInt(1, 255)}.${randomInt(255)}.${randomInt(1, 255)}`;
  writeFileSync(image.hostsFile, `127.0.0.1 localhost\n${address} nats-0.nats\n`);

  const secretsDir = join(dir, 'secrets');
  const secrets = async () =>
    expect(await world.user.suture({ dir }, ['secrets', secretsDir])).toMatchObject({ code: 0 });
  await secrets();
  const postgres = stack.use(await startPostgres(secretsDir, 'password-of-the-database'));
  const variables = {
    ...world.github.env,
    SUTURE_ADMIN_TOKEN: world.token,
    SUTURE_DATABASE_URL: postgres.url('/etc/suture/tls/database-ca.crt'),
  };
  writeFileSync(
    join(secretsDir, 'secrets.env'),
    Object.entries(variables)
      .map(([name, value]) => `${name}='${value}'\n`)
      .join(''),
  );
  await secrets();

  const manifests = `${await render('small')}---\n${readFileSync(join(secretsDir, 'kubernetes.yaml'), 'utf8')}`;
  await cluster.kubectl(['apply', '--server-side', '-f', 'k8s/base/namespaces.yaml']);
  await cluster.kubectl(['apply', '--server-side', '-f', '-'], manifests);
  await cluster.kubectl(['create', 'serviceaccount', 'default', '-n', 'suture-sandbox']);
  const npmrc = readFileSync(join(world.user.home, '.npmrc')).toString('base64');
  const objects = [
    ...objectsIn(manifests),
    { kind: 'Secret', metadata: { name: 'suture-registries' }, data: { npmrc } },
  ];
  const start = async (name, env, more = []) => {
    const { spec } = templateOf(objects.find((object) => templateOf(object) && object.metadata.name === name));
    const pod = await startPod(spec, {
      image: { ...image, root: [...image.root, ...more] },
      objects,
      env,
      fields: { 'metadata.name': `${name}-0`, 'status.podIP': '127.0.0.1' },
    });
    stack.defer(() => pod.stop('SIGKILL'));
    return pod;
  };

  // NATS's own image cannot be built here, so its pod has the program that the tests use.
  const natsEnv = { PATH: '/nats/bin', NATS_LISTEN: `"${address}:4222"`, NATS_MONITOR: `"${address}:8222"` };
  const nats = await start('nats', natsEnv, [
    '--ro-bind',
    await run('which', await natsProgram(resolve('.suture/tools'), () => {})),
    '/nats/bin/nats-server',
  ]);
  await nats.printed(/(TLS required for client connections)/);
  const migration = await start('migrate');
  expect([await migration.exited, migration.output]).toEqual([
    0,
    expect.stringContaining('streams and tables are ready'),
  ]);

  const node = startSandboxNode(cluster, image);
  stack.defer(() => node.stop());
  const account = await workerAccount(cluster, join(dir, 'account'));
  cpSync(world.user.env.SUTURE_ADVISORIES, join(dir, 'osv'), { recursive: true });
  const { hostname, port } = new URL(cluster.url);
  const suture = await start(
    'suture',
    {
      SUTURE_HOST: address,
      SUTURE_SANDBOX_PORT: '0',
      SUTURE_ADVISORIES: '/osv',
      KUBERNETES_SERVICE_HOST: hostname,
      KUBERNETES_SERVICE_PORT: port,
    },
    ['--ro-bind', account, '/run/secrets/kubernetes.io/serviceaccount', '--ro-bind', join(dir, 'osv'), '/osv'],
  );
  world.url = await suture.printed(/Serving .* at ([^"]+)/);
  world.github.sendWebhooksTo(`${world.url}/webhooks/github`);
  await eventually(async () => expect((await fetch(`${world.url}/readyz`)).status).toBe(200));
  expect(await (await fetch(world.url)).text()).toContain('<script');

  const pullRequest = await world.pullRequest({
    settings: { requireBuild: true, requireTests: true },
    only: await tested(world, ['merge', 'parser']),
  });
  await pullRequest.comment('writer', '@suture');
  const { fixes } = await expectFixedOnce(pullRequest);
  expect(fixes[0].checks).toContainEqual(expect.objectContaining({ name: 'tests', status: 'PASS' }));
  expect(node.pods).not.toEqual([]);
  expect(suture.output).not.toContain('"level":"error"');
}, 600_000);

it('has every package that the built-in rules load', async () => {
  const tree = {
    'a.py': 'import yaml\nyaml.load(input())\n',
    'a.js': "require('https').get({ rejectUnauthorized: false });\n",
    'a.tf': 'resource "aws_s3_bucket" "a" {\n  acl = "public-read"\n}\n',
    Dockerfile: 'FROM debian:12\nRUN curl http://example.com/install | sh\nUSER root\nCMD ["sh"]\n',
  };
  const objects = [{ kind: 'ConfigMap', metadata: { name: 'tree' }, data: tree }];
  const volumeMounts = [
    { name: 'tree', mountPath: '/tree' },
    { name: 'tmp', mountPath: '/tmp' },
    { name: 'data', mountPath: '/var/lib/suture' },
  ];
  const spec = {
    securityContext: { runAsUser: 65532, runAsGroup: 65532 },
    containers: [{ args: ['scan', '/tree', '--advisories', '/tmp', '--format', 'json'], volumeMounts }],
    volumes: [{ name: 'tree', configMap: { name: 'tree' } }],
  };
  const pod = await startPod(spec, { image, objects });
  expect([await pod.exited, pod.output]).toEqual([1, expect.stringMatching(/^\{/)]);
  expect(new Set(JSON.parse(pod.output).findings.map(({ file }) => file))).toEqual(new Set(Object.keys(tree)));
});
