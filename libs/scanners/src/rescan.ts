import { type Evidence, type Finding, type Hunk, judgeRescan, mergedInto, type Patch, whyIncomplete } from '#domain';
import { applyPatch, hunksBetween } from '#workspace';
import { scannersOf } from './scanners.js';
import { type Baseline, guarded, type Survey } from './survey.js';

export interface Rescanned extends Omit<Evidence, 'problems'> {
  /** Why a scanner did not complete on a file that it had completed on before. */
  readonly incomplete: readonly string[];
  readonly testsUsed: Readonly<Record<string, number>>;
}

/** Has each scanner look once more, at all of a patch's files together. `claimed` are of the merged report. */
export async function rescan(
  survey: Survey,
  baseline: Baseline,
  patch: Patch,
  claimed: readonly Finding[],
): Promise<Rescanned> {
  const { means, nowMs, signal } = survey;
  const patched = new Set(patch.map(({ path }) => path));
  const fixed = await applyPatch(survey.tree, patch);
  const hunks = new Map<string, readonly Hunk[]>();
  // A lockfile's findings are not told apart by their lines, and it can be very long.
  const isUpgrade = claimed.length > 0 && claimed.every(({ kind }) => kind === 'dependency');
  for (const { path, content } of isUpgrade ? [] : patch) {
    hunks.set(path, await hunksBetween((await survey.tree.read(path)) ?? '', content));
  }

  const each = scannersOf(baseline, survey.choices).map(async (scanner) => {
    const earlier = baseline.find(([name]) => name === scanner.name)?.[1];
    if (!earlier) throw new Error(`The run has no first scan by ${scanner.name}.`);
    const merged = mergedInto(claimed, scanner.name, earlier.findings);
    const files = new Set([
      ...earlier.scanned.filter((file) => patched.has(file)),
      ...merged.keys().map(({ file }) => file),
    ]);
    const canWait = survey.preliminary && earlier.testsUsed !== undefined && merged.size === 0;
    if (files.size === 0 || canWait) return [];

    const tree = guarded(survey, scanner.choice, fixed, patched);
    const report = await scanner.scan({ tree, files, earlier, means, nowMs, signal });
    const inFiles = (findings: readonly Finding[]): Finding[] => findings.filter(({ file }) => files.has(file));
    const [before, after] = [inFiles(earlier.findings), inFiles(report.findings)];
    const {
      uncleared,
      introduced,
      culprits,
      alsoCleared = [],
    } = judgeRescan({ claimed: new Set(merged.keys()), before, after, hunks });
    const blamed = new Set(culprits);
    return [
      {
        uncleared: uncleared.map((finding) => merged.get(finding) ?? finding),
        introduced,
        alsoCleared,
        culprits: [...merged].filter(([own]) => blamed.has(own.id)).map(([, { id }]) => id),
        incomplete: whyIncomplete(files, report) ?? [],
        tests: report.testsUsed === undefined ? [] : [[scanner.name, report.testsUsed] as const],
      },
    ];
  });
  const results = (await Promise.all(each)).flat();
  const alsoCleared = results.flatMap((result) => result.alsoCleared);
  return {
    ...(alsoCleared.length > 0 && { alsoCleared }),
    uncleared: [...new Set(results.flatMap(({ uncleared }) => uncleared))],
    introduced: results.flatMap(({ introduced }) => introduced),
    culprits: results.flatMap(({ culprits }) => culprits),
    incomplete: results.flatMap(({ incomplete }) => incomplete),
    testsUsed: Object.fromEntries(results.flatMap(({ tests }) => tests)),
  };
}
