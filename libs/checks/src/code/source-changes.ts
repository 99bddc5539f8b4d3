import { isDependencyFile } from '#dependencies';
import { edited, filesInScopeOf, type Finding, type Hunk, isSourceFinding, type Lines, type Problem } from '#domain';
import { hunksBetween } from '#workspace';
import type { Candidate } from '../check.js';

/** A patched file that findings other than dependencies' are in or flow through, or that an agent's brief lists. */
export interface SourceChange {
  readonly path: string;
  readonly before: string;
  readonly after: string;
  readonly hunks: readonly Hunk[];
  /** Whether it is just what the rules themselves prescribe, which is an administrator's word and not a model's. */
  readonly isPrescribed: boolean;
  readonly flagged: readonly (Lines & { readonly id: string; readonly cwes: readonly string[] })[];
  readonly flow: readonly (Lines & { readonly id: string })[];
}

export interface Blame {
  readonly problems: Problem[];
  readonly culprits: string[];
}

export async function sourceChanges({ tree, patch, claimed, change, brief }: Candidate): Promise<SourceChange[]> {
  const sources = claimed.filter(({ kind }) => kind !== 'dependency');
  const each = patch.map(async ({ path, content: after }) => {
    const findings = sources.filter((finding) => filesInScopeOf(finding, change?.files).includes(path));
    const isUnflagged = findings.length === 0;
    if (isUnflagged && (brief?.method !== 'agent' || isDependencyFile(path))) return [];
    const before = (await tree.read(path)) ?? '';
    const flagged = findings.filter(({ file }) => file === path).map(placeOf);
    const flow = findings
      .filter(isSourceFinding)
      .flatMap(({ id, flow }) =>
        flow.filter(({ file }) => file === path).map(({ line }) => ({ id, line, endLine: line })),
      );
    const edits = findings.filter(isSourceFinding).flatMap((finding) => (finding.file === path ? finding.edits : []));
    // With no finding to say what a change is for, it can only be held to its syntax.
    const isPrescribed = isUnflagged || (edits.length > 0 && after === edited(before, edits));
    return [{ path, before, after, isPrescribed, hunks: await hunksBetween(before, after), flagged, flow }];
  });
  return (await Promise.all(each)).flat();
}

/** Lays each fault to the nearest claimed finding. */
export function blamed(
  { path, flagged, flow }: SourceChange,
  faults: readonly { line: number; reason: string }[],
): Blame {
  const nearest = (line: number): string[] => {
    const distance = (it: Lines): number => Math.max(it.line - line, line - it.endLine, 0);
    return [...flagged, ...flow]
      .sort((a, b) => distance(a) - distance(b))
      .slice(0, 1)
      .map(({ id }) => id);
  };
  return {
    problems: faults.map(({ reason }) => ({ file: path, reason: `The change to ${path} ${reason}` })),
    culprits: [...new Set(faults.flatMap(({ line }) => nearest(line)))],
  };
}

function placeOf(finding: Finding): SourceChange['flagged'][number] {
  return isSourceFinding(finding) ? finding : { ...finding, endLine: finding.line, cwes: [] };
}
