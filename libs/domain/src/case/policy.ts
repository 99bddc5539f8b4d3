import type { FixMethod } from '../brief.js';
import { type FindingKind, SEVERITIES, type Severity } from '../finding.js';

/** A finding's kind, with the method that fixes it. */
export const FIX_CLASSES = [
  'dependency-upgrade',
  'dependency-agent',
  'container-base-image',
  'container-agent',
  'code-codemod',
  'code-agent',
  'infrastructure-codemod',
  'infrastructure-agent',
] as const satisfies readonly `${FindingKind}-${FixMethod}`[];
export type FixClass = (typeof FIX_CLASSES)[number];

export const LEVELS = ['never', 'ask', 'build', 'auto'] as const;
export type Level = (typeof LEVELS)[number];

export interface Narrowing {
  readonly floor?: Severity;
  /** Of the daily budget. */
  readonly capPercent?: number;
  readonly watchOnly: boolean;
}

export interface CaseSettings {
  readonly autoOpen: boolean;
  readonly autoScope: boolean;
  readonly autoBuild: boolean;
  readonly maxOpening: number;
  readonly maxScoping: number;
  readonly maxBuilding: number;
  readonly minimumSeverity: Severity;
  readonly floor: Severity;
  readonly buildMinutes: number;
  /** Of those that a model writes. */
  readonly briefsADay: number;
  readonly autoMergesADay: number;
  readonly windowHours: number;
}

export interface CasePolicy extends CaseSettings {
  /** Grows with each change, so that a receipt can cite it. */
  readonly version: number;
  /** As they were set. `levelOf` gives the one in force. */
  readonly levels: Readonly<Partial<Record<FixClass, Level>>>;
  /** Undefined until it is first pressed. */
  readonly autoRemediation?: { readonly on: boolean; readonly by: string; readonly atMs: number };
  /** By repository. */
  readonly narrowings: Readonly<Record<string, Narrowing>>;
  /** The latest rollbacks and recurrences that dropped a class. */
  readonly dropCauseIds: readonly string[];
}

export const DEFAULT_CASE_SETTINGS: CaseSettings = {
  autoOpen: false,
  autoScope: false,
  autoBuild: false,
  maxOpening: 3,
  maxScoping: 3,
  maxBuilding: 3,
  minimumSeverity: 'high',
  floor: 'high',
  buildMinutes: 20,
  briefsADay: 25,
  autoMergesADay: 5,
  windowHours: 24,
};

export const CASE_LIMITS = {
  atOnce: { min: 1, max: 100 },
  buildMinutes: { min: 1, max: 90 },
  briefsADay: { min: 0, max: 10_000 },
  autoMergesADay: { min: 0, max: 1000 },
  windowHours: { min: 1, max: 336 },
  capPercent: { min: 0, max: 100 },
} as const;

export function isAtLeast(severity: Severity, least: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(least);
}

export function worseOf(a: Severity, b: Severity): Severity {
  return isAtLeast(a, b) ? a : b;
}

/** An incident or a ticket has no class, and is built like any other. */
export function levelOf({ levels, autoRemediation }: CasePolicy, fixClass: FixClass | undefined): Level {
  const level = (fixClass && levels[fixClass]) ?? 'build';
  return level === 'auto' && !autoRemediation?.on ? 'build' : level;
}

/** What holds in one repository. The organisation's floor may have risen past its own since that was set. */
export function rulesIn({ floor, narrowings }: CasePolicy, repositoryId: string): Required<Narrowing> {
  const own = narrowings[repositoryId];
  return {
    floor: worseOf(floor, own?.floor ?? floor),
    capPercent: own?.capPercent ?? 100,
    watchOnly: own?.watchOnly ?? false,
  };
}

/** What a repository's cases may spend in a day. */
export function capIn(policy: CasePolicy, repositoryId: string, dailyBudgetUsd: number): number {
  return (dailyBudgetUsd * rulesIn(policy, repositoryId).capPercent) / 100;
}
