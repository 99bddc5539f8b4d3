import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, copyFileSync, existsSync, globSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { type Child, startChild } from '#servers';
import { freePort } from './free-port.js';

const NOBODY = 65_534;

export interface Postgres extends AsyncDisposable {
  /** Trusts the certificate that is in `caFile`. */
  url(caFile: string): string;
  /** As in a power cut: every session is cut off, and the next start recovers. */
  crash(): Promise<void>;
  start(): Promise<void>;
}

/** A PostgreSQL server on loopback that admits only TLS, with the password and certificate that `suture secrets` made. */
export async function startPostgres(secretsDir: string, password: string): Promise<Postgres> {
  const bin = programsFolder();
  const dir = mkdtempSync(join(tmpdir(), 'suture-postgres-'));
  const own = ['password', 'postgres.crt', 'postgres.key', 'pg_hba.conf'].map((name) => join(dir, name));
  writeFileSync(join(dir, 'password'), password);
  writeFileSync(join(dir, 'pg_hba.conf'), 'hostssl all all all scram-sha-256\n');
  for (const name of ['postgres.crt', 'postgres.key']) copyFileSync(join(secretsDir, 'tls', name), join(dir, name));
  for (const file of own) chmodSync(file, 0o600);
  // PostgreSQL refuses to run as root.
  const isRoot = process.getuid?.() === 0;
  if (isRoot) for (const path of [dir, ...own]) chownSync(path, NOBODY, NOBODY);
  const prefix = isRoot ? ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'] : ['env'];
  const command = (name: string, ...args: string[]): string[] => [
    ...prefix,
    join(bin, name),
    '-D',
    `${dir}/data`,
    ...args,
  ];
  const run = ([program = '', ...args]: string[]): void =>
    void execFileSync(program, args, { cwd: dir, stdio: 'pipe' });
  run(command('initdb', '-U', 'suture', `--pwfile=${dir}/password`, '-E', 'UTF8', '--locale=C', '--no-sync'));

  const port = await freePort();
  const settings = [
    'listen_addresses=127.0.0.1',
    `port=${port}`,
    'unix_socket_directories=',
    `hba_file=${dir}/pg_hba.conf`,
    'ssl=on',
    `ssl_cert_file=${dir}/postgres.crt`,
    `ssl_key_file=${dir}/postgres.key`,
  ];
  let server: Child | undefined;
  const postgres: Postgres = {
    url: (caFile) =>
      `postgres://suture:${password}@localhost:${port}/postgres?sslmode=verify-full&sslrootcert=${caFile}`,
    async start() {
      server ??= await startChild(
        'postgres',
        command('postgres', ...settings.map((it) => `--${it}`)),
        /ready to accept connections/,
      );
    },
    async crash() {
      if (server) run(command('pg_ctl', 'stop', '--mode=immediate', '--no-wait'));
      await server?.stop();
      server = undefined;
    },
    async [Symbol.asyncDispose]() {
      await postgres.crash();
      rmSync(dir, { recursive: true, force: true });
    },
  };
  await postgres.start();
  return postgres;
}

/** Debian keeps the server's programs off PATH. */
function programsFolder(): string {
  const onPath = (process.env['PATH'] ?? '').split(delimiter).map((dir) => join(dir, 'initdb'));
  const found = [...onPath, ...globSync('/usr/lib/postgresql/*/bin/initdb')].find(existsSync);
  if (!found)
    throw new Error('This needs a PostgreSQL server. Install it (`apt install postgresql`), or put initdb on PATH.');
  return dirname(found);
}
