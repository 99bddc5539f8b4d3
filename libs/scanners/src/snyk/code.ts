import { posix } from 'node:path';
import type { Result, Run } from 'sarif';
import { isDependencyFile } from '#dependencies';
import { WHOLE_PROJECT } from '#domain';
import { readSarif } from '../sarif/read-sarif.js';
import { PROJECT_FOLDER } from '../programs/run-program.js';
import type { Findings, ScanJob } from '../scanner.js';
import { identified } from '../source-findings.js';
import type { RunTest } from './cli.js';
import { codeExclusions, whyIgnored } from './policy.js';
import { readFiles } from './read-files.js';
import { combined, failedOn, passedOver } from './reports.js';

const SOURCE =
  /\.([cm]?[jt]s|[jt]sx|es6?|ejs|vue|html?|xml|py|go|java|jspx?|kt|scala|groovy|grt|gtpl|gvy|cs|aspx|vb|php|rb|erb|haml|rhtml|sli?m|swift|rs|dart|c|cc|[ch]pp|[ch]xx|h|apex|cls|trigger|tgr)$/;
/** Snyk Code's own limit. */
const MAX_FILE_BYTES = 2 ** 20;

interface Coverage {
  readonly files: number;
  readonly isSupported: boolean;
  /** A language's name, or an extension. */
  readonly lang: string;
}

/** One test. All of the project's source goes with it, since a value can come from a file that did not change. */
export async function testCode(job: ScanJob, asked: readonly string[], run: RunTest): Promise<Partial<Findings>> {
  const isSource = (path: string): boolean => SOURCE.test(path) && !isDependencyFile(path);
  const sources = asked.filter(isSource);
  if (sources.length === 0) return {};
  const excluder = await codeExclusions(job);
  const included = sources.filter((file) => !excluder(file));
  const context = (await job.tree.paths()).filter((path) => isSource(path) && !excluder(path));
  const { texts, unreadable } = await readFiles(job, included.length > 0 ? context : []);
  const files = new Map([...texts].filter(([, text]) => Buffer.byteLength(text) <= MAX_FILE_BYTES));
  // The CLI uploads no empty file.
  const empty = new Set([...files.keys()].filter((file) => files.get(file)?.trim() === ''));
  for (const file of empty) files.delete(file);
  const subjects = included.filter((file) => files.has(file));
  const large = included.filter((file) => texts.has(file) && !files.has(file) && !empty.has(file));
  const read = (report: string): Promise<Partial<Findings>> => readCodeReport(report, job, subjects, [...files.keys()]);

  return combined([
    ...sources.map((file) => (excluder(file) ? passedOver([file], `${excluder(file)} keeps it from Snyk Code.`) : {})),
    failedOn(large, 'Snyk Code reads no file over 1 MiB. Exclude it in .snyk if it is generated.'),
    {
      scanned: included.filter((file) => empty.has(file)),
      notScanned: unreadable.filter(({ file }) => included.includes(file)),
    },
    subjects.length > 0 ? await run({ product: 'code', args: ['--include-ignores'], files, subjects, read }) : {},
  ]);
}

export async function readCodeReport(
  report: string,
  { tree, nowMs }: Pick<ScanJob, 'tree' | 'nowMs'>,
  subjects: readonly string[],
  uploaded: readonly string[],
): Promise<Partial<Findings>> {
  const { results, errors, warnings, runs } = await readSarif(report, tree, PROJECT_FOLDER);
  const stray = results.find(({ draft }) => draft.file === WHOLE_PROJECT);
  if (stray) throw new Error(`Snyk reports a finding in ${stray.uri ?? 'no file'}, which is not in the project.`);

  const wanted = new Set(subjects);
  const drafts = results
    .filter(({ draft }) => wanted.has(draft.file))
    .map(({ draft, result }) => ({
      ...draft,
      kind: 'code' as const,
      ignored: isExpired(result, nowMs) ? undefined : draft.ignored,
    }));
  const { missed, count } = unanalysed(runs, uploaded);
  const failed = new Set([...missed, ...errors.flatMap(({ file }) => (file === WHOLE_PROJECT ? subjects : file))]);
  const reason = `Snyk Code did not analyse ${count - missed.length} of ${uploaded.length} files, and does not say which.`;
  return combined([
    failedOn([...wanted.intersection(failed)], `Snyk Code could not analyse it. ${errors[0]?.reason ?? ''}`.trim()),
    {
      findings: await identified(drafts, tree),
      scanned: [...wanted.difference(failed)],
      warnings: [...warnings, ...(count > missed.length ? [{ file: WHOLE_PROJECT, reason }] : [])],
      testsUsed: 1,
    },
  ]);
}

function isExpired({ suppressions }: Result, nowMs: number): boolean {
  const rules = (suppressions ?? []).map(({ properties }) => ({ expires: properties?.['expiration'] as unknown }));
  return whyIgnored(rules, nowMs) === undefined;
}

/** Snyk only counts the files that it analysed. They can be named when it failed on all, or on all of one extension. */
function unanalysed([run]: readonly Run[], uploaded: readonly string[]): { missed: readonly string[]; count: number } {
  const coverage = run?.properties?.['coverage'] as readonly Coverage[] | undefined;
  if (!coverage) return { missed: [], count: 0 };
  const analysed = coverage.reduce((sum, { files, isSupported }) => sum + (isSupported ? files : 0), 0);
  const byExtension = Map.groupBy(uploaded, (file) => posix.extname(file));
  const missed = coverage.flatMap(({ files, isSupported, lang }) => {
    const alike = byExtension.get(lang) ?? [];
    return !isSupported && alike.length === files ? alike : [];
  });
  return { missed: analysed === 0 ? uploaded : missed, count: uploaded.length - analysed };
}
