// A package is not built where npm put it: that folder may be read-only, and npm cannot install a git URL globally if
// it has a script that builds. So its sources are copied to the folder given, where they are built as a clone's are.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const source = dirname(dirname(fileURLToPath(import.meta.url)));
const target = process.argv[2];
const builds = dirname(target);

mkdirSync(builds, { recursive: true });
for (const earlier of readdirSync(builds))
  if (earlier !== basename(target) && !earlier.startsWith('.'))
    rmSync(join(builds, earlier), { recursive: true, force: true });

const draft = mkdtempSync(join(builds, '.draft-'));
const [copy, nested] = [join(draft, 'suture'), join(source, 'node_modules')];
cpSync(source, copy, { recursive: true, filter: (path) => path !== nested });
// npm has installed the packages: within this one, beside it, or some of each.
writeFileSync(join(copy, 'package-lock.json'), '{ "packages": {} }\n');
if (existsSync(nested)) symlinkSync(nested, join(copy, 'node_modules'));
else mkdirSync(join(copy, 'node_modules'));
symlinkSync(dirname(source), join(draft, 'node_modules'));
try {
  renameSync(draft, target);
} catch (error) {
  rmSync(draft, { recursive: true });
  // Another first use may have won.
  if (!existsSync(target)) throw error;
}
