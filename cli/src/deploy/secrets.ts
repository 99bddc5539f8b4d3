import { randomBytes } from 'node:crypto';
import { existsSync, globSync, readFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { SERVICES } from '#domain';
import { ensureCredentials } from '#log';
import { readConfig } from '#platform';
import { SECRETS_FILE, storedVariables } from '../stack/services.js';
import { writeNatsAccounts } from '../stack/setup.js';
import { ensureAuthority, ensureServer } from './certificates.js';
import { SECRET_VARIABLES } from './variables.js';

const NAMESPACE = 'suture';
/** For a port that is forwarded, as for a backup. */
const LOOPBACK = ['localhost', '127.0.0.1'];
const NATS_HOSTS = [
  'nats',
  `nats.${NAMESPACE}`,
  `nats.${NAMESPACE}.svc`,
  ...[0, 1, 2, 3, 4].map((n) => `nats-${n}.nats`),
];

const random = (): string => randomBytes(24).toString('hex');
const read = (file: string): string => readFileSync(file, 'utf8');

/** Makes what the folder lacks, and writes it all out as Kubernetes Secrets. No password or key in use is replaced. */
export async function secrets(given: string): Promise<void> {
  const dir = resolve(given);
  const [credentials, tls] = [join(dir, 'credentials'), join(dir, 'tls')];
  await mkdir(tls, { recursive: true, mode: 0o700 });
  await keep(join(dir, '.gitignore'), '*\n');
  await ensureCredentials(credentials);
  const accounts = read(await writeNatsAccounts(credentials));
  const password = (await keep(join(dir, 'postgres-password'), random())).trim();
  await keep(join(dir, SECRETS_FILE), firstVariables(password));
  const variables = checked(storedVariables(dir), dir);

  const authority = await ensureAuthority(tls);
  const nats = await ensureServer(tls, 'nats', authority, { hosts: [...NATS_HOSTS, ...LOOPBACK], asClient: true });
  const postgres = await ensureServer(tls, 'postgres', authority, { hosts: ['postgres', ...LOOPBACK] });
  const theirs = join(dir, 'database-ca.crt');
  const databaseCa = existsSync(theirs) ? read(theirs) : authority.certificate;
  await writeFile(join(tls, 'database-ca.crt'), databaseCa);

  const filesIn = (pattern: string): Record<string, string> =>
    Object.fromEntries(
      globSync(pattern, { cwd: credentials }).map((file) => [basename(file), read(join(credentials, file))]),
    );
  const all: Record<string, Record<string, string>> = {
    ...Object.fromEntries([...SERVICES, 'setup'].map((user) => [user, filesIn(`${user}.json`)])),
    'public-keys': filesIn('public-keys.json'),
    subscribers: filesIn('subscribers/*.json'),
    variables,
    trust: { 'ca.crt': authority.certificate, 'database-ca.crt': databaseCa },
    nats: {
      'accounts.conf': accounts,
      'ca.crt': authority.certificate,
      'nats.crt': nats.certificate,
      'nats.key': nats.key,
    },
    postgres: { password, 'postgres.crt': postgres.certificate, 'postgres.key': postgres.key },
  };
  const file = join(dir, 'kubernetes.yaml');
  await writeFile(file, Object.entries(all).map(secretOf).join('---\n'), { mode: 0o600 });
  process.stdout.write(
    `The install's secrets are in ${dir}. Keep a copy: without it the log cannot be read.\n` +
      `Add your forge's, model's and database's to ${join(dir, SECRETS_FILE)}, and run this again.\n` +
      `For Kubernetes: kubectl apply --server-side -f ${file}\n`,
  );
}

/** Returns what the file holds. */
async function keep(file: string, first: string): Promise<string> {
  if (!existsSync(file)) await writeFile(file, first, { mode: 0o600, flush: true });
  return read(file);
}

function firstVariables(password: string): string {
  const made: Record<string, string> = {
    SUTURE_ADMIN_TOKEN: random(),
    SUTURE_DATABASE_URL: `postgres://suture:${password}@postgres/suture?sslmode=verify-full&sslrootcert=/etc/suture/tls/database-ca.crt`,
    SUTURE_GITHUB_WEBHOOK_SECRET: random(),
    SUTURE_GITEA_WEBHOOK_SECRET: random(),
  };
  const lines = Object.keys(SECRET_VARIABLES).map((name) => (made[name] ? `${name}='${made[name]}'` : `# ${name}=`));
  return ['# A value in quotes may span lines, as a key does.', ...lines, ''].join('\n');
}

function checked(variables: Record<string, string>, dir: string): Record<string, string> {
  const file = join(dir, SECRETS_FILE);
  const stray = Object.keys(variables).find((name) => !Object.hasOwn(SECRET_VARIABLES, name));
  if (stray) {
    throw new Error(
      `${file} sets ${stray}, which is not one of its variables. Set that in the ConfigMap or the Compose file.`,
    );
  }
  const { SUTURE_DATABASE_URL: url = '' } = readConfig({ ...variables, SUTURE_DATA: dir });
  if (!URL.parse(url)?.searchParams.has('sslmode')) {
    throw new Error(`SUTURE_DATABASE_URL in ${file} must say how to use TLS. End it with ?sslmode=verify-full.`);
  }
  return variables;
}

function secretOf([name, files]: [string, Record<string, string>]): string {
  const data = Object.fromEntries(
    Object.entries(files).map(([key, text]) => [key, Buffer.from(text).toString('base64')]),
  );
  const metadata = { name: `suture-${name}`, namespace: NAMESPACE };
  return stringify({ apiVersion: 'v1', kind: 'Secret', metadata, data }, { lineWidth: 0 });
}
