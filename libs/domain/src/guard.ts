import { type Finding, isDependencyFinding, isSourceFinding } from './finding.js';
import { BUILT_IN } from './inventory.js';

/** Fires on a lockfile that has the package at a version which the advisories cover. */
export interface RangeGuard {
  readonly kind: 'range';
  readonly file: string;
  readonly ecosystem: string;
  readonly name: string;
  /** With their aliases. */
  readonly advisories: readonly string[];
  /** What the case knew to be vulnerable, which holds where those advisories are not at hand. */
  readonly spans: readonly { readonly from: string; readonly below: string | null }[];
  /** Vulnerable versions that the fix did not set out to move. */
  readonly tolerated: readonly string[];
}

/** Fires on a Dockerfile that starts from the image. */
export interface ImageGuard {
  readonly kind: 'image';
  readonly file: string;
  readonly image: string;
}

/** Fires on a file in which the rule finds more than the fix left there. */
export interface RuleGuard {
  readonly kind: 'rule';
  readonly file: string;
  readonly scanner: string;
  readonly rule: string;
  /** The ids of the rule's other findings in the file. */
  readonly tolerated: readonly string[];
}

/** Fires on a file whose code has `text`, and lacks `unless`. Spacing and comments do not count. */
export interface TextGuard {
  readonly kind: 'text';
  readonly file: string;
  readonly text: string;
  readonly unless: string | null;
}

/** Tells a fault's return. `replayGuard` of `#checks` replays one on a tree. */
export type Guard = RangeGuard | ImageGuard | RuleGuard | TextGuard;

export interface GuardHit {
  readonly file: string;
  readonly line: number;
  readonly endLine: number;
  /** As `lodash@4.17.20`. */
  readonly what: string;
}

/** The guards of a fix that clears `claimed`. `found` is all that the scan reported. */
export function guardsFor(claimed: readonly Finding[], found: readonly Finding[]): Guard[] {
  const ids = new Set(claimed.map(({ id }) => id));
  const left = Map.groupBy(
    found.filter(({ id }) => !ids.has(id)),
    subjectOf,
  );
  return [...Map.groupBy(claimed, subjectOf)].flatMap(([subject, same]) =>
    same.slice(0, 1).map((first) => guardOf(first, same, left.get(subject) ?? [])),
  );
}

function subjectOf(finding: Finding): string {
  const { kind, file } = finding;
  if (isSourceFinding(finding)) return JSON.stringify(['rule', file, finding.rule]);
  return JSON.stringify([kind, file, isDependencyFinding(finding) ? finding.package.name : finding.image]);
}

function guardOf(first: Finding, claimed: readonly Finding[], left: readonly Finding[]): Guard {
  const { file } = first;
  if (isSourceFinding(first)) {
    const { rule, scanners: [scanner = BUILT_IN] = [] } = first;
    return { kind: 'rule', file, scanner, rule, tolerated: left.map(({ id }) => id) };
  }
  if (first.kind === 'container') return { kind: 'image', file, image: first.image };

  const packages = claimed.filter(isDependencyFinding);
  const advisories = new Set(packages.flatMap(({ rule, aliases }) => [rule, ...aliases]));
  const spans = new Map(
    packages.map(({ package: { version }, fixedIn }) => [`${version} ${fixedIn}`, { from: version, below: fixedIn }]),
  );
  const moved = new Set(packages.map((it) => it.package.version));
  const stayed = left.filter(isDependencyFinding).filter(({ rule }) => advisories.has(rule));
  return {
    kind: 'range',
    file,
    ecosystem: first.package.ecosystem,
    name: first.package.name,
    advisories: [...advisories],
    spans: [...spans.values()],
    tolerated: [...new Set(stayed.map((it) => it.package.version)).difference(moved)],
  };
}

export function describeGuard(guard: Guard): string {
  switch (guard.kind) {
    case 'range':
      return `${guard.file} has no version of ${guard.name} that ${guard.advisories[0]} covers.`;
    case 'image':
      return `${guard.file} does not start from ${guard.image}.`;
    case 'rule':
      return `${guard.rule} does not return to ${guard.file}.`;
    case 'text':
      return `${guard.file} does not have ${JSON.stringify(guard.text)}${guard.unless === null ? '' : ` without ${JSON.stringify(guard.unless)}`}.`;
  }
}
