import { NEWLY_PUBLISHED, type Upgrade } from '#domain';
import { type Copy, describeUnmet, isPeer, label, publishedCopies, unmetDependencies } from '../graph.js';
import { someOf } from '../some-of.js';
import { successorsOf } from '../upgrades.js';
import type { Inventory } from './inventory.js';
import type { Planner } from './planner.js';
import { type Context, maturesAt, narrowsRuntime } from './selection.js';

/** The packages that were moved on purpose, and the vulnerable ones that moved with them. */
export function upgradesIn(
  { ecosystem, index }: Context,
  before: Inventory,
  planner: Planner,
): Omit<Upgrade, 'file'>[] {
  const after = planner.inventory;
  const present = Map.groupBy(after.graph.values(), ({ name }) => name);
  const moved = [
    ...planner.picks.map(({ copy }) => copy),
    ...before.exposures.filter((exposure) => !after.has(exposure)).flatMap(({ copies }) => copies),
  ];
  const upgrades = new Map<string, Omit<Upgrade, 'file'>>();
  for (const old of moved) {
    // A later step may have taken the package further, or dropped it.
    const versions = successorsOf(old, present.get(old.name) ?? [], ecosystem);
    // Only a malicious release is ever left for an earlier one; any other lower version belongs to another copy.
    const isMalicious = index.matches(old.name, old.version).some(({ malicious }) => malicious);
    const later = versions.find(({ version }) => ecosystem.compare(version, old.version) > 0);
    const to = (later ?? versions.findLast((copy) => isMalicious && !before.has(copy)))?.version;
    if (to !== undefined && before.has(old) && !upgrades.has(label(old))) {
      upgrades.set(label(old), { name: old.name, from: old.version, to });
    }
  }
  return [...upgrades.values()].sort((a, b) => a.name.localeCompare(b.name, 'en') || ecosystem.compare(a.from, b.from));
}

/** What a reviewer should know of the versions that were brought in. */
export async function cautionsOn(context: Context, before: Inventory, after: Inventory): Promise<string[]> {
  const { catalog, ecosystem } = context;
  const earlier = Map.groupBy(firstCopies(before), ({ name }) => name);
  const added = firstCopies(after).filter((copy) => !before.has(copy));
  await catalog.load(added.map(({ name }) => name));
  const releases = added.flatMap(({ name, version }) => catalog.find(name, version) ?? []);

  const fresh = releases.filter((release) => maturesAt(context, release) !== undefined).map(label);
  const narrowing = releases
    .filter((release) => {
      const replaced = earlier.get(release.name)?.map(({ name, version }) => catalog.find(name, version));
      return (replaced ?? [undefined]).every((old) => narrowsRuntime(context, release, old));
    })
    .map((release) => `${label(release)} (${release.runtime})`);
  const conflicts = unmetDependencies(after.graph).filter(isPeer).map(describeUnmet);
  return [
    fresh.length > 0 && `${NEWLY_PUBLISHED}: ${someOf(fresh)}.`,
    narrowing.length > 0 && `These need a later ${ecosystem.runtimeName} than before: ${someOf(narrowing)}.`,
    conflicts.length > 0 && `Peer conflicts that were there before remain: ${someOf(conflicts, '; ')}.`,
  ].filter((caution) => caution !== false);
}

function firstCopies({ graph }: Inventory): Copy[] {
  return [...publishedCopies(graph).values()].map(([copy]) => copy);
}
