import type { AwaitedRelease } from './awaited-release.js';
import { describeFinding, type Finding, type PackageVersion } from './finding.js';
import { sha256 } from './ids.js';
import type { Proof, ProofEvidence } from './proof.js';
import type { FileNote } from './scan-report.js';

export interface FileChange {
  readonly path: string;
  /** The SHA-256 of the text that the change was made from, or null for a new file. */
  readonly beforeHash: string | null;
  readonly content: string;
}

export function changeTo(path: string, before: string, content: string): FileChange {
  return { path, beforeHash: sha256(before), content };
}

export type Patch = readonly FileChange[];

/** A package that a fix moved on purpose; what came and went with it is in the patch alone. */
export interface Upgrade {
  readonly file: string;
  readonly name: string;
  readonly from: string;
  readonly to: string;
}

/** Why a finding could not be fixed. */
export type Cause = 'attempts-ran-out' | 'false-positive' | 'strayed' | 'lockfile' | 'rescan';

export interface LeftFinding {
  readonly findingId: string;
  readonly outcome: 'no-automatic-fix' | 'could-not-fix';
  /** The planner gives none, as all that it fails at is the lockfile. */
  readonly cause?: Cause;
  readonly reason: string;
  /** A release of any of these may clear the way. */
  readonly blockedBy?: readonly AwaitedRelease[];
}

export function couldNotFix(findingId: string, cause: Cause, reason: string): LeftFinding {
  return { findingId, outcome: 'could-not-fix', cause, reason };
}

/** What a fixer makes of some findings. With nothing to claim, the patch is empty. */
export interface Fix {
  readonly patch: Patch;
  /** The ids of the findings that the patch is said to clear. */
  readonly claims: readonly string[];
  readonly upgrades: readonly Upgrade[];
  readonly left: readonly LeftFinding[];
  readonly warnings: readonly FileNote[];
  /** Why the fixer could not do its job at all, as with an unreachable registry. */
  readonly failure: string | null;
  /** Set by an agent that worked to a brief. */
  readonly proof?: Proof;
}

/** Begins the warning on a fix that takes a version younger than the minimum release age. */
export const NEWLY_PUBLISHED = 'Newly published, and taken because an advisory names it as the fix';

export function takesNewVersion({ warnings }: Fix): boolean {
  return warnings.some(({ reason }) => reason.startsWith(NEWLY_PUBLISHED));
}

/** What the checks on one fix found. The next attempt starts from it. */
export interface Evidence extends ProofEvidence {
  /** Claimed, and still there. */
  readonly uncleared: readonly Finding[];
  readonly introduced: readonly Finding[];
  /** Set where the rescan did not complete, though it may have found enough to fail. */
  readonly unscanned?: true;
  /** The ids of packages' findings that are gone too, though they were not claimed. */
  readonly alsoCleared?: readonly string[];
  /** The ids of claimed findings whose fix did harm, where that can be told. */
  readonly culprits: readonly string[];
  /** Whatever else a check objects to, with the package version at fault where there is one. */
  readonly problems: readonly Problem[];
}

/** In words, for the next attempt. */
export function objectionsIn({ problems, uncleared, introduced, unrun = [] }: Evidence): string[] {
  return [
    ...problems.map(({ reason, output }) => [reason, output].filter(Boolean).join('\n')),
    ...uncleared.map((finding) => `The rescan still reports ${describeFinding(finding)}.`),
    ...introduced.map((finding) => `It brought in ${describeFinding(finding)}: ${finding.title}`),
    ...unrun,
  ];
}

/** As a verdict stores it. */
export interface Refutation extends Evidence {
  readonly fixBlob: string;
}

export interface Problem extends FileNote {
  readonly package?: PackageVersion;
  /** The end of what a build or a test printed, when the fix broke it. */
  readonly output?: string;
}

/** The base commit and the changed files' contents determine the resulting tree. */
export function digestOf(base: { readonly repositoryId: string; readonly commit: string }, patch: Patch): string {
  const files = patch.map(({ path, content }) => `${sha256(content)} ${path}`).toSorted();
  return `sha256:${sha256(JSON.stringify([base.repositoryId, base.commit, files]))}`;
}
