import { prospectAfter } from './backlog-blocked.js';
import type { BranchPlace, EntryChange } from './backlog-changes.js';
import { type BacklogEntry, type EntryFacts, factsOf, findingIdOf } from './backlog-entry.js';
import type { Excluder } from './excluded-paths.js';
import { type Finding, looseName, type PackageVersion } from './finding.js';
import { deriveId } from './ids.js';
import { branchIdOf, remediationIdOf } from './remediation.js';

type Entries = Readonly<Record<string, BacklogEntry>>;

interface Named extends Pick<Finding, 'file' | 'kind' | 'rule' | 'aliases'> {
  readonly package?: PackageVersion | null;
}

export interface Sighting extends EntryChange {
  readonly position: number;
}

export interface Pairing {
  readonly sightings: readonly Sighting[];
  /** The entries that are not closed, and that no finding is. */
  readonly absent: readonly BacklogEntry[];
}

/** Tells which entry each finding is: the one with its fingerprint, or else its advisory under another leading id. */
export function pair(
  place: BranchPlace,
  entries: Entries,
  reported: readonly Finding[],
  { excluder, nowMs }: { readonly excluder: Excluder; readonly nowMs: number },
): Pairing {
  const branchId = branchIdOf(place.repositoryId, place.branch);
  const positions = new Map(reported.map(({ id }, position) => [id, position]));
  const all = Object.values(entries);
  const unpaired = new Set(all.filter(({ id }) => !positions.has(id)));
  const newIds = new Set(reported.flatMap(({ id, rule, aliases }) => (entries[id] ? [] : [rule, ...aliases])));
  const byCopy = indexOf(
    unpaired.values().filter(({ rule, aliases }) => newIds.has(rule) || aliases.some((id) => newIds.has(id))),
    copiesOf,
  );
  const usedIds = new Set(all.map(({ findingId }) => findingId));

  const sightings = reported.flatMap((finding, position): Sighting[] => {
    if (positions.get(finding.id) !== position) return [];
    const before = entries[finding.id] ?? lookUp(byCopy, copiesOf(finding)).find((entry) => unpaired.has(entry));
    if (before) unpaired.delete(before);
    const facts = factsOf(finding);
    const standing = before?.closedAs ? undefined : before;
    const learned = standing?.learnedAtMs !== undefined && standing.situationHash === facts.situationHash;
    const after: EntryFacts = {
      ...before,
      ...(learned ? standing : prospectAfter(standing, finding)),
      ...facts,
      findingId: before?.findingId ?? unusedId(place, finding, usedIds),
      remediationId: remediationIdOf(branchId, finding),
      openedAtMs: standing?.openedAtMs ?? nowMs,
      closedAs: undefined,
      closedAtMs: undefined,
      excludedBy: excluder(finding.file),
      unreadBy: [],
    };
    return [{ before, after, position }];
  });
  return { sightings, absent: [...unpaired].filter(({ closedAs }) => !closedAs) };
}

/** A finding that opens as another closes, for the same advisory on another version, has that one's age and ticket. */
export function withAgesHandedOn(sightings: readonly Sighting[], closing: readonly EntryChange[]): EntryChange[] {
  const byProblem = indexOf(
    closing.map(({ after }) => after).filter(({ closedAs }) => closedAs === 'fixed'),
    problemsOf,
  );
  const replaced = new Set<EntryFacts>();
  const aged = sightings.map((sighting) => {
    const { before, after } = sighting;
    if (before && !before.closedAs) return sighting;
    const earlier = lookUp(byProblem, problemsOf(after));
    for (const entry of earlier) replaced.add(entry);
    const openedAtMs = Math.min(after.openedAtMs, ...earlier.map((entry) => entry.openedAtMs));
    const ticket = earlier.find((entry) => entry.ticket)?.ticket ?? after.ticket;
    return { ...sighting, after: { ...after, openedAtMs, ticket } };
  });
  const closed = closing.map(({ before, after }): EntryChange => ({
    before,
    after: replaced.has(after) ? { ...after, closedAs: 'replaced' } : after,
  }));
  return [...aged, ...closed];
}

/** An entry that changed its fingerprint still has the id that its first one gives. */
function unusedId({ repositoryId, branch }: BranchPlace, { id }: Finding, used: ReadonlySet<string>): string {
  let findingId = findingIdOf(repositoryId, undefined, branch, id);
  while (used.has(findingId)) findingId = deriveId('finding', findingId);
  return findingId;
}

function problemsOf({ file, kind, rule, aliases, package: affected }: Named): string[] {
  const name = affected && looseName(affected.name);
  return name === undefined ? [] : [rule, ...aliases].map((id) => JSON.stringify([file, kind, name, id]));
}

function copiesOf(named: Named): string[] {
  return problemsOf(named).map((problem) => problem + named.package?.version);
}

function indexOf<Item extends Named>(items: Iterable<Item>, keysOf: (item: Item) => string[]): Map<string, Item[]> {
  const index = new Map<string, Item[]>();
  for (const item of items) for (const key of keysOf(item)) index.set(key, [...(index.get(key) ?? []), item]);
  return index;
}

function lookUp<Item>(index: ReadonlyMap<string, Item[]>, keys: readonly string[]): Item[] {
  return keys.flatMap((key) => index.get(key) ?? []);
}
