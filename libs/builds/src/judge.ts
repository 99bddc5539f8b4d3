import type { Problem } from '#domain';
import { isWithin, placeOf } from './folders.js';
import { causeIn, failingTests, ranNoTests, showsRegistryTrouble, tailOf, withoutValues } from './logs.js';
import type { Ended, Step } from './script.js';

/** With neither, the check passed. */
export interface Judgement {
  /** What the fix broke. */
  readonly problems: readonly Problem[];
  /** Why the fix is not shown to be sound, though it may have broken nothing. */
  readonly incomplete?: string | undefined;
}

type Judgements = Readonly<Record<'build' | 'tests', Judgement>>;
export type Judged = Judgements & { readonly logs: readonly StepLog[] };

export interface Trial {
  readonly steps: readonly Step[];
  readonly withFix: readonly Ended[];
  /** Needed only where a step failed with the fix. */
  readonly without: readonly Ended[];
  /** The files that the patch changes. */
  readonly files: readonly string[];
  /** Its values are kept out of the judgement. */
  readonly environment: Readonly<Record<string, string>>;
}

const MAX_NAMED_TESTS = 3;
const SUBJECTS = {
  install: 'the install',
  'after-upgrade': 'the command after an upgrade',
  build: 'the build',
  tests: 'the test run',
};

/** Tests answer for an install or a build that the fix broke, but can pass beside a build that was broken before. */
export function judge(trial: Trial): Judgements {
  const judged = trial.steps.map((step, at) => ({ ...judgeStep(step, at, trial), phase: step.phase }));
  const building = judged.filter(({ phase }) => phase !== 'tests');
  const testing = judged.filter(({ phase, problems }) => phase !== 'build' || problems.length > 0);
  return { build: joined(building), tests: joined(testing) };
}

interface StepLog {
  readonly phase: Step['phase'];
  readonly title: string;
  readonly text: string;
}

/** The end of what each step printed with the fix. */
export function logsOf({ steps, withFix, environment }: Trial): StepLog[] {
  return steps.flatMap(({ phase, folder }, at) => {
    const end = withFix[at];
    if (!end) return [];
    const title = `With the fix, ${SUBJECTS[phase]} in ${placeOf(folder)} ${end.failed ? 'failed' : 'succeeded'}`;
    return { phase, title, text: tailOf(withoutValues(end.output, environment)).trim() || 'It printed nothing.' };
  });
}

function joined(judgements: readonly Judgement[]): Judgement {
  return {
    problems: judgements.flatMap(({ problems }) => problems),
    incomplete: judgements.find(({ incomplete }) => incomplete)?.incomplete,
  };
}

function judgeStep({ phase, folder }: Step, at: number, { withFix, without, files, environment }: Trial): Judgement {
  const subject = `${SUBJECTS[phase]} in ${placeOf(folder)}`;
  const unproven = (incomplete: string): Judgement => ({ problems: [], incomplete });
  const [now, before] = [withFix[at], without[at]];
  if (!now) return unproven(`The job ended before ${subject} did.`);
  if (!now.failed) {
    const isEmpty = phase === 'tests' && ranNoTests(now.output);
    return isEmpty ? unproven(`No test was found by ${subject}. Set the repository's test command.`) : { problems: [] };
  }

  const output = withoutValues(now.output, environment);
  if (phase === 'install' && showsRegistryTrouble(now.output)) {
    return unproven(`A registry did not answer ${subject}. Check it, and try again. It said: ${causeIn(output)}`);
  }
  if (!before) return unproven(`Without the fix the install fails, and with it ${subject}: ${causeIn(output)}`);
  const known = failingTests(before.output);
  // A failure that names no test, such as a compiler's, may hide any number of them.
  const canTell = phase === 'tests' && (!before.failed || known.size > 0);
  const added = canTell ? [...failingTests(now.output).difference(known)] : [];
  if (before.failed && added.length === 0) {
    const remedy = "Mend it, or set the repository's commands";
    return unproven(
      `It proves nothing, as ${subject} fails without the fix too. ${remedy}. It said: ${causeIn(output)}`,
    );
  }
  const named = withoutValues(added.slice(0, MAX_NAMED_TESTS).join('; '), environment);
  const reason = `The fix breaks ${subject}: ${named || causeIn(output)}`.replace(/\.?$/, '.');
  return { problems: [{ file: blamed(files, folder, output), reason, output: tailOf(output) }] };
}

/** The one changed file that can be at fault, or none in particular. */
function blamed(files: readonly string[], folder: string, output: string): string {
  const narrowings = [
    files,
    files.filter((file) => isWithin(folder, file)),
    files.filter((file) => output.includes(file)),
  ];
  return narrowings.find((some) => some.length === 1)?.[0] ?? '';
}
