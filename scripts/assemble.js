// Copies what a running Suture needs into the folder given: the build, and no package that only the build uses.
import { cpSync, existsSync, globSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const target = resolve(process.argv[2]);
process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const NEVER_RUN = /\.(map|d\.[cm]?ts)$|\/(readme|changelog|history)\.md$/i;

const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
const code = globSync('dist/{cli,libs,services}/**/*.js', { exclude: ['dist/libs/testing/**'] });
const text = code.map((file) => readFileSync(file, 'utf8')).join('\n');
const direct = Object.keys(packages[''].dependencies);
const needed = new Set();

/** As Node looks for it. An optional package for another platform is not there. */
function need(name, from) {
  const path = join(from, 'node_modules', name);
  if (!existsSync(path)) return from && need(name, from.replace(/\/?node_modules\/(@[^/]+\/)?[^/]+$/, ''));
  if (needed.has(path)) return;
  needed.add(path);
  const { dependencies, optionalDependencies, peerDependencies = {}, peerDependenciesMeta = {} } = packages[path];
  const peers = Object.keys(peerDependencies).filter(
    (peer) => direct.includes(peer) || !peerDependenciesMeta[peer]?.optional,
  );
  for (const other of [...Object.keys({ ...dependencies, ...optionalDependencies }), ...peers]) need(other, path);
}
for (const name of direct) if (new RegExp(`['"\`]${name}['"\`/]`).test(text)) need(name, '');

const copy = (path, filter) => cpSync(path, join(target, path), { recursive: true, filter });
for (const path of ['bin', 'package.json', 'dist/console', ...code]) copy(path);
for (const path of needed) copy(path, (file) => !NEVER_RUN.test(file) && file !== join(path, 'node_modules'));
