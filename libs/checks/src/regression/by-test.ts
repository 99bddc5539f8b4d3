import { type TriedTest, tryRegressionTest } from '#builds';
import type { Exhibit, GuardHit } from '#domain';
import { applyPatch, memoryTree, type Tree, withFilesOf } from '#workspace';
import { buildJobOf, trialOf } from '../build/trial.js';
import { type Candidate, type Examined, historyOf } from '../check.js';
import { withoutComments } from '../comments.js';
import { replaysOf } from '../guard/guard.js';
import { introducingCommit, type Probed } from './introducing-commit.js';
import { nameAddedByFix } from './names-added.js';

/** Less could be printed by chance. */
const MIN_FAILURE_LENGTH = 10;
const FAULTS = {
  'fails-as-intended': 'present',
  passes: 'absent',
  'fails-otherwise': 'unknown',
  'not-run': 'unknown',
} as const;

/** Runs the fix's own test on the old code, on the fix, and on the commit that brought the fault in. */
export async function regressionByTest(candidate: Candidate, file: string): Promise<Examined> {
  const { tree, patch, request, proof } = candidate;
  const exhibits: Omit<Exhibit, 'check'>[] = [];
  const objection = (reason: string, { output }: Partial<TriedTest> = {}): Examined => ({
    problems: [{ file, reason: `The regression test ${reason}`.replace(/\.?$/, '.'), output }],
    exhibits,
  });
  const source = patch.find(({ path }) => path === file)?.content;
  const failure = proof?.failure ?? '';
  if (source === undefined) return objection(`is missing: the fix has no ${file}`);
  if (failure.length < MIN_FAILURE_LENGTH || !withoutComments(file, source).includes(failure)) {
    return objection(
      `needs a message of ${MIN_FAILURE_LENGTH} characters or more to fail with, written out in ${file}`,
    );
  }
  const added = await nameAddedByFix(file, patch, tree);
  if (added) return objection(`uses ${added}, which only the fix has, so without it an import is missing`);

  // It has run the fix already, and its result is remembered.
  await trialOf(candidate);
  const job = { ...buildJobOf(candidate), withTests: true };
  const run = (on: Tree): Promise<TriedTest> =>
    tryRegressionTest({ source, failure }, withFilesOf(on, memoryTree({ [file]: source }), new Set([file])), job);
  const shown = (place: string, tried: TriedTest, commit?: string): TriedTest => {
    exhibits.push({ title: `The test on ${place}`, commit, text: tried.output || tried.cause });
    return tried;
  };
  const unlessIntended = (place: string, tried: TriedTest): Examined | undefined => {
    if (tried.outcome === 'fails-as-intended') return undefined;
    if (tried.outcome === 'not-run') return { incomplete: `It could not be run on ${place}. ${tried.cause}`, exhibits };
    return tried.outcome === 'passes'
      ? objection(`does not fail on ${place}, or the project's test command does not run it`, tried)
      : objection(`fails on ${place}, but not for the reason intended, as ${tried.cause}`, tried);
  };

  const onHead = shown('the old code', await run(tree), request.commit);
  const unproven = unlessIntended('the old code', onHead);
  if (unproven) return unproven;

  const onFix = shown('the fix', await run(await applyPatch(tree, patch)));
  if (onFix.outcome === 'fails-as-intended') return objection('still fails with the fix', onFix);
  if (onFix.outcome !== 'passes') {
    return { incomplete: 'The test run does not pass with the fix, so the regression test is not shown to.', exhibits };
  }

  const [first, ...others] = await faultyLines(candidate);
  if (!first) return { incomplete: 'The guard shows no faulty line whose commit could be traced.', exhibits };
  const history = await historyOf(candidate);
  const probed = (tried: TriedTest): Probed & TriedTest => ({ ...tried, fault: FAULTS[tried.outcome] });
  const probe = async (commit: string): Promise<Probed & TriedTest> => probed(await run(history.tree(commit)));
  const { probed: onFirst, ...introducedIn } = await introducingCommit(
    history,
    [first, ...others],
    probed(onHead),
    probe,
  );
  const { commit, foundBy } = introducedIn;
  const place = `the introducing commit ${commit.slice(0, 7)}`;
  shown('the introducing commit', onFirst, commit);
  const passed = `${file} fails on ${place}, found by ${foundBy}, with ${JSON.stringify(failure)}, and passes on the fix.`;
  return { introducedIn, ...(unlessIntended(place, onFirst) ?? { exhibits, passed }) };
}

async function faultyLines(candidate: Candidate): Promise<readonly GuardHit[]> {
  return (await replaysOf(candidate)).flatMap(({ before }) => before.hits);
}
