import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import semver from 'semver';
import { messageOf, OLDEST_NATS, sha256 } from '#domain';

const RELEASE = 'v2.15.3';
const GO_MODULE = `github.com/nats-io/nats-server/v2@${RELEASE}`;
/** From the Dockerfile of the makers' own image of that release. */
const RELEASE_ARCHIVES: Readonly<Record<string, { name: string; sha256: string }>> = {
  'linux-x64': { name: 'linux-amd64', sha256: '32e18c1e78d7ef4f86e483070eef3abb2647c3d4d67e29668077c7ad81da0797' },
  'linux-arm64': { name: 'linux-arm64', sha256: '4a2088b3ec7103bf79d6484f55e80ab5d10204811d9ae6f7a33e8544d98dd45d' },
};

const run = promisify(execFile);

/** The `nats-server` on PATH if it is new enough, else one that is built or fetched into `toolsDir`, once. */
export async function natsProgram(toolsDir: string, say: (progress: string) => void): Promise<string> {
  const own = join(toolsDir, 'bin/nats-server');
  if (existsSync(own)) return own;
  const onPath = semver.coerce(spawnSync('nats-server', ['--version'], { encoding: 'utf8' }).stdout);
  if (onPath && semver.gte(onPath, OLDEST_NATS)) return 'nats-server';

  await mkdir(join(toolsDir, 'bin'), { recursive: true });
  const draft = await mkdtemp(join(toolsDir, 'nats-'));
  const failures: string[] = [];
  try {
    for (const obtain of [buildWithGo, download]) {
      try {
        await obtain(draft, say);
        await rename(join(draft, 'nats-server'), own);
        return own;
      } catch (error) {
        failures.push(messageOf(error));
      }
    }
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  const remedy = `Put nats-server ${OLDEST_NATS} or later on PATH (\`brew install nats-server\`), or set SUTURE_NATS_URL.`;
  throw new Error(`Cannot get a NATS server. ${remedy}\n${failures.join('\n')}`);
}

async function buildWithGo(dir: string, say: (progress: string) => void): Promise<void> {
  if (spawnSync('go', ['version']).status !== 0) throw new Error('Go is not installed.');
  say('Building nats-server with Go (once; a minute or two)');
  await run('go', ['install', GO_MODULE], { cwd: dir, env: { ...process.env, GOBIN: dir, CGO_ENABLED: '0' } });
}

async function download(dir: string, say: (progress: string) => void): Promise<void> {
  const archive = RELEASE_ARCHIVES[`${process.platform}-${process.arch}`];
  if (!archive) throw new Error(`No release is pinned for ${process.platform} on ${process.arch}.`);
  say(`Downloading nats-server ${RELEASE} (once)`);
  const folder = `nats-server-${RELEASE}-${archive.name}`;
  const url = `https://github.com/nats-io/nats-server/releases/download/${RELEASE}/${folder}.tar.gz`;
  const content = await (await fetch(url, { signal: AbortSignal.timeout(300_000) })).bytes();
  if (sha256(content) !== archive.sha256) throw new Error(`${url} does not match its pinned checksum.`);
  await writeFile(join(dir, 'release.tar.gz'), content);
  await run('tar', ['-xzf', 'release.tar.gz', '--strip-components=1', `${folder}/nats-server`], { cwd: dir });
}
