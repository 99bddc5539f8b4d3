import { copyFileSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { type Service, SERVICES } from '#domain';
import { Bus, type BusAddress } from '#log';
import { TOOLS_DIR } from '#platform';
import { prepareSandbox } from '#sandbox';
import { natsProgram } from '#servers';
import { eventually, freePort, type GithubSimulator, type Postgres, startPostgres, type User } from '#testing';
import { SECRET_VARIABLES } from '../cli/src/deploy/variables.js';
import { type Disk, makeDisk } from './disk.js';
import { print } from './print.js';
import { Replica } from './replica.js';

export const LEASE_MS = 4000;
export const TOKEN = 'owner-token';
export const SUTURE = [process.execPath, resolve('dist/cli/bundle/launch.js')];

export interface Install {
  readonly nats: readonly Replica[];
  /** Two of each group of services. */
  readonly processes: readonly (Replica & { readonly services: readonly Service[]; readonly url: string })[];
  readonly postgres: Postgres;
  readonly databaseUrl: string;
  /** With everyone's credentials. */
  readonly address: BusAddress;
  /** That of every NATS node and every service. */
  readonly disk: Disk;
}

export interface Setting {
  readonly dir: string;
  readonly groups: Readonly<Record<string, readonly Service[]>>;
  readonly diskMib: number;
  readonly user: User;
  readonly github: GithubSimulator;
}

/** As production is: the NATS configuration of k8s/, TLS, and in each process only its own credentials and secrets. */
export async function startInstall(setting: Setting, cleanUp: AsyncDisposableStack): Promise<Install> {
  const { dir, user, github, groups } = setting;
  const secretsDir = join(dir, 'secrets');
  const [credentialsDir, caFile] = [join(secretsDir, 'credentials'), join(secretsDir, 'tls/ca.crt')];
  const suture = async (args: string[], env = {}): Promise<void> => {
    const { code, stderr } = await user.suture({ dir }, args, env);
    if (code !== 0) throw new Error(stderr);
  };
  const [obstacle] = await Promise.all([prepareSandbox(TOOLS_DIR, print), suture(['secrets', secretsDir])]);
  if (obstacle) throw new Error(obstacle);
  const disk = cleanUp.use(await makeDisk(join(dir, 'disk'), setting.diskMib));
  const { nats, natsUrl } = await startCluster(dir, disk, cleanUp);
  const postgres = cleanUp.use(
    await startPostgres(secretsDir, readFileSync(join(secretsDir, 'postgres-password'), 'utf8')),
  );
  await Promise.all(nats.map((node) => node.ready()));

  const databaseUrl = postgres.url(caFile);
  const secrets: Record<string, string> = {
    ...github.env,
    SUTURE_ADMIN_TOKEN: TOKEN,
    SUTURE_DATABASE_URL: databaseUrl,
  };
  const shared = {
    ...user.env,
    SUTURE_NATS_URL: natsUrl,
    SUTURE_NATS_CA: caFile,
    SUTURE_LEASE_MS: String(LEASE_MS),
    // A poll would find what a lost delivery told of, and so hide the loss.
    SUTURE_POLL_SECONDS: '0',
  };
  const address = { natsUrl, credentialsDir, caFile };
  // An install that grows to three copies, and is then set up by someone who does not say how many.
  for (const copies of [{}, { SUTURE_NATS_REPLICAS: '3' }, {}]) {
    const env = { ...shared, ...secrets, ...copies, SUTURE_CREDENTIALS: credentialsDir };
    await eventually(() => suture(['migrate'], env));
  }
  await requireThreeCopies(address);

  const processes = [];
  for (const [group, services] of Object.entries(groups)) {
    const own = join(dir, 'credentials', group);
    mkdirSync(own, { recursive: true });
    for (const file of [...services, 'public-keys'])
      copyFileSync(join(credentialsDir, `${file}.json`), join(own, `${file}.json`));
    const given = Object.entries(secrets).filter(([key]) => SECRET_VARIABLES[key]?.some((it) => services.includes(it)));
    for (const name of [`${group}-1`, `${group}-2`]) {
      const [port, data] = [await freePort(), join(dir, 'disk', name)];
      const url = `http://127.0.0.1:${port}`;
      const replica = new Replica({
        name,
        argv: disk.within(data, [...SUTURE, 'serve', ...services, '--port', String(port), '--data', data]),
        env: { ...shared, ...Object.fromEntries(given), SUTURE_CREDENTIALS: own },
        logFile: join(dir, `${name}.log`),
        probe: `${url}/readyz`,
      });
      processes.push(Object.assign(cleanUp.use(replica), { services, url }));
    }
  }
  await Promise.all(processes.map((replica) => replica.ready()));
  return { nats, processes, postgres, databaseUrl, disk, address };
}

async function requireThreeCopies(address: BusAddress): Promise<void> {
  const bus = await Bus.connect('setup', address);
  const streams = await Array.fromAsync(bus.manager.streams.list()).finally(() => bus.close());
  const short = streams.find(({ config }) => config.num_replicas !== 3);
  if (short) throw new Error(`${short.config.name} has ${short.config.num_replicas} copies.`);
}

async function startCluster(
  dir: string,
  disk: Disk,
  cleanUp: AsyncDisposableStack,
): Promise<{ nats: Replica[]; natsUrl: string }> {
  const program = await natsProgram(TOOLS_DIR, print);
  const address = async (): Promise<string> => `127.0.0.1:${await freePort()}`;
  const nodes = [];
  for (const name of ['nats-0', 'nats-1', 'nats-2'])
    nodes.push({ name, client: await address(), cluster: await address(), monitor: await address() });
  const routes = JSON.stringify(nodes.map(({ cluster }) => `tls://${cluster}`));
  const nats = nodes.map(({ name, client, cluster, monitor }) => {
    // The folders of its pod.
    const home = join(dir, name);
    for (const folder of ['config', 'secrets']) mkdirSync(join(home, folder), { recursive: true });
    for (const file of ['nats.conf', 'cluster.conf']) copyFileSync(join('k8s/base', file), join(home, 'config', file));
    for (const file of ['ca.crt', 'nats.crt', 'nats.key'])
      copyFileSync(join(dir, 'secrets/tls', file), join(home, 'secrets', file));
    copyFileSync(join(dir, 'secrets/credentials/nats-accounts.conf'), join(home, 'secrets/accounts.conf'));
    symlinkSync(join(dir, 'disk', name), join(home, 'data'));
    const quoted = { NATS_LISTEN: `"${client}"`, NATS_CLUSTER_LISTEN: `"${cluster}"`, NATS_MONITOR: `"${monitor}"` };
    return cleanUp.use(
      new Replica({
        name,
        argv: disk.within(join(dir, 'disk', name), ['env', `--chdir=${home}`, program, '--config', 'config/nats.conf']),
        env: { PATH: process.env['PATH'], NATS_NAME: name, NATS_ROUTES: routes, ...quoted },
        logFile: join(dir, `${name}.log`),
        probe: `http://${monitor}${natsProbe('startupProbe')}`,
        livenessProbe: `http://${monitor}${natsProbe('livenessProbe')}`,
      }),
    );
  });
  return { nats, natsUrl: nodes.map(({ client }) => `tls://${client}`).join() };
}

function natsProbe(kind: 'startupProbe' | 'livenessProbe'): string {
  const set = parseAllDocuments(readFileSync('k8s/base/nats.yaml', 'utf8')).find(
    (it) => it.get('kind') === 'StatefulSet',
  );
  return String(set?.getIn(['spec', 'template', 'spec', 'containers', 0, kind, 'httpGet', 'path']));
}

const FRONT: readonly Service[] = ['ingest', 'forges', 'gateway', 'projector'];

export const EACH_ALONE = Object.fromEntries(SERVICES.map((service) => [service, [service]]));

export const IN_TWO: Setting['groups'] = { front: FRONT, rest: SERVICES.filter((service) => !FRONT.includes(service)) };
