// Gets Node 24 and the packages, then builds. It runs on Node 20, before any package is installed.
// With --dev it also installs what the tests and linters need, and with --console it also builds the console.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const NODE_MAJOR = 24;
const NODE_FROM_CONDA = 'nodejs=24.16';
const NODE_FROM_NPM = 'node@24.24.0';

const root = fileURLToPath(new URL('..', import.meta.url));
const tools = resolve(process.env.SUTURE_HOME || join(root, '.suture'), 'tools');
const node = join(tools, 'bin/node');

function say(message) {
  process.stderr.write(`suture: ${message}\n`);
}

function run(program, args, options = {}) {
  execFileSync(program, args, { cwd: root, stdio: ['ignore', 2, 2], ...options });
}

function fetchNode() {
  const folder = join(tools, 'node');
  say(`getting Node ${NODE_MAJOR} (once)`);
  rmSync(folder, { recursive: true, force: true });
  try {
    run('micromamba', ['create', '-q', '-y', '-p', folder, '-c', 'conda-forge', NODE_FROM_CONDA], { stdio: 'ignore' });
    return join(folder, 'bin/node');
  } catch {
    // The package's install script is what picks this platform's binary.
    mkdirSync(folder, { recursive: true });
    const manifest = { private: true, allowScripts: { node: true } };
    writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
    run('npm', ['install', '--prefix', folder, '--ignore-scripts=false', '--no-audit', '--no-fund', NODE_FROM_NPM]);
    return join(folder, 'node_modules/node/bin/node');
  }
}

function ensureNode() {
  if (existsSync(node)) return;
  const found = Number.parseInt(process.versions.node) === NODE_MAJOR ? process.execPath : fetchNode();
  rmSync(node, { force: true });
  symlinkSync(found, node);
}

function packagesIn(lockfile) {
  return existsSync(join(root, lockfile)) ? JSON.parse(readFileSync(join(root, lockfile), 'utf8')).packages : {};
}

function ensurePackages(env) {
  const installed = packagesIn('node_modules/.package-lock.json');
  const dev = process.argv.includes('--dev') || Object.values(installed).some((entry) => entry.dev);
  const missing = Object.entries(packagesIn('package-lock.json')).some(([path, entry]) => {
    const needed = path !== '' && !entry.optional && (dev || !(entry.dev || entry.devOptional));
    return needed && installed[path]?.version !== entry.version;
  });
  if (!missing) return;
  say('installing packages (once)');
  const flags = ['--no-save', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error', '--prefer-offline'];
  run('npm', ['install', ...flags, '--include=optional', dev ? '--include=dev' : '--omit=dev'], {
    env,
  });
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Two first uses at once must not install over each other. */
async function takeLock() {
  const lock = join(tools, 'setup.pid');
  for (;;) {
    try {
      writeFileSync(lock, String(process.pid), { flag: 'wx' });
      process.on('exit', () => rmSync(lock, { force: true }));
      return;
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
    }
    await sleep(100);
    const holder = existsSync(lock) ? Number(readFileSync(lock, 'utf8')) : undefined;
    if (holder !== undefined && !(holder > 0 && isRunning(holder))) rmSync(lock, { force: true });
  }
}

try {
  mkdirSync(join(tools, 'bin'), { recursive: true });
  await takeLock();
  ensureNode();
  const env = { ...process.env, PATH: `${join(tools, 'bin')}${delimiter}${process.env.PATH}` };
  ensurePackages(env);
  run(node, [join(root, 'scripts/build.js')], { env });
  if (process.argv.includes('--console')) run(node, [join(root, 'scripts/build-console.js')], { env });
} catch (error) {
  say(`set-up failed: ${error.message}`);
  process.exitCode = 2;
}
