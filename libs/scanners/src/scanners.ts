import { BUILT_IN, EMPTY_REPORT, ENTERED, FINDING_KINDS, type FindingKind, messageOf, WHOLE_PROJECT } from '#domain';
import { create, type ScannerChoice, ScannerChoiceSchema, ScannerType } from '#events';
import { inChildSpan } from '#telemetry';
import { builtin } from './builtin/builtin.js';
import { entered } from './builtin/entered.js';
import type { Findings, ScanJob, Scanner } from './scanner.js';
import type { Baseline } from './survey.js';

interface Listing {
  readonly name?: string;
  /** It is asked only when the others have ended. */
  readonly last?: boolean;
  /** It examines the dependencies of every manifest that it completes on. */
  readonly readsDependencies?: boolean;
  load(): Promise<Scanner>;
}

/** In the order in which their findings lead when they are merged. */
const SCANNERS = new Map<ScannerType, Listing>([
  [ScannerType.BUILTIN, { name: BUILT_IN, load: () => Promise.resolve(builtin) }],
  [
    ScannerType.SNYK,
    { name: 'Snyk', readsDependencies: true, load: async () => (await import('./snyk/snyk.js')).snyk },
  ],
  [ScannerType.SEMGREP, { name: 'Semgrep', load: async () => (await import('./semgrep/semgrep.js')).semgrep }],
  [
    ScannerType.DEPENDABOT,
    {
      name: 'Dependabot',
      last: true,
      readsDependencies: true,
      load: async () => (await import('./dependabot/dependabot.js')).dependabot,
    },
  ],
  [ScannerType.SARIF, { load: async () => (await import('./sarif/sarif.js')).sarif }],
]);

export interface ChosenScanner extends Omit<Listing, 'load'> {
  readonly name: string;
  readonly choice: ScannerChoice;
  /** A scanner that fails gives a report that says so. */
  scan(job: Omit<ScanJob, 'choice' | 'kinds'>, only?: readonly FindingKind[]): Promise<Findings>;
}

export function chosenScanners(choices: readonly ScannerChoice[], addsEntered = false): ChosenScanner[] {
  const unknown = choices.find(({ type }) => !SCANNERS.has(type));
  if (unknown || choices.length === 0) throw new Error('This run names no scanner, or one that Suture does not have.');
  const scanners = [...SCANNERS].flatMap(([type, listing]) =>
    choices.filter((choice) => choice.type === type).map((choice) => chosen(choice, listing)),
  );
  if (!addsEntered) return scanners;
  const choice = create(ScannerChoiceSchema, { kinds: ['dependency'] });
  return [chosen(choice, { name: ENTERED, load: () => Promise.resolve(entered) }), ...scanners];
}

/** Those of a scan that has been made. */
export function scannersOf(baseline: Baseline, choices: readonly ScannerChoice[]): ChosenScanner[] {
  return chosenScanners(
    choices,
    baseline.some(([name]) => name === ENTERED),
  );
}

function chosen(choice: ScannerChoice, listing: Listing): ChosenScanner {
  const name = listing.name ?? choice.name;
  const wanted = FINDING_KINDS.filter((kind) => choice.kinds.length === 0 || choice.kinds.includes(kind));
  return {
    ...listing,
    name,
    choice,
    async scan(job, only) {
      const kinds = new Set(wanted.filter((kind) => only?.includes(kind) ?? true));
      try {
        const scanner = await listing.load();
        return await inChildSpan(`scan ${name}`, { 'suture.scanner': name }, () => scanner({ ...job, choice, kinds }));
      } catch (error) {
        job.signal.throwIfAborted();
        const reason = `The ${name} scan did not complete: ${messageOf(error)}`;
        return { ...EMPTY_REPORT, notScanned: [{ file: WHOLE_PROJECT, reason, supported: true }] };
      }
    },
  };
}
