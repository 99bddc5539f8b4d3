import { execFile } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startChild } from '#servers';
import { eventually } from './eventually.js';
import { freePort } from './free-port.js';
import { condaProgram, unlessMissing } from './programs.js';

const VERSION = '1.34.3';
const ETCD_VERSION = '3.4.16';

export interface Kubernetes extends AsyncDisposable {
  readonly url: string;
  /** A cluster administrator's. */
  readonly token: string;
  /** The PEM that the server's certificate is checked against, and a file that holds it. */
  readonly ca: string;
  readonly caFile: string;
  /** The administrator's too. */
  readonly kubeconfig: string;
  /** What it printed. It fails if the server refuses anything, or warns. */
  kubectl(args: readonly string[], input?: string): Promise<string>;
  /** Makes the namespace's default service account, as a cluster's controllers would. */
  createNamespace(name: string): Promise<void>;
}

export function kubectlProgram(): Promise<string> {
  return condaProgram('kubectl', VERSION, 'kubernetes-client');
}

async function programs(): Promise<Record<'etcd' | 'server' | 'kubectl', string>> {
  return {
    etcd: await condaProgram('etcd', ETCD_VERSION),
    server: await condaProgram('kube-apiserver', VERSION, 'kubernetes-server'),
    kubectl: await kubectlProgram(),
  };
}

/** For `((await hasKubernetes()) ? describe : describe.skip)`. */
export async function hasKubernetes(): Promise<boolean> {
  return (await unlessMissing('Kubernetes', programs)) !== undefined;
}

/** A real API server on loopback, with RBAC and admission. It has no controllers and no nodes, so no pod runs. */
export async function startKubernetes(): Promise<Kubernetes> {
  const program = await programs();
  await using stack = new AsyncDisposableStack();
  const folder = await mkdtemp(join(tmpdir(), 'suture-kubernetes-'));
  stack.defer(() => rm(folder, { recursive: true, force: true }));

  const [store, peers] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const etcd = await startChild(
    'etcd',
    [
      program.etcd,
      `--data-dir=${folder}/etcd`,
      `--listen-client-urls=${store}`,
      `--advertise-client-urls=${store}`,
      `--listen-peer-urls=${peers}`,
      `--initial-advertise-peer-urls=${peers}`,
      `--initial-cluster=default=${peers}`,
      '--unsafe-no-fsync',
    ],
    /ready to serve client requests/,
  );
  stack.defer(() => etcd.stop());

  const token = randomUUID();
  const port = await freePort();
  const url = `https://127.0.0.1:${port}`;
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  await writeFile(join(folder, 'accounts.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  await writeFile(join(folder, 'tokens.csv'), `${token},admin,admin,system:masters\n`);
  const server = await startChild(
    'kube-apiserver',
    [
      program.server,
      `--etcd-servers=${store}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      '--endpoint-reconciler-type=none',
      `--secure-port=${port}`,
      `--cert-dir=${folder}`,
      `--token-auth-file=${folder}/tokens.csv`,
      '--authorization-mode=RBAC',
      `--service-account-issuer=${url}`,
      `--service-account-key-file=${folder}/accounts.key`,
      `--service-account-signing-key-file=${folder}/accounts.key`,
      '--service-cluster-ip-range=10.0.0.0/24',
    ],
    /Serving securely/,
  );
  stack.defer(() => server.stop());

  const caFile = join(folder, 'apiserver.crt');
  const kubeconfig = join(folder, 'kubeconfig');
  await writeFile(
    kubeconfig,
    JSON.stringify({
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster: { server: url, 'certificate-authority': caFile } }],
      users: [{ name: 'admin', user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'admin' } }],
      'current-context': 'test',
    }),
  );
  const kubectl = async (args: readonly string[], input = ''): Promise<string> => {
    const flags = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${folder}/cache`, '--warnings-as-errors'];
    const running = promisify(execFile)(program.kubectl, [...flags, ...args], { maxBuffer: Infinity });
    running.child.stdin?.on('error', () => {}).end(input);
    return (await running).stdout;
  };
  await eventually(() => kubectl(['get', '--raw', '/readyz']));

  const started = stack.move();
  return {
    url,
    token,
    ca: await readFile(caFile, 'utf8'),
    caFile,
    kubeconfig,
    kubectl,
    async createNamespace(name) {
      await kubectl(['create', 'namespace', name]);
      await kubectl(['create', 'serviceaccount', 'default', '--namespace', name]);
    },
    [Symbol.asyncDispose]: () => started.disposeAsync(),
  };
}
