import {
  describeGuard,
  describeHits,
  type Exhibit,
  type Guard,
  type GuardHit,
  guardsFor,
  isAnyones,
  type Problem,
} from '#domain';
import { applyPatch } from '#workspace';
import { type Candidate, type FixCheck, sumOfTests } from '../check.js';
import { onceFor } from '../once-for.js';
import { type Replayed, replayGuard } from './replay.js';

/** Less would match by chance. */
const MIN_TEXT_LENGTH = 6;

interface Replay {
  readonly guard: Guard;
  readonly before: Replayed;
  readonly after: Replayed;
}

/** Each guard on the code without the fix, and with it. Only a fault with no finding takes its guard from the fixer. */
export const replaysOf = onceFor(async (candidate: Candidate): Promise<Replay[]> => {
  const { tree, patch, claimed, found = claimed, proof } = candidate;
  const fixed = await applyPatch(tree, patch);
  const offered = proof?.guard ? [proof.guard] : [];
  const replays: Replay[] = [];
  for (const guard of claimed.length > 0 ? guardsFor(claimed, found) : offered) {
    const before = await replayGuard(guard, tree, candidate);
    replays.push({ guard, before, after: await replayGuard(guard, fixed, candidate) });
  }
  return replays;
});

export const guard: FixCheck = {
  name: 'guard',
  passed: 'The guard fires on the old code, and not on the new.',
  runsNoCode: () => true,

  async examine(candidate) {
    const replays = await replaysOf(candidate);
    const [first] = replays;
    if (!first && isAnyones(candidate.request)) return { incomplete: 'It clears no finding to guard against.' };
    if (!first) return { problems: [{ file: '', reason: 'The fix comes with no guard.' }] };
    return {
      problems: replays.flatMap((it) => objectionTo(it, candidate) ?? []),
      caveat: replays.length === 1 ? `It holds that ${describeGuard(first.guard)}` : undefined,
      guards: replays.map((it) => it.guard),
      exhibits: [
        { ...exhibit('The guard on the old code', replays, 'before'), commit: candidate.request.commit },
        exhibit('The guard on the fix', replays, 'after'),
      ],
      testsUsed: sumOfTests(replays.flatMap(({ before, after }) => [before, after])),
    };
  },
};

function objectionTo({ guard, before, after }: Replay, { patch, brief }: Candidate): Problem | undefined {
  const objection = (reason: string): Problem => ({ file: guard.file, reason: `The guard ${reason}` });
  const place = ({ file, line }: GuardHit): string => `${file}:${line}`;
  if (guard.kind === 'text') {
    if (guard.file === brief?.testFile || !patch.some(({ path }) => path === guard.file)) {
      return objection(`is on ${guard.file}, which is not code that the fix changes.`);
    }
    if ([guard.text, guard.unless ?? guard.text].some((it) => it.replaceAll(/\s+/g, '').length < MIN_TEXT_LENGTH)) {
      return objection(`would match by chance. Give it at least ${MIN_TEXT_LENGTH} characters of code.`);
    }
  }
  if (before.hits.length === 0)
    return objection(`does not fire on the old code of ${guard.file}, so it guards nothing.`);
  return after.hits[0] && objection(`still fires with the fix, at ${place(after.hits[0])}.`);
}

function exhibit(title: string, replays: readonly Replay[], side: 'before' | 'after'): Omit<Exhibit, 'check'> {
  return { title, text: describeHits(replays.flatMap((it) => it[side].hits)) };
}
