import { messageOf } from '#domain';
import { findProgram } from '../programs/find-program.js';
import { inBrief, PROJECT_FOLDER, REPORT_PATH, runProgram } from '../programs/run-program.js';
import type { Findings, ScanJob, SnykCredentials } from '../scanner.js';
import { accessFor, type Product } from './access.js';
import { failedOn } from './reports.js';

const NO_CLI = "Snyk's CLI is not on PATH. Install it where Suture's scanner and verifier run: `npm install -g snyk`.";
const MAX_COMPLAINT_LINES = 20;
const JOB_FOLDER = new RegExp(`/\\S{0,300}?/${PROJECT_FOLDER}`, 'g');
const COMMANDS: Record<Product, readonly string[]> = {
  'open-source': ['test'],
  code: ['code', 'test'],
  container: ['container', 'test'],
  iac: ['iac', 'test'],
};
const FAILURES = new Map([
  [3, 'Snyk found nothing that it supports'],
  [69, 'Snyk is unavailable, so try again later'],
  [75, 'Snyk failed for the moment, so try again'],
]);

export interface Test {
  readonly product: Product;
  readonly args: readonly string[];
  /** All that the CLI sees of the repository. */
  readonly files: ReadonlyMap<string, string>;
  /** The files that are not scanned if it fails. */
  readonly subjects: readonly string[];
  /** Folders of build tools. */
  readonly tools?: readonly string[];
  /** Given the report of a run that completed, and what the CLI said. It throws if the report is unsound. */
  read(report: string, complaint: string): Promise<Partial<Findings>> | Partial<Findings>;
}

export type RunTest = (test: Test) => Promise<Partial<Findings>>;

/** Neither the CLI nor the credentials are looked for until a test is run. */
export function snykCli(job: ScanJob): RunTest {
  let asked: Promise<SnykCredentials> | undefined;
  return async (test) => {
    const { product, files, subjects, tools = [] } = test;
    const program = await findProgram('snyk');
    if (!program) throw new Error(NO_CLI);
    const credentials = await (asked ??= job.means.snykCredentials());
    const { hosts, env } = accessFor(product, credentials, job.choice.hosts);
    // A clean `code test` writes no file, but it does print its SARIF.
    const writesReport = product !== 'code';
    const command = [
      ['/usr/bin/env', ...Object.entries(env).map(([name, value]) => `${name}=${value}`), program.path],
      [...COMMANDS[product], ...test.args, `--org=${credentials.organisationId}`],
      writesReport ? `--json-file-output=${REPORT_PATH}` : '--sarif',
    ].flat();
    // These go on PATH, where the system's folder would hide the programs that the administrator put before it.
    const readable = [...program.readable, ...tools].filter((folder) => !/^(\/usr)?\/bin$/.test(folder));
    try {
      // It has no cache, in which a build could leave configuration for the next run.
      const ran = await runProgram({ name: 'Snyk', command, writesReport, files, readable, hosts }, job);
      const { exitCode, log } = ran;
      const report = ran.report.replaceAll(credentials.token, '***');
      if (exitCode > 1 || report === '') {
        const cause = FAILURES.get(exitCode) ?? (exitCode > 1 ? 'Snyk failed' : 'Snyk wrote no report');
        throw new Error(
          `${cause} (exit code ${exitCode}). ${complaintIn(writesReport ? log : `${log}\n${report}`)}`.trim(),
        );
      }
      return await test.read(report, complaintIn(log));
    } catch (error) {
      job.signal.throwIfAborted();
      return failedOn(subjects, messageOf(error));
    }
  };
}

/** What the proxy refused comes first, as the CLI tells of that only as a failure to connect or to log in. */
function complaintIn(log: string): string {
  const lines = log.split('\n').filter((line) => !/^(\s+at |Tip: |Picked up JAVA_|Testing .*\.\.\.$)/.test(line));
  const refused = lines.filter((line) => /^(The sandbox refused|Suture could not reach) /.test(line));
  const errors = lines.filter((line) => line.startsWith('[ERROR] '));
  const words = [...refused.slice(-2), ...(errors.length > 0 ? errors : lines.filter((it) => !refused.includes(it)))];
  return inBrief(words.slice(0, MAX_COMPLAINT_LINES).join(' ').replaceAll(JOB_FOLDER, '.'));
}
