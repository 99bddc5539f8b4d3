import { changeTo, EMPTY_FIX, type FileChange, type Fix, getJson, hasNoFinding, type Patch } from '#domain';
import { type CombinationRequested, present } from '#events';
import { mergeTexts } from '#fixers';
import type { Tree } from '#workspace';
import { type FixerAnswer, offer, openStep } from './fixer-step.js';
import type { StepContext } from './step-context.js';

/** Merges an approved fix onto its branch's new head. Nothing is planned again: that would be a fix nobody approved. */
export async function answerCarry(
  step: CombinationRequested,
  context: StepContext,
  origin: Tree,
): Promise<FixerAnswer> {
  const { request, blobs, tree } = context;
  const [{ findings }, fix] = await Promise.all([
    openStep(step, context),
    getJson<Fix>(blobs, present(request.carried).fixBlob),
  ]);
  const remaining = new Set(findings.map(({ id }) => id));
  const claims = fix.claims.filter((id) => remaining.has(id));
  const patch = await mergedOnto(tree, fix.patch, origin);
  const isNeeded = claims.length > 0 || hasNoFinding(request);
  if (patch && isNeeded) return offer({ ...fix, patch, claims }, context);

  const why = isNeeded ? 'the two conflict' : 'its findings are no longer there';
  const failure = `${request.branch} has moved since the approved fix was made, and ${why}. Re-run it to start afresh.`;
  return offer({ ...EMPTY_FIX, failure }, context);
}

/** A patch that was made from `origin`, as a patch to `tree`. Undefined where the two conflict. */
export async function mergedOnto(tree: Tree, patch: Patch, origin: Tree): Promise<Patch | undefined> {
  const merged: FileChange[] = [];
  for (const change of patch) {
    const [then, now] = await Promise.all([origin.read(change.path), tree.read(change.path)]);
    if (then === now) {
      merged.push(change);
      continue;
    }
    if (then === undefined || now === undefined) return undefined;
    const content = await mergeTexts(then, now, change.content);
    if (content === undefined) return undefined;
    if (content !== now) merged.push(changeTo(change.path, now, content));
  }
  return merged;
}
