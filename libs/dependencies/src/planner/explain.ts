import type { LeftFinding } from '#domain';
import { ALLOW_MAJOR, BREAKING_UPGRADE } from '../breaking-upgrade.js';
import type { Release } from '../ecosystem.js';
import { type Copy, type Dependency, label, reach, whyStaying } from '../graph.js';
import type { FixPolicy } from '../jobs.js';
import { someOf } from '../some-of.js';
import { awaitedAfter, awaitedOn, fixesOf } from './awaited.js';
import type { Route, Search } from './climb.js';
import type { Setbacks } from './planner.js';
import { propose, works } from './propose.js';
import { maturesAt, objectionTo } from './selection.js';

export type Explanation = Omit<LeftFinding, 'findingId'>;

/** Why an exposure is left, and what would clear it. It has `setbacks` if steps for it failed. */
export async function explain(search: Search, setbacks: Setbacks | undefined): Promise<Explanation> {
  if (setbacks) {
    const {
      reasons: [reason = ''],
      lacks,
      moved,
    } = setbacks;
    return { outcome: 'could-not-fix', reason, blockedBy: await awaitedAfter(search, lacks, moved) };
  }
  const { copies, advisory } = search.exposure;
  const stays = whyStaying(copies);
  if (stays) {
    const reason =
      advisory.fixedIn === null ? 'No fixed version exists.' : `It is fixed in ${advisory.fixedIn}, but ${stays}.`;
    return { outcome: 'no-automatic-fix', reason };
  }
  const route = await propose(search);
  const young = await youngReleases(search);
  const sentences = [obstacle(search, route), await missingOverride(search), await remedy(search, young)];
  return {
    outcome: 'no-automatic-fix',
    reason: sentences.filter(Boolean).join(' '),
    blockedBy: await awaitedOn(search, route, young),
  };
}

function obstacle(search: Search, route: Route): string {
  const { context, exposure, inventory } = search;
  const { catalog, ecosystem } = context;
  const { name, version, advisory, copies } = exposure;
  if (catalog.all(name).length === 0) return `The registry does not list ${name}. Check the registry's settings.`;
  const fixes = fixesOf(search);
  if (!fixes[0]) {
    return advisory.fixedIn === null
      ? 'No fixed version exists.'
      : `No fixed version exists: the registry has no stable release from ${advisory.fixedIn} on.`;
  }
  const usable = fixes.filter((release) => objectionTo(context, release) === undefined);
  const [fix] = usable;
  if (!fix) return `It is fixed in ${fixes[0].version}, but ${objectionTo(context, fixes[0])}.`;

  const fixed = `It is fixed in ${fix.version}, but`;
  const [traded] = inventory.newAdvisories(fix);
  if (traded && usable.every((release) => inventory.newAdvisories(release).length > 0)) {
    return `${fixed} that has ${traded.id}, and no later release is free of advisories that the lockfile does not have.`;
  }
  const chain = route.blocked[0] ? chainBelow(route.blocked[0], route.held, copies) : [];
  const [parent, copy] = [chain.at(-2), chain.at(-1)];
  if (!copy) return `${fixed} nothing in the lockfile depends on it. Regenerate the lockfile.`;
  const path = chain.map(label).join(' > ');
  const stays = whyStaying(chain);
  if (stays) return `${fixed} ${stays} (${path}).`;
  if (copy.origin === 'bundled') return `${fixed} it is bundled inside another package (${path}).`;
  if (!copies.includes(copy)) return `${fixed} a peer range ties that to a later ${copy.name} than ${copy.version}.`;
  if (!parent) {
    return ecosystem.isCompatible(version, fix.version)
      ? `${fixed} that brings in another advisory, or its range cannot be raised.`
      : `${fixed} that is ${BREAKING_UPGRADE}.`;
  }
  const range = parent.dependencies.find(({ to }) => to === copy)?.range;
  if (range && ecosystem.satisfies(fix.version, range)) return `${fixed} that brings in another advisory (${path}).`;
  return `${fixed} ${label(parent)} asks for ${range} (${path}).`;
}

/** From a blocked direct dependency down to a vulnerable copy, through the copies that hold it back. */
function chainBelow({ to }: Dependency, held: ReadonlySet<Copy>, vulnerable: readonly Copy[]): Copy[] {
  if (!to) return [];
  const reached = reach([to], (dependency) => dependency.to !== undefined && held.has(dependency.to));
  const chain: Copy[] = [];
  let link: Copy | null | undefined = [...reached.keys()].find((copy) => vulnerable.includes(copy)) ?? to;
  for (; link; link = reached.get(link)) chain.unshift(link);
  return chain;
}

async function missingOverride(search: Search): Promise<string | undefined> {
  const { whyNoOverride } = search.context;
  const context = { ...search.context, canOverride: (): boolean => true };
  return whyNoOverride && works(await propose({ ...search, context })) ? whyNoOverride : undefined;
}

/** Plans again with a rule of the policy lifted. */
async function routeWith(search: Search, lifted: Partial<FixPolicy>): Promise<Route | undefined> {
  const { context } = search;
  const route = await propose({ ...search, context: { ...context, policy: { ...context.policy, ...lifted } } });
  return works(route) ? route : undefined;
}

/** The releases that would clear the exposure, were they old enough. */
async function youngReleases(search: Search): Promise<Release[]> {
  const { context } = search;
  const moves = (await routeWith(search, { minimumReleaseAgeDays: 0 }))?.plan.moves ?? [];
  return moves
    .flatMap(({ name, to }) => context.catalog.find(name, to) ?? [])
    .filter((release) => maturesAt(context, release) && !context.namedFixes.has(label(release)));
}

async function remedy(search: Search, [young]: readonly Release[]): Promise<string> {
  const { context } = search;
  if (young) return `${label(young)} clears it, and will be old enough to take from ${maturesAt(context, young)}.`;
  if (!context.policy.allowOverrides && (await routeWith(search, { allowOverrides: true }))) {
    return 'An override would clear it, and overrides are switched off.';
  }
  const breaking = (context.policy.allowMajor ? undefined : await routeWith(search, { allowMajor: true }))?.picks
    .filter(({ copy, release }) => !context.ecosystem.isCompatible(copy.version, release.version))
    .filter(({ dependency }) => dependency.from.origin === 'project' || dependency.overriddenBy === 'user')
    .map(({ copy, release }) => `${copy.name} from ${copy.version} to ${release.version}`);
  if (breaking)
    return `The smallest breaking upgrade that clears it is ${someOf(breaking)}; ${ALLOW_MAJOR} takes it, or a later one that clears more.`;
  const isTransitive = search.exposure.copies.some(({ dependents }) =>
    dependents.some(({ from }) => from.origin !== 'project'),
  );
  return isTransitive ? 'No upgrade of what depends on it clears it safely.' : '';
}
