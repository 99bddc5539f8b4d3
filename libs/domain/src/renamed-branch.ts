import type { BacklogEntry } from './backlog-entry.js';
import type { BacklogState } from './backlog-state.js';

/** An open finding, with what it was on the branches whose place its own has taken. */
export interface OpenFinding extends BacklogEntry {
  readonly formerly?: ReadonlyMap<string, Pick<BacklogEntry, 'remediationId' | 'openedAtMs'>>;
}

/** One that is gone, or no longer tracked. */
export interface FormerBranch extends Pick<BacklogState, 'branch' | 'scannedCommit' | 'findings'> {
  readonly wasDefault: boolean;
}

interface Heir {
  readonly isDefault: boolean;
  readonly firstCommit: string | undefined;
}

/** Ids hold a branch's name, so this is what lets a decline outlive that. */
export function withFormerNames(
  findings: readonly BacklogEntry[],
  heir: Heir,
  formerBranches: readonly FormerBranch[],
): readonly OpenFinding[] {
  const forebears = formerBranches
    .filter((former) => succeeds(heir, former))
    .map(({ branch, findings: entries }) => ({ branch, known: Map.groupBy(Object.values(entries), problemOf) }));
  if (forebears.length === 0) return findings;
  return findings.map((finding) => {
    const formerly = forebears.flatMap(({ branch, known }) => {
      const same = known.get(problemOf(finding)) ?? [];
      const entry = same.find(({ closedAs }) => !closedAs) ?? same[0];
      return entry ? [[branch, entry] as const] : [];
    });
    return { ...finding, formerly: new Map(formerly) };
  });
}

/** One remediation's findings, under the id and with the ages that they had on that branch, if they had any. */
export function asKnownOn(branch: string, findings: readonly OpenFinding[]): readonly BacklogEntry[] {
  const remediationId = findings.flatMap((it) => it.formerly?.get(branch) ?? [])[0]?.remediationId;
  if (!remediationId) return findings;
  return findings.map((it) => ({ ...it, remediationId, openedAtMs: (it.formerly?.get(branch) ?? it).openedAtMs }));
}

/** Suture hears of no rename. The default branch succeeds the one before it, and another the one that ended where it began. */
function succeeds({ isDefault, firstCommit }: Heir, { wasDefault, scannedCommit }: FormerBranch): boolean {
  return isDefault ? wasDefault : firstCommit !== undefined && firstCommit === scannedCommit;
}

/** A dependency's fingerprint changes with its version. */
function problemOf({ id, file, kind, rule, package: affected }: BacklogEntry): string {
  return affected ? JSON.stringify([file, kind, affected.name, rule]) : id;
}
