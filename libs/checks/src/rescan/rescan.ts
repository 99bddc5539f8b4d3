import { isAnyones } from '#domain';
import { scan, rescan as scanAgain } from '#scanners';
import { applyPatch } from '#workspace';
import { type Candidate, type Examined, type FixCheck, sumOfTests } from '../check.js';
import { onceFor } from '../once-for.js';

export const rescanOf = onceFor((it) => scanAgain(it, it.baseline, it.patch, it.claimed));

export const rescan: FixCheck = {
  name: 'rescan',
  passed: 'A second scan finds every claimed finding gone, and nothing new.',

  async examine(candidate) {
    const { claimed, strayClaims, brief } = candidate;
    if (isAnyones(candidate.request)) return ofAnyones(candidate);
    if ((claimed.length === 0 && !brief?.report) || strayClaims > 0) {
      return { problems: [{ file: '', reason: 'The fix claims no finding, or one that the run may not attempt.' }] };
    }
    const { incomplete, ...found } = await rescanOf(candidate);
    const passed = claimed.length === 0 ? { passed: 'A second scan of the changed files finds nothing new.' } : {};
    return { ...found, ...passed, incomplete: incomplete[0] };
  },
};

async function ofAnyones(candidate: Candidate): Promise<Examined> {
  const [{ incomplete, ...found }, added] = await Promise.all([rescanOf(candidate), inNewFiles(candidate)]);
  const isUseless = candidate.claimed.length === 0 && incomplete.length === 0;
  return {
    ...found,
    problems: isUseless ? [{ file: '', reason: 'It clears no finding.' }] : [],
    introduced: [...found.introduced, ...(added.introduced ?? [])],
    incomplete: incomplete[0] ?? added.incomplete,
    testsUsed: sumOfTests([found, added]),
    passed: 'A scan of the merge finds those that it clears gone, and nothing new.',
  };
}

/** A rescan looks only where the first scan did. */
async function inNewFiles(candidate: Candidate): Promise<Examined> {
  const { tree: base, patch } = candidate;
  const files = new Map(patch.filter(({ beforeHash }) => beforeHash === null).map(({ path }) => [path, null]));
  if (files.size === 0) return {};
  const { report } = await scan({
    ...candidate,
    tree: await applyPatch(base, patch),
    change: { base, files, deleted: [] },
  });
  const missed = report.notScanned.find(({ supported }) => supported);
  return {
    introduced: report.findings.filter(({ ignored }) => ignored === undefined),
    incomplete: missed && `${missed.file} was not scanned. ${missed.reason}`,
    testsUsed: Object.fromEntries(
      report.scanners.flatMap(({ name, testsUsed }) => (testsUsed ? [[name, testsUsed]] : [])),
    ),
  };
}
