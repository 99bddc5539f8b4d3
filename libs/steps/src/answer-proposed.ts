import { loadAdvisories } from '#advisories';
import { type Candidate, runChecks, sumOfTests } from '#checks';
import { editableFiles, isLockfile, upgradesBetween } from '#dependencies';
import {
  digestOf,
  EMPTY_FIX,
  type Finding,
  type Fix,
  getJson,
  isDependencyFinding,
  isSourceFinding,
  type Patch,
  type Problem,
  putJson,
  type Refutation,
  type ScanReport,
  settleClaims,
  type Upgrade,
} from '#domain';
import { create, present, type VerdictReached, VerdictReachedSchema, type VerdictRequested } from '#events';
import { type Baseline, rescan } from '#scanners';
import { applyPatch, type Difference, type GitStore, TooLarge, type Tree, withFilesOf } from '#workspace';
import type { VerdictContext } from './answer-verdict.js';
import { briefOf, surveyOf } from './step-context.js';

interface Context extends VerdictContext {
  /** Holds the head and its merge base, beside the run's commit. */
  readonly checkout: GitStore;
}

/** `tree` with `patch` is what a merge would give. With an obstacle there is no such thing to check. */
interface Merged extends Difference {
  readonly digest: string;
  readonly tree: Tree;
  readonly obstacle?: Problem;
}

/** The findings that a pull request is about, and those of them that it is held to. */
interface Stake extends Pick<Candidate, 'claimed'> {
  readonly atStake: readonly Finding[];
  /** Why a finding is not claimed, by its id, where that is not simply because it is still there. */
  readonly doubts?: ReadonlyMap<string, string>;
  readonly testsUsed?: Readonly<Record<string, number>>;
}

/** Checks a pull request's head, as merged onto the run's commit. Nothing that the pull request says is believed. */
export async function answerProposed(step: VerdictRequested, context: Context): Promise<VerdictReached> {
  const { request, blobs, registries, checkout } = context;
  const { headCommit, fixBlob: builtBlob } = present(request.proposed);
  const [built, { findings }, baseline, merged] = await Promise.all([
    builtBlob ? getJson<Fix>(blobs, builtBlob) : undefined,
    getJson<ScanReport>(blobs, step.reportBlob),
    getJson<Baseline>(blobs, step.baselineBlob),
    mergedOf(context),
  ]);
  const { patch, tree, digest } = merged;
  const survey = surveyOf({ ...context, tree }, loadAdvisories(blobs, step.advisoriesBlob));
  const stake = built
    ? stakeOfBuild(built, findings)
    : await stakeOfChange(merged, findings, context.tree, (claimed) => rescan(survey, baseline, patch, claimed));
  const isSpent = built?.claims.length && stake.claimed.length === 0;
  const spent = { file: '', reason: `${request.branch} no longer has the findings that this fixes.` };
  const obstacle = merged.obstacle ?? (isSpent ? spent : undefined);
  const { checks, evidence, testsUsed } = await runChecks({
    ...survey,
    patch,
    claimed: stake.claimed,
    strayClaims: 0,
    baseline,
    registries,
    request,
    obstacle,
    brief: await briefOf(context),
    proof: built?.proof,
    found: findings,
    history: context.history,
  });
  const fixBlob = await putJson(blobs, {
    ...(built ?? EMPTY_FIX),
    patch,
    upgrades: await upgradesIn(merged, stake.atStake),
    ...settleClaims({ ...stake, checks, evidence }),
  } satisfies Fix);
  // A path that git itself would refuse to check out has no diff to show.
  const diff = patch.length > 0 ? await checkout.diff(request.commit, patch).catch(() => '') : '';
  return create(VerdictReachedSchema, {
    digest,
    headCommit,
    fixBlob,
    checks,
    testsUsed: sumOfTests([stake, { testsUsed }]),
    evidenceBlob: await putJson(blobs, { ...evidence, fixBlob } satisfies Refutation),
    diffBlob: await blobs.put(Buffer.from(diff)),
  });
}

async function mergedOf({ request, checkout, tree }: Context): Promise<Merged> {
  const { repositoryId, commit: target, branch } = request;
  const { headCommit: head, mergeBaseCommit: base, fixBlob } = present(request.proposed);
  const blocked = (digest: string, reason: string, file = ''): Merged => {
    return { digest, tree, patch: [], others: [], obstacle: { file, reason } };
  };
  try {
    const own = await checkout.difference(base, head);
    const digest = digestOf({ repositoryId, commit: base }, [...own.patch, ...standInsFor(own)]);
    const result = await checkout.mergeOnto({ base, target, head });
    if (!result) return blocked(digest, `It conflicts with ${branch}, so there is no merge to check.`);
    const { patch, others } = await checkout.difference(target, result);
    // No brief can allow these, and the digest would not show them to an approver.
    const [odd] = fixBlob ? [...own.others, ...others] : [];
    if (odd) return blocked(digest, `It deletes ${odd.path}, or changes it other than as text.`, odd.path);
    if (patch.length + others.length === 0) return blocked(digest, `Merging it would change nothing on ${branch}.`);
    const paths = new Set(others.map(({ path }) => path));
    return { digest, patch, others, tree: paths.size > 0 ? withFilesOf(tree, checkout.tree(result), paths) : tree };
  } catch (error) {
    if (error instanceof TooLarge) return blocked(digestOf({ repositoryId, commit: head }, []), error.message);
    throw error;
  }
}

/** No path has a NUL, so none of these is taken for a file's text. */
function standInsFor({ others }: Difference): Patch {
  return others.map(({ path, mode, object }) => ({ path: `\0${path}`, beforeHash: null, content: mode + object }));
}

function stakeOfBuild({ claims }: Fix, findings: readonly Finding[]): Stake {
  const ids = new Set(claims);
  const claimed = findings.filter(({ id }) => ids.has(id));
  return { atStake: claimed, claimed };
}

/** Anyone's pull request makes no claims, so a first rescan says what it can claim. */
async function stakeOfChange(
  { patch, others }: Merged,
  findings: readonly Finding[],
  target: Tree,
  scanAgain: (claimed: readonly Finding[]) => ReturnType<typeof rescan>,
): Promise<Stake> {
  const unread = new Set(others.map(({ path }) => path));
  const changed = unread.union(new Set(patch.map(({ path }) => path)));
  const touched = new Set(changed);
  for (const lockfile of new Set(findings.map(({ file }) => file).filter(isLockfile))) {
    const files = await editableFiles(target, lockfile).catch(() => []);
    if (files.some((file) => changed.has(file))) touched.add(lockfile);
  }
  const atStake = findings.filter(
    (it) =>
      it.ignored === undefined &&
      (touched.has(it.file) || (isSourceFinding(it) && it.flow.some(({ file }) => changed.has(file)))),
  );
  const tried = atStake.filter(({ file }) => !unread.has(file));
  const { uncleared = [], incomplete = [], testsUsed = {} } = tried.length > 0 ? await scanAgain(tried) : {};
  const doubts = new Map(
    atStake.flatMap(({ id, file }): [string, string][] => {
      if (unread.has(file))
        return [[id, 'Its file is deleted, or changed other than as text, so it was not scanned again.']];
      return incomplete[0] === undefined ? [] : [[id, `The rescan did not complete. ${incomplete[0]}`]];
    }),
  );
  const staying = new Set(uncleared.map(({ id }) => id));
  return { atStake, claimed: tried.filter(({ id }) => !staying.has(id) && !doubts.has(id)), doubts, testsUsed };
}

async function upgradesIn({ tree, patch }: Merged, findings: readonly Finding[]): Promise<Upgrade[]> {
  const after = await applyPatch(tree, patch);
  const inLockfiles = findings.filter(isDependencyFinding).filter(({ file }) => isLockfile(file));
  const each = [...Map.groupBy(inLockfiles, ({ file }) => file)].map(([file, inFile]) =>
    // The checks object to a lockfile that cannot be read.
    upgradesBetween(tree, after, file, new Set(inFile.map((it) => it.package.name))).catch(() => []),
  );
  return (await Promise.all(each)).flat();
}
