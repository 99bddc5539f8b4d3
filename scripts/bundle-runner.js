// Writes the runner as one file that needs only Node, for its container or to copy to a host.
import { resolve } from 'node:path';
import { build } from 'rolldown';

const [file] = process.argv.slice(2);
if (!file) throw new Error('Usage: node scripts/bundle-runner.js <file.mjs>');

await build({
  input: resolve(import.meta.dirname, '../dist/services/runner/src/main.js'),
  platform: 'node',
  output: { file, codeSplitting: false },
});
