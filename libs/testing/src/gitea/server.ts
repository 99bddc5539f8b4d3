import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chown, copyFile, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from '../free-port.js';
import { eventually } from '../eventually.js';
import { giteaProgram } from './program.js';

/** Gitea refuses to run as root. */
const NOBODY = { uid: 65534, gid: 65534 };

/** Gitea's own hooks start it anew, six times for a push to a pull request. Only these, on a user's push, do any work. */
const HOOKS = ['pre-receive', 'post-receive', 'proc-receive'];

export const ADMINISTRATOR = 'operator';

export interface ServerOptions {
  readonly subPath?: string;
  /** The most that the API puts on a page. */
  readonly pageSize?: number;
}

export interface GiteaServer {
  readonly url: string;
  /** Removed on closing. */
  readonly dir: string;
  readonly pageSize: number;
  /** Of every account. */
  readonly password: string;
  close(): Promise<void>;
}

/** A real Gitea on loopback, with one account: its administrator's. */
export async function startServer({ subPath = '', pageSize = 50 }: ServerOptions): Promise<GiteaServer> {
  const dir = await mkdtemp(join(tmpdir(), 'suture-gitea-'));
  const [program, config] = [join(dir, 'gitea'), join(dir, 'app.ini')];
  const url = `http://127.0.0.1:${await freePort()}${subPath}`;
  const password = randomBytes(16).toString('hex');
  // A copy, because another user may not be able to reach the project's folder.
  await copyFile(await giteaProgram(), program);
  await writeFile(config, settingsFor(url, dir, pageSize));
  for (const hook of HOOKS) {
    const script = `#!/bin/sh\n[ "$GITEA_INTERNAL_PUSH" = true ] || GOGC=off exec "${program}" -c "${config}" hook ${hook}\n`;
    await writeFile(join(dir, hook), script, { mode: 0o755 });
  }
  const user = process.getuid?.() === 0 ? NOBODY : undefined;
  if (user) for (const path of [dir, config]) await chown(path, user.uid, user.gid);

  const options = { ...user, cwd: dir, env: { PATH: process.env.PATH, HOME: dir, GITEA_WORK_DIR: dir, GOGC: '400' } };
  const run = (...args: string[]): Promise<unknown> => promisify(execFile)(program, ['-c', config, ...args], options);
  // The shell ends Gitea when its input closes, as it does even if the tests are killed.
  const script = 'exec 3<&0; "$0" -c "$1" web & gitea=$!; (read _ <&3; kill -9 $gitea) >&- 2>&- & wait $gitea';
  const child = spawn('sh', ['-c', script, program, config], options);
  const ended = once(child, 'exit');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += String(chunk)));
  const close = async (): Promise<void> => {
    child.stdin.end();
    await ended;
    await rm(dir, { recursive: true, force: true, maxRetries: 5 });
  };

  try {
    await eventually(() => (child.exitCode === null ? fetch(`${url}/api/healthz`, { method: 'HEAD' }) : undefined));
    const account = ['--username', ADMINISTRATOR, '--password', password, '--email', `${ADMINISTRATOR}@example.com`];
    await run('admin', 'user', 'create', '--admin', '--must-change-password=false', ...account);
    await fetch(`${url}/api/healthz`, { method: 'HEAD' });
  } catch (cause) {
    await close();
    throw new Error(`Gitea did not start. ${output}`, { cause });
  }
  return { url, dir, pageSize, password, close };
}

function settingsFor(url: string, hooksDir: string, pageSize: number): string {
  const { hostname, port } = new URL(url);
  return `
[server]
HTTP_ADDR = ${hostname}
HTTP_PORT = ${port}
ROOT_URL = ${url}/
LOCAL_ROOT_URL = ${url}/
USE_SUB_URL_PATH = true
OFFLINE_MODE = true
DISABLE_SSH = true
[api]
MAX_RESPONSE_ITEMS = ${pageSize}
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$50
[oauth2]
ENABLED = false
[git.config]
core.hooksPath = ${hooksDir}
core.fsync = none
[webhook]
ALLOWED_HOST_LIST = loopback
; The default queue is polled, up to two seconds apart.
[queue]
TYPE = channel
BATCH_LENGTH = 1
MAX_WORKERS = 4
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;
}
