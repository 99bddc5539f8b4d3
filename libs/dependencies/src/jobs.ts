import type { Advisories } from '#advisories';
import type { DependencyFinding, Fix, ListingAnswer, ListingQuestion, PackageVersion, Problem } from '#domain';
import type { Tree } from '#workspace';
import type { Registries } from './registries.js';
import type { Tools } from './tools.js';

export interface FixPolicy {
  readonly allowMajor: boolean;
  readonly allowOverrides: boolean;
  readonly minimumReleaseAgeDays: number;
}

export interface FixJob {
  readonly tree: Tree;
  readonly lockfile: string;
  /** Only these are attempted. */
  readonly findings: readonly DependencyFinding[];
  /** Versions that a refuted attempt brought in. */
  readonly avoid: readonly PackageVersion[];
  readonly policy: FixPolicy;
  readonly advisories: Advisories;
  readonly registries: Registries;
  readonly tools: Tools;
  readonly nowMs: number;
  readonly signal: AbortSignal;
}

export interface AuditJob {
  readonly before: Tree;
  readonly after: Tree;
  readonly lockfile: string;
  /** Whether its author, unlike a fixer, may change the manifests at will. */
  readonly isFree?: boolean;
  readonly registries: Registries;
  readonly signal: AbortSignal;
}

export interface ListingJob {
  readonly questions: readonly ListingQuestion[];
  readonly registries: Registries;
  readonly signal: AbortSignal;
}

// All load their code on first use, so that a scan does not pay for it.

/** Every given finding ends up in `claims` or in `left`. An unreachable registry is a `failure`; an abort throws. */
export async function fixDependencies(job: FixJob): Promise<Fix> {
  return (await import('./fix.js')).fix(job);
}

/** What is wrong with a change, found without the planner. Throws if the registry cannot be reached. */
export async function auditChange(job: AuditJob): Promise<Problem[]> {
  return (await import('./audit.js')).audit(job);
}

/** What the registries list now, in the order of the questions. A failure or an abort is an answer too. */
export async function listReleases(job: ListingJob): Promise<ListingAnswer[]> {
  return (await import('./list-releases.js')).list(job);
}
