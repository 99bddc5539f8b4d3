import { X509Certificate } from 'node:crypto';
import {
  appendFileSync,
  globSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parse } from 'yaml';
import { SERVICES } from '#domain';
import { readConfig } from '#platform';
import { sandboxRunner } from '#sandbox';
import { eventually, hasKubernetes, startKubernetes, User } from '#testing';
import { fetching, shell } from '../libs/sandbox/src/fixtures/jobs.js';
import { authorization, registry, TOKEN } from '../libs/sandbox/src/fixtures/registry.js';
import { reachIn } from './fixtures/network-policies.js';
import { givenTo, objectsIn, render, templateOf } from './fixtures/pods.js';
import { startSandboxNode, workerAccount } from './fixtures/sandbox-node.js';

const KEY = '-----BEGIN RSA PRIVATE KEY-----\nkey-of-the-app\n-----END RSA PRIVATE KEY-----';
const COLLECTOR = 'OTEL_EXPORTER_OTLP_HEADERS=x-api-key=key-of-the-collector,x-team=a';

let user, dir;
const secrets = (folder = dir) => user.suture({ dir: user.home }, ['secrets', folder]);
const read = (file) => readFileSync(join(dir, file), 'utf8');

beforeAll(async () => {
  user = await User.start();
  dir = join(user.home, 'install');
  expect(await secrets()).toMatchObject({ code: 0 });
  const more = `SUTURE_GITHUB_APP_ID=7\nSUTURE_GITHUB_PRIVATE_KEY="${KEY}"\nSUTURE_MODEL_API_KEY=key-of-the-model\n${COLLECTOR}\n`;
  writeFileSync(join(dir, 'secrets.env'), `\uFEFF${read('secrets.env')}${more}`.replaceAll('\n', '\r\n'));
  expect(await secrets()).toMatchObject({ code: 0 });
});
afterAll(() => user.stop());

describe('suture secrets', () => {
  it('changes nothing the second time, and keeps the folder to its owner', async () => {
    const before = read('kubernetes.yaml');
    await secrets();
    expect(read('kubernetes.yaml')).toBe(before);
    const files = ['.', 'kubernetes.yaml', 'secrets.env', 'tls/ca.key'];
    expect(files.map((file) => statSync(join(dir, file)).mode & 0o077)).toEqual([0, 0, 0, 0]);
  });

  it('shares no secret with another install, issues certificates again under a new CA, and names a mistake', async () => {
    const other = join(user.home, 'other');
    await secrets(other);
    const randomIn = (folder) =>
      ['secrets.env', 'credentials/nats-accounts.conf'].flatMap((file) =>
        readFileSync(join(folder, file), 'utf8').match(/[\da-f]{48}/g),
      );
    expect(new Set([...randomIn(dir), ...randomIn(other)]).size).toBe(2 * (4 + SERVICES.length + 1));

    for (const file of ['tls/ca.key', 'kubernetes.yaml']) rmSync(join(other, file));
    expect(await secrets(other)).toMatchObject({ code: 0 });
    const [ca, nats] = ['ca', 'nats'].map((name) => new X509Certificate(readFileSync(join(other, `tls/${name}.crt`))));
    expect([nats.verify(ca.publicKey), nats.checkHost('nats-2.nats')]).toEqual([true, 'nats-2.nats']);

    appendFileSync(join(other, 'secrets.env'), 'SUTURE_DATABASE_URL=postgres://suture@db/suture\n');
    expect(await secrets(other)).toMatchObject({ code: 2, stderr: expect.stringContaining('?sslmode=verify-full') });
    appendFileSync(join(other, 'secrets.env'), 'SUTURE_GITHUB_KEY=x\n');
    expect(await secrets(other)).toMatchObject({ code: 2, stderr: expect.stringContaining('sets SUTURE_GITHUB_KEY') });
  });
});

it('has Skaffold build the image that the manifests name, and deploy each overlay', () => {
  const { build, manifests, profiles } = parse(readFileSync('skaffold.yaml', 'utf8'));
  expect(build.artifacts).toEqual([{ image: 'suture', docker: { dockerfile: globSync('deploy/Dockerfile')[0] } }]);
  const paths = [manifests, ...profiles.map((profile) => profile.manifests)].flatMap(
    ({ kustomize }) => kustomize.paths,
  );
  expect(new Set(paths)).toEqual(new Set(globSync('k8s/overlays/*')));
});

((await hasKubernetes()) ? describe : describe.skip)('with a real API server', () => {
  let cluster, production;
  const overlays = {};
  const workloads = (objects) => objects.filter(templateOf);
  const podOf = (object, change) => {
    const { metadata, spec } = structuredClone(templateOf(object));
    const claims = (object.spec.volumeClaimTemplates ?? []).map(({ metadata: { name } }) => ({
      name,
      persistentVolumeClaim: { claimName: name },
    }));
    spec.volumes.push(...claims);
    change?.(spec);
    return {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { ...metadata, name: object.metadata.name, namespace: object.metadata.namespace },
      spec,
    };
  };
  const tryToCreate = (items) =>
    cluster.kubectl(
      ['create', '--dry-run=server', '-f', '-'],
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    );

  beforeAll(async () => {
    cluster = await startKubernetes();
    for (const name of ['dev', 'small', 'production']) overlays[name] = await render(name);
    production = objectsIn(`${overlays.production}---\n${read('kubernetes.yaml')}`);
    await cluster.kubectl([
      'apply',
      '--server-side',
      '-f',
      'k8s/base/namespaces.yaml',
      '-f',
      join(dir, 'kubernetes.yaml'),
    ]);
    for (const name of ['suture', 'suture-sandbox'])
      await cluster.kubectl(['create', 'serviceaccount', 'default', '-n', name]);
    await cluster.kubectl(['apply', '--server-side', '-f', 'k8s/base/sandbox.yaml']);
  }, 180_000);
  afterAll(() => cluster?.[Symbol.asyncDispose]());

  it.each(['dev', 'small', 'production'])(
    'admits %s, and each of its pods under the restricted profile',
    async (name) => {
      await cluster.kubectl(
        ['apply', '--server-side', '--dry-run=server', '--validate=strict', '-f', '-'],
        overlays[name],
      );
      const objects = objectsIn(`${overlays[name]}---\n${read('kubernetes.yaml')}`);
      const created = await tryToCreate(workloads(objects).map((object) => podOf(object)));
      expect(created.trim().split('\n')).toHaveLength(
        { dev: SERVICES.length + 4, small: 5, production: SERVICES.length + 3 }[name],
      );
      for (const { spec } of workloads(objects).map(templateOf)) {
        const { env } = givenTo(spec, objects, { 'status.podIP': '10.0.0.1' });
        expect(() => readConfig({ ...env, SUTURE_DATA: '/var/lib/suture' })).not.toThrow();
        expect(spec.volumes.filter(({ emptyDir }) => emptyDir && !emptyDir.sizeLimit)).toEqual([]);
      }
    },
  );

  it.each(['dev', 'small', 'production'])('can start the NATS of %s alone, and deletes no namespace', async (name) => {
    const first = ['apply', '--dry-run=client', '-l', 'suture/first=true', '-o', 'name', '-f', '-'];
    expect((await cluster.kubectl(first, overlays[name])).trim()).toMatch(
      /^configmap\/nats-\w+\nservice\/nats\nstatefulset.apps\/nats$/,
    );
    expect(objectsIn(overlays[name]).map(({ kind }) => kind)).not.toContain('Namespace');
  });

  it.each(['gateway', 'sandbox'])('refuses the pod of %s once it may run as root', async (name) => {
    const object = workloads(production).find(({ metadata }) => metadata.name === name);
    const pod = podOf(object, (spec) => delete spec.securityContext.runAsNonRoot);
    await expect(tryToCreate([pod])).rejects.toThrow('violates PodSecurity "restricted');
  });

  it('gives each pod of production its own credentials, and only the secrets that it needs', () => {
    const holders = (secret) =>
      workloads(production)
        .filter((object) => JSON.stringify(givenTo(templateOf(object).spec, production)).includes(secret))
        .map(({ metadata }) => metadata.name)
        .toSorted();
    const inEnv = (name) => new RegExp(`${name}='(.*)'`).exec(read('secrets.env'))[1];
    for (const name of [...SERVICES, 'setup']) {
      const { natsPassword } = JSON.parse(read(`credentials/${name}.json`));
      expect(holders(natsPassword)).toEqual([name === 'setup' ? 'migrate' : name, 'nats'].toSorted());
    }
    expect(holders(JSON.stringify(KEY).slice(1, -1))).toEqual(['forges']);
    expect(holders('key-of-the-model')).toEqual(['fixer']);
    expect(holders('x-api-key=key-of-the-collector,x-team=a')).toEqual(SERVICES.toSorted());
    expect(holders(inEnv('SUTURE_ADMIN_TOKEN'))).toEqual(['gateway']);
    expect(holders(inEnv('SUTURE_GITHUB_WEBHOOK_SECRET'))).toEqual(['forges', 'ingest']);
    expect(holders(read('tls/ca.key').split('\n')[5])).toEqual([]);
    const readsDatabase = (name) =>
      globSync(`services/${name}/src/**/*.ts`).some((file) =>
        /\.databaseUrl|\bCandidates\b/.test(readFileSync(file, 'utf8')),
      );
    expect(holders(read('postgres-password'))).toEqual([...SERVICES.filter(readsDatabase), 'migrate'].toSorted());
    const withToken = workloads(production).filter(
      (object) => templateOf(object).spec.automountServiceAccountToken !== false,
    );
    expect(withToken.map(({ metadata }) => metadata.name).toSorted()).toEqual(['fixer', 'scanner', 'verifier']);
  });

  it('has a Deployment, a disruption budget and an autoscaler for each service', () => {
    const named = (kind) =>
      production
        .filter((object) => object.kind === kind)
        .map(({ metadata }) => metadata.name)
        .toSorted();
    expect([named('Deployment'), named('HorizontalPodAutoscaler')]).toEqual([SERVICES.toSorted(), SERVICES.toSorted()]);
    expect(named('PodDisruptionBudget')).toEqual([...SERVICES, 'nats'].toSorted());
  });

  it('gives each service probes, requests and TLS, and NATS three replicas', () => {
    for (const object of production.filter(({ kind }) => kind === 'Deployment')) {
      const { spec } = templateOf(object);
      expect(spec.containers[0]).toMatchObject({
        livenessProbe: { httpGet: { path: '/healthz' } },
        readinessProbe: { httpGet: { path: expect.stringMatching(/^\/readyz/) } },
        resources: { requests: { cpu: expect.any(String), memory: expect.any(String) } },
      });
      expect(givenTo(spec, production).env).toMatchObject({
        SUTURE_NATS_URL: expect.stringMatching(/^tls:/),
        SUTURE_NATS_REPLICAS: '3',
      });
    }
    expect(production.find(({ kind }) => kind === 'StatefulSet').spec.replicas).toBe(3);
  });

  it.each(['dev', 'small'])('restarts the single NATS server of %s for a stream that cannot be written', (name) => {
    const nats = objectsIn(overlays[name]).find((it) => it.kind === 'StatefulSet' && it.metadata.name === 'nats');
    const { startupProbe, livenessProbe } = templateOf(nats).spec.containers[0];
    expect([startupProbe.httpGet.path, livenessProbe.httpGet.path]).toEqual(['/healthz', '/healthz']);
  });

  it('has network policies that open only the ways that each pod needs', () => {
    const reach = reachIn(production);
    const names = workloads(production).map(({ metadata }) => metadata.name);
    const reaching = (target, port) => names.filter((name) => reach(name, port).includes(target)).toSorted();
    const workers = ['fixer', 'scanner', 'verifier'];
    expect(reach('sandbox', 7421)).toEqual(workers);
    expect([53, 443, 4222, 7420, 7422].flatMap((port) => reach('sandbox', port))).toEqual([]);
    expect(reach('outside', 7420)).toEqual(['gateway', 'ingest']);
    expect([4222, 7421, 9464].flatMap((port) => reach('outside', port))).toEqual([]);
    expect(reaching('nats', 4222)).toEqual([...SERVICES, 'migrate'].toSorted());
    expect(reaching('forges', 40_000)).toEqual(workers);
    const outbound = [...workers, 'forges', 'gateway', 'notifier', 'recovery', 'settings'];
    expect(reaching('outside', 443)).toEqual(outbound.toSorted());
    expect(reaching('outside', 5432)).toEqual([...outbound, 'backlog', 'cases', 'migrate', 'projector'].toSorted());
  });

  (process.platform === 'linux' ? describe : describe.skip)('a sandboxed job', () => {
    let node, runner, options;
    const nodeProgram = realpathSync(process.execPath);
    /** This machine's programs and this clone's build, where the image has its own. */
    const image = {
      env: { PATH: '/opt/bin:/opt/node/bin:/usr/bin:/bin' },
      workingDir: '/',
      root: ['/usr', '/bin', '/lib', '/lib64', '/etc'].flatMap((path) => ['--ro-bind-try', path, path]),
    };

    beforeAll(async () => {
      const bin = join(user.home, 'bin');
      mkdirSync(bin);
      writeFileSync(join(bin, 'tini'), '#!/bin/sh\nshift\nexec "$@"\n', { mode: 0o755 });
      image.root.push('--ro-bind', bin, '/opt/bin', '--ro-bind', dirname(dirname(nodeProgram)), '/opt/node');
      for (const name of ['dist', 'node_modules', 'package.json'])
        image.root.push('--ro-bind', resolve(name), `/opt/suture/${name}`);
      const accountDir = await workerAccount(cluster, join(user.home, 'account'));
      options = {
        namespace: 'suture-sandbox',
        host: '127.0.0.1',
        port: 0,
        dataDir: join(user.home, 'data'),
        cluster: { url: cluster.url, accountDir },
      };
      runner = sandboxRunner({ toolsDir: '', kubernetes: options });
      node = startSandboxNode(cluster, image);
    });
    beforeEach(() => void (node.run = ({ spec }) => node.start(spec)));
    afterEach(async () => expect(await node.jobs()).toEqual([]));
    afterAll(() => node.stop());

    it('is a Job with no token, which gets its tree and programs and returns what changed', async () => {
      const programs = join(options.dataDir, 'programs/greet@1');
      mkdirSync(programs, { recursive: true });
      writeFileSync(join(programs, 'greet'), '#!/bin/sh\necho hello\n', { mode: 0o755 });
      const files = new Map([
        ['app/edited', '\uFEFFa\r\n'],
        ['app/bytes', { kind: 'file', bytes: Buffer.from([255, 0]) }],
      ]);
      const script =
        'greet; od -An -tx1 bytes; env | grep -c SUTURE; echo b >>edited; mkdir .git; echo x >.git/config; exit 3';
      const ran = await runner.run(shell(script, { files, cwd: 'app', readable: [programs] }));
      expect(ran).toEqual({
        exitCode: 3,
        output: 'hello\n ff 00\n0\n',
        changed: new Map([['app/edited', '\uFEFFa\r\nb\n']]),
      });
      const { spec } = node.pods.at(-1);
      expect(spec).toMatchObject({
        automountServiceAccountToken: false,
        containers: [{ resources: { limits: { memory: String(4352 * 2 ** 20) } } }],
      });
      expect(spec.volumes).toEqual(['data', 'tmp'].map((name) => ({ name, emptyDir: { sizeLimit: '20Gi' } })));
    });

    it('reaches its registries through the worker, which keeps their credentials, and no other', async () => {
      const [allowed, other] = [await registry('https'), await registry()];
      const job = fetching([`${allowed.url}/a`, other.url], [{ url: allowed.url, authorization }]);
      const { output } = await runner.run({ ...job, command: ['/opt/node/bin/node', ...job.command.slice(1)] });
      expect(output).toMatch(new RegExp(`^200 ${allowed.host}/a\n403 The sandbox refused`));
      expect(other.seen).toEqual([]);
      expect(JSON.stringify(node.pods)).not.toContain(TOKEN);
    });

    it('is held to its limits, and ends with its pod when it is called off', async () => {
      await expect(runner.run(shell('sleep 5', { limits: { timeMs: 100 } }))).rejects.toMatchObject({
        limit: 'timeMs',
      });
      const { url, seen } = await registry();
      const [abort, started] = [new AbortController(), Promise.withResolvers()];
      node.run = async ({ spec }) => started.resolve(await node.start(spec));
      const script = `/opt/node/bin/node -e 'fetch("${url}")'; sleep 50`;
      const running = runner.run(shell(script, { hosts: [{ url }], signal: abort.signal }));
      await eventually(() => expect(seen).toHaveLength(1));
      abort.abort(new Error('enough'));
      await expect(running).rejects.toThrow('enough');
      expect(await (await started.promise).exited).toBe(0);
    });

    it('is told that its pod ran out of memory', async () => {
      const { url, seen } = await registry();
      node.run = async (pod) => {
        const started = await node.start(pod.spec);
        await eventually(() => expect(seen).toHaveLength(1));
        await started.stop('SIGKILL');
        await node.report(pod, {
          phase: 'Failed',
          containerStatuses: [{ name: 'job', state: { terminated: { exitCode: 137, reason: 'OOMKilled' } } }],
        });
      };
      const job = shell(`/opt/node/bin/node -e 'fetch("${url}")'; sleep 50`, { hosts: [{ url }] });
      await expect(runner.run(job)).rejects.toMatchObject({ limit: 'memoryBytes' });
    });

    it('is not run where the network policy is not enforced, the image is missing or the account is not allowed', async () => {
      const refused = (message) => ({ name: 'NoSandbox', message: expect.stringContaining(message) });
      node.run = ({ spec }) => node.start(spec, { enforcing: false });
      await expect(runner.run(shell(':'))).rejects.toMatchObject(refused('does not enforce'));
      node.run = (pod) =>
        node.report(pod, { containerStatuses: [{ name: 'job', state: { waiting: { reason: 'ImagePullBackOff' } } }] });
      await expect(runner.run(shell(':'))).rejects.toMatchObject(refused('ImagePullBackOff'));
      const amongSecrets = sandboxRunner({ toolsDir: '', kubernetes: { ...options, namespace: 'suture' } });
      await expect(amongSecrets.run(shell(':'))).rejects.toMatchObject(refused('403'));
    });
  });
});
