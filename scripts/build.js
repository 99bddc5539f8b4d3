// Generates the event types and compiles what changed into dist/. Types are checked by `npm run check`.
import { execFileSync } from 'node:child_process';
import { globSync, mkdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const startedAt = new Date();

const BUNDLE_DIR = 'dist/cli/bundle';

const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const outputOf = (source) => `dist/${source.replace(/\.ts$/, '.js')}`;

if (Math.max(...globSync('proto/**/*.proto').map(modifiedAt)) > modifiedAt('libs/events/src/generated')) {
  // A package's own packages may lie beside it.
  const PATH = [resolve('node_modules/.bin'), resolve('../node_modules/.bin'), process.env.PATH].join(delimiter);
  execFileSync('buf', ['generate'], { stdio: 'inherit', env: { ...process.env, PATH } });
}

const sources = globSync('{bench,chaos,cli,eval,libs,services}/**/*.ts', {
  exclude: ['**/*.spec.ts', '**/*.contract.ts', '**/*.d.ts', '**/fixtures/**', 'services/console/**'],
});
const changed = sources.filter((source) => modifiedAt(source) > modifiedAt(outputOf(source)));
if (changed.length > 0) {
  const { transformFile } = await import('@swc/core');
  await Promise.all(
    changed.map(async (source) => {
      const { code } = await transformFile(source, { sourceMaps: false });
      const output = outputOf(source);
      mkdirSync(dirname(output), { recursive: true });
      // A Suture that is running from dist/ must never read half a file.
      writeFileSync(`${output}.${process.pid}`, code);
      renameSync(`${output}.${process.pid}`, output);
    }),
  );
}

const newestInput = Math.max(
  ...['package-lock.json', 'scripts/bundle-cli.js', ...sources.map(outputOf)].map(modifiedAt),
);
if (newestInput > modifiedAt(`${BUNDLE_DIR}/launch.js`)) await (await import('./bundle-cli.js')).bundleCli(BUNDLE_DIR);

const outputs = new Set(sources.map(outputOf));
for (const output of globSync('dist/**/*.js', { exclude: [`${BUNDLE_DIR}/**`, 'dist/console/**'] }))
  if (!outputs.has(output)) rmSync(output);
writeFileSync('dist/.built', '');
utimesSync('dist/.built', startedAt, startedAt);
