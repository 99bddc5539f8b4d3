// Loading some 250 small modules was half of a scan's time, so the CLI runs from a bundle of the compiled code.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { build } from 'rolldown';

/** What most scans and fixes load. Other packages stay in node_modules, as some read files of their own. */
const BUNDLED_PACKAGES =
  /^(@bufbuild\/protobuf|@opentelemetry\/api|@renovatebot\/pep440|@zkochan\/js-yaml|commander|ini|jsonc-parser|lru-cache|p-limit|semver|smol-toml|yaml|yocto-queue)($|\/)/;
/** The services and the sandbox find files by their own place in dist/. */
const LEFT_IN_PLACE =
  /\/dist\/(cli\/src\/(stack\/(up|serve|setup)|deploy\/(migrate|secrets))|libs\/sandbox\/src\/index)\.js$/;
/** What lays out templates and talks to models. It is slow to load, and a scan reaches it through the libraries' indexes. */
const ONLY_WHERE_USED = /^markdown-it$|\/dist\/libs\/fixers\/src\/agent\//;
const KEEP_OLD_CHUNKS_MS = 3_600_000;

/** A module finds files from its own folder in dist/, wherever its chunk is. */
function keepOwnFolders(dir) {
  const handler = (code, id) => {
    if (!id.startsWith(resolve('dist'))) return undefined;
    const wayBack = JSON.stringify(`/${relative(dir, dirname(id))}`);
    return code.replaceAll('import.meta.dirname', `(import.meta.dirname + ${wayBack})`);
  };
  return { name: 'keep-own-folders', transform: { filter: { code: 'import.meta.dirname' }, handler } };
}

/** `dir` is as deep in dist/ as the CLI's own code. */
export async function bundleCli(dir) {
  await build({
    input: resolve('dist/cli/src/launch.js'),
    makeAbsoluteExternalsRelative: false,
    platform: 'node',
    plugins: [keepOwnFolders(dir)],
    // Or `npm run generate` could not run until what it generates exists. The type check finds a real one.
    shimMissingExports: true,
    resolve: { mainFields: ['module', 'main'] },
    treeshake: { moduleSideEffects: [{ test: ONLY_WHERE_USED, sideEffects: false }] },
    external: (id, _importer, isResolved) =>
      isResolved ? LEFT_IN_PLACE.test(id) : !/^[./#]/.test(id) && !BUNDLED_PACKAGES.test(id),
    output: { dir, paths: (id) => (isAbsolute(id) ? relative(dir, id) : id) },
  });
  // A command that is running may yet load a chunk of the bundle before this one.
  for (const file of readdirSync(dir)) {
    if (statSync(join(dir, file)).mtimeMs < Date.now() - KEEP_OLD_CHUNKS_MS) rmSync(join(dir, file));
  }
}
