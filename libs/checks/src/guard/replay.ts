import { NoAdvisories, packageIdOf, versionOrder } from '#advisories';
import { isLockfile, lockedPackages } from '#dependencies';
import { type Guard, type GuardHit, isSourceFinding, type RangeGuard, type RuleGuard } from '#domain';
import { baseImagesOf, scanFile, type Survey } from '#scanners';
import type { Tree } from '#workspace';
import { textHits } from './text-hits.js';

export interface Replayed {
  /** None means that the guard does not fire. */
  readonly hits: readonly GuardHit[];
  readonly testsUsed?: Readonly<Record<string, number>>;
}

/** Where a guard fires on a tree. Throws, naming the cause, where that cannot be told. */
export async function replayGuard(guard: Guard, tree: Tree, survey: Survey): Promise<Replayed> {
  const { file } = guard;
  const text = await tree.read(file);
  if (text === undefined) return { hits: [] };
  switch (guard.kind) {
    case 'range':
      return { hits: await versionsInRange(guard, tree, survey) };
    case 'image': {
      const starts = (await baseImagesOf(text)).filter(({ image }) => image === guard.image);
      return { hits: starts.map(({ image, line }) => ({ file, line, endLine: line, what: image })) };
    }
    case 'rule': {
      const { hits, count, testsUsed } = await matchesOfRule(guard, tree, survey);
      // Editing a tolerated finding's line changes its id, and is no recurrence.
      return { hits: count > guard.tolerated.length ? hits : [], testsUsed };
    }
    case 'text':
      return { hits: textHits(guard, text) };
  }
}

/** The rule's matches that the guard does not tolerate, and how many there are with those that it does. */
export async function matchesOfRule(
  guard: RuleGuard,
  tree: Tree,
  survey: Survey,
): Promise<Replayed & { count: number }> {
  const { findings, testsUsed } = await scanFile(survey, guard, tree);
  const matches = findings.filter(isSourceFinding).filter(({ rule }) => rule === guard.rule);
  const hits = matches
    .filter(({ id }) => !guard.tolerated.includes(id))
    .map(({ file, line, endLine, rule }) => ({ file, line, endLine, what: rule }));
  return { hits, count: matches.length, testsUsed };
}

async function versionsInRange(guard: RangeGuard, tree: Tree, { means }: Survey): Promise<GuardHit[]> {
  const { file, ecosystem, advisories, spans, tolerated } = guard;
  const locked = isLockfile(file) ? await lockedPackages(tree, file) : undefined;
  if (!locked) throw new Error(`${file} could not be read as a lockfile.`);
  // A repository that only another scanner covers may have no feed, which is what the spans are for.
  const index = await means.advisories.open(ecosystem).catch((error: unknown) => {
    if (!(error instanceof NoAdvisories)) throw error;
  });
  const { compare } = versionOrder(ecosystem);
  const isVulnerable = (name: string, version: string): boolean =>
    spans.some(({ from, below }) =>
      below === null ? compare(version, from) === 0 : compare(version, from) >= 0 && compare(version, below) < 0,
    ) ||
    (index?.matches(name, version) ?? []).some((it) => [it.id, ...it.aliases].some((id) => advisories.includes(id)));
  return locked
    .filter((it) => packageIdOf(it.ecosystem, it.name) === packageIdOf(ecosystem, guard.name))
    .filter(({ name, version }) => !tolerated.includes(version) && isVulnerable(name, version))
    .map(({ name, version, line }) => ({ file, line, endLine: line, what: `${name}@${version}` }));
}
