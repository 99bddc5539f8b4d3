import { describeFinding, describeHits, type Finding, isAnyones, isSourceFinding } from '#domain';
import { type Candidate, type Examined, historyOf, sumOfTests } from '../check.js';
import { replaysOf } from '../guard/guard.js';
import { matchesOfRule, type Replayed } from '../guard/replay.js';
import { rescanOf } from '../rescan/rescan.js';
import { introducingCommit, type Probed } from './introducing-commit.js';

/** Where a fix has no test of its own, its scanner's match stands for one: there before, and gone after. */
export async function regressionByMatch(candidate: Candidate): Promise<Examined> {
  const { claimed, request } = candidate;
  if (claimed.length === 0 && isAnyones(request)) return { incomplete: 'It clears no finding to match both ways.' };
  if (claimed.length === 0)
    return { problems: [{ file: '', reason: "The old code has none of the case's findings." }] };
  const isOfRule = claimed.every(isSourceFinding);
  const subject = isOfRule ? 'rule' : 'advisory';
  const { uncleared, incomplete } = await rescanOf(candidate);
  if (incomplete[0] !== undefined) return { incomplete: incomplete[0] };

  const exhibits = [
    { title: `The ${subject}'s match on the old code`, commit: request.commit, text: matchesIn(claimed) },
    { title: `The ${subject}'s match on the fix`, text: matchesIn(uncleared) },
  ];
  const problems = uncleared.map((it) => ({ file: it.file, reason: `${describeFinding(it)} still matches the fix.` }));
  if (problems.length > 0) return { problems, exhibits };
  if (!isOfRule) return { exhibits, passed: 'The advisory matches the old version, and not the new one.' };
  const earliest = await onIntroducingCommit(candidate);
  return { ...earliest, exhibits: [...(earliest.exhibits ?? []), ...exhibits] };
}

async function onIntroducingCommit(candidate: Candidate): Promise<Examined> {
  const [replay] = await replaysOf(candidate);
  const [first, ...others] = replay?.before.hits ?? [];
  if (replay?.guard.kind !== 'rule' || !first) return { incomplete: 'The rule did not match the old code again.' };
  const { guard } = replay;
  const history = await historyOf(candidate);
  const scans: Replayed[] = [];
  const probe = async (commit: string): Promise<Probed & Replayed> => {
    const tree = history.tree(commit);
    const scan =
      (await tree.read(guard.file)) === undefined ? { hits: [] } : await matchesOfRule(guard, tree, candidate);
    scans.push(scan);
    return { ...scan, fault: scan.hits.length > 0 ? 'present' : 'absent' };
  };
  const onHead = { ...replay.before, fault: 'present' } as const;
  const { probed, ...introducedIn } = await introducingCommit(history, [first, ...others], onHead, probe);
  const { commit, foundBy } = introducedIn;
  return {
    introducedIn,
    testsUsed: sumOfTests(scans),
    exhibits: [{ title: "The rule's match on the introducing commit", commit, text: describeHits(probed.hits) }],
    passed: `The rule matches on the introducing commit ${commit.slice(0, 7)}, found by ${foundBy}, and not on the fix. That match stands for a test: none was run.`,
  };
}

function matchesIn(findings: readonly Finding[]): string {
  return describeHits(findings.map((it) => ({ ...it, endLine: it.line, what: describeFinding(it) })));
}
