// Installs Suture as a user would, from the machine's npm registry. `npm run check:installs` runs it.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { GitRepository, lockedIn } from '#testing';
import { launch } from './fixtures/program.js';

const dir = mkdtempSync(join(tmpdir(), 'suture-package-'));
afterAll(() => rmSync(dir, { recursive: true, force: true }));

/** Without this clone's own Node and tools. */
const PATH = process.env.PATH.split(delimiter)
  .filter((folder) => !/\/\.suture\/|\/node_modules\//.test(folder))
  .join(delimiter);
const outer = Object.entries(process.env).filter(([name]) => !/^(npm_|SUTURE_|NODE_ENV)/.test(name));
const env = { ...Object.fromEntries(outer), PATH, XDG_DATA_HOME: join(dir, 'share') };
const npm = async (cwd, ...args) => (await promisify(execFile)('npm', args, { cwd, env, maxBuffer: Infinity })).stdout;

async function fromTarball(prefix) {
  const name = (await npm('.', 'pack', '--silent', '--pack-destination', dir)).trim();
  await npm(dir, 'install', '--global', '--prefix', prefix, join(dir, name));
  return [join(prefix, 'bin/suture'), join(prefix, 'lib/node_modules/suture')];
}

async function fromGit(prefix) {
  await npm(dir, 'install', '--global', '--prefix', prefix, `git+file://${resolve('.')}`);
  return [join(prefix, 'bin/suture'), join(prefix, 'lib/node_modules/suture')];
}

/** Here its packages lie beside it. */
async function intoProject(prefix) {
  await npm(prefix, 'install', '--prefix', prefix, `git+file://${resolve('.')}`);
  return [join(prefix, 'node_modules/.bin/suture'), join(prefix, 'node_modules/suture')];
}

it.each([
  ['npm pack', fromTarball],
  ['a git URL', fromGit],
  ['a git URL, in a project,', intoProject],
])(
  '%s gives an install that fixes the example, and writes nothing in its own folder',
  async (name, install) => {
    const prefix = join(dir, name);
    mkdirSync(prefix);
    const [program, folder] = await install(prefix);
    rmSync(join(dir, 'share/suture/data'), { recursive: true, force: true });
    // Its first use builds it.
    await promisify(execFile)(program, ['--version'], { cwd: dir, env });
    // Building another NATS server would only take time.
    const suture = launch(program, ['up', '--port', '0'], {
      cwd: dir,
      env: { ...env, PATH: `${PATH}${delimiter}${resolve('.suture/tools/bin')}` },
    });
    const url = await suture.printed(/Suture is ready at (\S+)/);
    const [, branch, repository] = /on the branch (suture\/\S+) of (.+)/.exec(suture.output);
    expect(suture.output).toContain('Fixed 4 of 4 findings');
    expect(repository.startsWith(join(dir, 'share/suture/data'))).toBe(true);
    expect(lockedIn(new GitRepository(repository).read(branch, 'package-lock.json'), 'lodash')).toBe('4.17.21');
    expect(await (await fetch(url)).text()).toContain('<script');
    expect([await suture.stop(), ...['.suture', 'dist'].map((own) => existsSync(join(folder, own)))]).toEqual([
      0,
      false,
      false,
    ]);
  },
  1_200_000,
);
