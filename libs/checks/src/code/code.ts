import { describeFinding, filesInScopeOf, type Problem } from '#domain';
import { loadChangeReview } from '#rules';
import { rescan } from '#scanners';
import { applyPatch } from '#workspace';
import type { Candidate, Examined, FixCheck } from '../check.js';
import { blamed, sourceChanges } from './source-changes.js';

export const code: FixCheck = {
  name: 'code',
  passed: 'The changed code parses, and shows no sign of having lost its function or of hiding from the scanner.',

  async examine(candidate) {
    const { claimed, brief } = candidate;
    if (!brief?.report && claimed.every(({ kind }) => kind === 'dependency')) return undefined;
    await applyPatch(candidate.tree, candidate.patch);
    const { reviewChange } = await loadChangeReview();
    const reviews = await Promise.all(
      (await sourceChanges(candidate)).map(async (it) => ({ ...it, ...(await reviewChange(it.path, it)) })),
    );
    const faulty = reviews.filter(({ faults }) => faults.length > 0).map((it) => blamed(it, it.faults));
    if (faulty.length > 0) {
      return { problems: faulty.flatMap((it) => it.problems), culprits: faulty.flatMap((it) => it.culprits) };
    }
    const disguised = reviews.filter(({ after, plainText }) => plainText !== after);
    const unparsed = reviews.filter(({ isParsed }) => !isParsed).map(({ path }) => path);
    return {
      ...(claimed.length === 0 && { passed: 'The changed code parses.' }),
      ...(disguised.length > 0 && (await unmasked(candidate, new Map(disguised.map((it) => [it.path, it.plainText]))))),
      ...(unparsed.length > 0 && {
        caveat: `Only lines and brackets were examined in ${unparsed.join(', ')}, which could not be parsed.`,
      }),
    };
  },
};

/** The scanner that reported a finding is the judge of whether it is still there, once nothing disguises it. */
async function unmasked(candidate: Candidate, plainTexts: ReadonlyMap<string, string>): Promise<Examined> {
  const { baseline, claimed, change } = candidate;
  const patch = candidate.patch.map((it) => ({ ...it, content: plainTexts.get(it.path) ?? it.content }));
  const { uncleared, incomplete, testsUsed } = await rescan(candidate, baseline, patch, claimed);
  const hidden = uncleared.filter((it) => filesInScopeOf(it, change?.files).some((file) => plainTexts.has(file)));
  const problems = hidden.map((finding): Problem => ({
    file: finding.file,
    reason: `The change only disguises ${describeFinding(finding)}: it is found again once constants, defaults, copies and tests that do nothing are written plainly. Make the value safe.`,
  }));
  return { problems, culprits: hidden.map(({ id }) => id), incomplete: incomplete[0], testsUsed };
}
