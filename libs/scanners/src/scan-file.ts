import { type Finding, whyIncomplete } from '#domain';
import type { Tree } from '#workspace';
import { chosenScanners } from './scanners.js';
import { guarded, type Survey } from './survey.js';

/** What the named scanner finds in one file of `tree`. Throws where it does not complete on it. */
export async function scanFile(
  survey: Survey,
  { scanner: name, file }: { readonly scanner: string; readonly file: string },
  tree: Tree,
): Promise<{ findings: Finding[]; testsUsed: Record<string, number> }> {
  const { means, nowMs, signal } = survey;
  const scanner = chosenScanners(survey.choices).find((it) => it.name === name);
  if (!scanner) throw new Error(`${name} is no longer one of the repository's scanners.`);
  const files = new Set([file]);
  const report = await scanner.scan(
    { tree: guarded(survey, scanner.choice, tree, files), files, means, nowMs, signal },
    ['code', 'infrastructure'],
  );
  const gap = whyIncomplete(files, report);
  if (gap !== undefined) throw new Error(gap);
  return {
    findings: report.findings.filter((finding) => finding.file === file),
    testsUsed: report.testsUsed === undefined ? {} : { [name]: report.testsUsed },
  };
}
