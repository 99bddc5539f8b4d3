import { posix } from 'node:path';
import type { Tree } from '#workspace';
import type { NpmRelease } from '../../ecosystems/npm/packument.js';
import { npmEcosystem } from '../../ecosystems/npm/versions.js';
import { asObject, asString, stringAt, stringsIn } from '../../json-file.js';
import { selectorOf } from './overrides.js';
import { type PnpmProject, WORKSPACE_FILE } from './project.js';

/** How the project's pnpm behaves. */
export interface Settings {
  /** The lowest and the highest version that it may be. */
  readonly pnpm: readonly [string, string];
  readonly autoInstallPeers: boolean;
  /** Whether the overrides come from a workspace further up, which other lockfiles share. */
  readonly nested: boolean;
  isIgnoredOptional(name: string): boolean;
  /** From when pnpm installs a release, by its own `minimumReleaseAge`. */
  acceptedFromMs(release: NpmRelease): number;
}

const DAY_MINUTES = 1440;
const LATEST = '999.0.0';

export async function settingsOf(tree: Tree, project: PnpmProject): Promise<Settings> {
  const { lock, workspace } = project.state;
  const pnpm = versionsOf(project);
  const { minimumReleaseAge = isAtLeast(pnpm[0], '11.0.0') ? DAY_MINUTES : 0 } = workspace;
  const exempt = stringsIn(workspace.minimumReleaseAgeExclude).map(selectorOf);
  const ignored = stringsIn(lock.value.ignoredOptionalDependencies);
  let nested = false;
  for (let folder = posix.dirname(project.lockfile.path); folder !== '.' && !project.workspace && !nested;) {
    folder = posix.dirname(folder);
    nested = (await tree.paths()).includes(posix.join(folder, WORKSPACE_FILE));
  }
  return {
    pnpm,
    nested,
    autoInstallPeers: Boolean(asObject(lock.value.settings).autoInstallPeers ?? lock.dialect > 5),
    isIgnoredOptional: (name) => ignored.some((pattern) => matches(pattern, name)),
    acceptedFromMs: ({ name, version, publishedAtMs }) =>
      !minimumReleaseAge ||
      exempt.some((one) => matches(one.name, name) && npmEcosystem.satisfies(version, one.range ?? '*'))
        ? 0
        : (publishedAtMs ?? 0) + Number(minimumReleaseAge) * 60_000,
  };
}

export function isAtLeast(version: string, lowest: string): boolean {
  return npmEcosystem.compare(version, lowest) >= 0;
}

function versionsOf({ state: { lock, manifests, workspace }, toolLocks }: PnpmProject): [string, string] {
  if (lock.dialect === 6) return ['8.0.0', '8.999.0'];
  if (String(lock.value.lockfileVersion).startsWith('5.4')) return ['7.0.0', '7.999.0'];
  if (lock.dialect === 5) return ['5.0.0', '6.999.0'];
  const root = manifests.get('.') ?? {};
  const pinned = /^pnpm@(\d+\.\d+\.\d+)/.exec(asString(root.packageManager) ?? '')?.[1];
  if (pinned) return [pinned, pinned];
  const range = stringAt(root, ['devEngines', 'packageManager', 'version']) ?? stringAt(root, ['engines', 'pnpm']);
  const major = /^[\^~]?(\d+)[^|]*$/.exec(range ?? '')?.[1];
  const hasSettings = Object.keys(workspace).some((key) => !['packages', 'catalog', 'catalogs'].includes(key));
  const lowest =
    toolLocks.length > 0 ? '11.0.0' : hasSettings ? '10.5.0' : `${/^[\^~>= ]*(\d+)/.exec(range ?? '')?.[1] ?? 9}.0.0`;
  // Version 11 no longer reads the "pnpm" field.
  const usesField = Object.keys(asObject(root.pnpm)).length > 0 && !isAtLeast(lowest, '11.0.0');
  return [lowest, major ? `${major}.999.0` : usesField ? '10.999.0' : LATEST];
}

/** pnpm's patterns for names, where `*` stands for anything. */
function matches(pattern: string, name: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return name === first;
  let at = name.startsWith(first) ? first.length : Infinity;
  for (const part of parts) at = name.includes(part, at) ? name.indexOf(part, at) + part.length : Infinity;
  return at <= name.length - last.length && name.endsWith(last);
}
