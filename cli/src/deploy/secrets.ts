import { randomBytes } from 'node:crypto';
import { existsSync, globSync, readFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { SERVICES } from '#domain';
import { ensureCredentials } from '#log';
import { readConfig } from '#platform';
import { writeNatsAccounts } from '../stack/setup.js';
import { SECRETS_FILE, storedVariables, VARIABLE_FILES } from '../stack/stored-variables.js';
import { ensureAuthority, ensureServer, readAuthorities } from './certificates.js';
import { DATABASE_CA_FILE, isSecretsFolder, MANIFEST_FILE, PASSWORD_FILE } from './secrets-folder.js';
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
  requireNothingLost(dir);
  requireWholeAuthority(dir);
  await mkdir(tls, { recursive: true, mode: 0o700 });
  await keep(join(dir, '.gitignore'), '*\n');
  await ensureCredentials(credentials);
  const accounts = read(await writeNatsAccounts(credentials));
  const password = (await keep(join(dir, PASSWORD_FILE), random())).trim();
  await keep(join(dir, SECRETS_FILE), firstVariables(password));
  const variables = checkedVariables(dir);
  const theirs = join(dir, DATABASE_CA_FILE);
  const theirCa = existsSync(theirs) ? await readAuthorities(theirs) : undefined;

  const authority = await ensureAuthority(tls);
  const nats = await ensureServer(tls, 'nats', authority, { hosts: [...NATS_HOSTS, ...LOOPBACK], asClient: true });
  const postgres = await ensureServer(tls, 'postgres', authority, { hosts: ['postgres', ...LOOPBACK] });
  const databaseCa = theirCa ?? authority.certificate;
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
  const file = join(dir, MANIFEST_FILE);
  await writeFile(file, Object.entries(all).map(secretOf).join('---\n'), { mode: 0o600 });
  process.stdout.write(
    `The install's secrets are in ${dir}. Keep a copy: without it the log cannot be read.\n` +
      `Add your forge's, model's and database's to ${join(dir, SECRETS_FILE)}, and run this again.\n` +
      `For Kubernetes: kubectl apply --server-side -f ${file}\n`,
  );
}

/** New ones would lock the install out of its log or database, and replace what may be the last copy of the old. */
function requireNothingLost(dir: string): void {
  const manifest = join(dir, MANIFEST_FILE);
  const wasFinished = existsSync(manifest);
  const expected = ['credentials/setup.json', ...(wasFinished ? [PASSWORD_FILE, SECRETS_FILE] : [])];
  const lost = isSecretsFolder(dir) && expected.find((name) => !existsSync(join(dir, name)));
  if (!lost) return;
  const path = existsSync(join(dir, dirname(lost))) ? lost : dirname(lost);
  throw new Error(
    `${join(dir, path)} is missing, and the install cannot use new secrets in its place. Put it back from your copy` +
      `${wasFinished ? `, or from the Secrets in ${manifest}` : ''}. For a new install, name an empty folder.`,
  );
}

/** Subscribers and running pods trust the old one, so a new one is made only when it is asked for. */
function requireWholeAuthority(dir: string): void {
  const [certificate, key] = [join(dir, 'tls/ca.crt'), join(dir, 'tls/ca.key')];
  const manifest = join(dir, MANIFEST_FILE);
  const lost = existsSync(manifest) && [certificate, key].find((file) => !existsSync(file));
  if (!lost) return;
  throw new Error(
    `${lost} is missing. Put it back from your copy. To have a new CA made instead, remove ${manifest}, ` +
      'run this again, restart NATS, PostgreSQL and every service, and give each subscriber the new ca.crt.',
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

function checkedVariables(dir: string): Record<string, string> {
  for (const file of VARIABLE_FILES) {
    // `create-app` notes the address too, which no pod takes from a Secret.
    const isKnown = (name: string): boolean =>
      Object.hasOwn(SECRET_VARIABLES, name) || (file !== SECRETS_FILE && name === 'SUTURE_PUBLIC_URL');
    const stray = Object.keys(storedVariables(dir, [file])).find((name) => !isKnown(name));
    if (stray) {
      throw new Error(
        `${join(dir, file)} sets ${stray}, which is not one of its variables. Move that to the ConfigMap or the Compose file.`,
      );
    }
  }
  const [file, variables] = [join(dir, SECRETS_FILE), storedVariables(dir, VARIABLE_FILES)];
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
