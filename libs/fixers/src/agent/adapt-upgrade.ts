import { z } from 'zod';
import { regenerateLockfile } from '#builds';
import { editableFiles, isLockfile, scanDependencies, upgradesBetween } from '#dependencies';
import {
  couldNotFix,
  type DependencyFinding,
  EMPTY_FIX,
  type Fix,
  joinFixes,
  judgeRescan,
  messageOf,
  type Patch,
  refuse,
} from '#domain';
import { applyPatch } from '#workspace';
import { planner } from '../planner/planner.js';
import type { AgentJob } from './assistant.js';
import { converse } from './converse.js';
import { Draft } from './draft.js';
import { diffOf, earlierAttempts } from './earlier-attempts.js';
import { fileTools } from './file-tools.js';
import { tool } from './tool.js';

const MAX_LISTED = 200;
const IS_ITS_OWN_MANIFEST = /(\.txt|go\.mod)$/;

const INSTRUCTIONS = `A planner has made a dependency upgrade that clears some vulnerabilities. Check it against the
memories, and against the failure or the rejection of an earlier attempt if you are shown one. If it is right as it is, say so and call
no tool. Otherwise change as little as you can:

- skip_package leaves a package as it was, and has the rest planned again. Call it before you edit.
- edit_file changes a manifest, after which the lockfile is regenerated. Add no dependency, and cross no major version.
- leave_out_lockfile publishes the manifests alone. They must then force the fixed versions by themselves, with a
  raised range or an override, since the fix is verified on a lockfile regenerated from them.

When you have finished, say in one sentence what you did, and call no more tools.`;

export function isWrittenByHand(file: string): boolean {
  return !isLockfile(file) || IS_ITS_OWN_MANIFEST.test(file);
}

/** Has the agent fit a planned fix of one lockfile to the memories, or to a build that it broke. */
export async function adaptUpgrade(
  lockfile: string,
  findings: readonly DependencyFinding[],
  first: Fix,
  job: AgentJob,
): Promise<Fix> {
  const manifests = (await editableFiles(job.tree, lockfile)).filter(
    (file) => file !== lockfile || isWrittenByHand(file),
  );
  const skipped = new Map<string, string>();
  let planned = first;
  let withLockfile = true;
  // The draft outlives each plan, so it reads through to the latest.
  const current = {
    paths: () => job.tree.paths(),
    read: async (path: string) => (await applyPatch(job.tree, planned.patch)).read(path),
  };
  const draft = new Draft(current, manifests);
  const describePlan = async (): Promise<string> => {
    const upgrades = planned.upgrades.slice(0, MAX_LISTED).map(({ name, from, to }) => `${name} ${from} to ${to}`);
    const manifestChanges = await diffOf(
      planned.patch.filter(({ path }) => manifests.includes(path)),
      job.tree,
    );
    return JSON.stringify({ lockfile, manifests, upgrades, manifestChanges }, null, 1);
  };

  const tools = [
    ...fileTools(draft),
    tool(
      'skip_package',
      'Leaves a vulnerable package as it was.',
      { name: z.string(), reason: z.string() },
      async ({ name, reason }) => {
        const names = new Set(findings.map((finding) => finding.package.name));
        if (!names.has(name)) throw refuse('NOT_FOUND', `The vulnerable packages are ${[...names].join(', ')}.`);
        if ((await draft.patch()).length > 0) throw refuse('TOO_LATE', 'Undo your edits first.');
        skipped.set(name, reason);
        draft.reset();
        planned = await planner(
          lockfile,
          findings.filter((finding) => !skipped.has(finding.package.name)),
          job,
        );
        return `The plan is now: ${await describePlan()}`;
      },
    ),
    tool('leave_out_lockfile', 'Publishes the manifests without the lockfile.', {}, () => {
      withLockfile = manifests.includes(lockfile);
      return 'The lockfile is left out. See that the manifests force each upgrade.';
    }),
  ];
  const prompt = [`The plan: ${await describePlan()}`, await earlierAttempts(job.refuted, manifests, job.tree)].join(
    '\n\n',
  );
  const { stopped, quote } = await converse({ instructions: INSTRUCTIONS, prompt, tools }, job);
  if (stopped) return { ...abandoned(first, stopped.reason), failure: stopped.isFailure ? stopped.reason : null };

  const left = findings.flatMap(({ id, package: { name } }) =>
    skipped.has(name)
      ? [
          {
            findingId: id,
            outcome: 'no-automatic-fix',
            reason: `The agent left it: ${quote(skipped.get(name) ?? '')}`,
          } as const,
        ]
      : [],
  );
  const edits = await draft.patch();
  const edited = joinFixes(planned, { ...EMPTY_FIX, patch: edits, left });
  if (planned.claims.length === 0 || (withLockfile && edits.length === 0)) return { ...edited, patch: planned.patch };
  const patch = edited.patch.filter(({ path }) => withLockfile || manifests.includes(path));
  return settled(lockfile, findings, { ...edited, patch }, withLockfile, job);
}

/** Regenerates the lockfile, and claims only what is gone from that. */
async function settled(
  lockfile: string,
  findings: readonly DependencyFinding[],
  fix: Fix,
  withLockfile: boolean,
  job: AgentJob,
): Promise<Fix> {
  let regenerated: Patch;
  try {
    regenerated = await regenerateLockfile({ ...job, tree: await applyPatch(job.tree, fix.patch), lockfile });
  } catch (error) {
    job.signal.throwIfAborted();
    return {
      ...EMPTY_FIX,
      left: [...fix.left, ...fix.claims.map((id) => couldNotFix(id, 'lockfile', messageOf(error)))],
    };
  }
  const whole = joinFixes(fix, { ...EMPTY_FIX, patch: regenerated });
  const scanOf = async (patch: Patch): Promise<readonly DependencyFinding[]> =>
    (await scanDependencies(await applyPatch(job.tree, patch), job.advisories, [lockfile])).findings;
  const [before, after] = [await scanOf([]), await scanOf(whole.patch)];
  const claimed = new Set(before.filter(({ id }) => fix.claims.includes(id)));
  const uncleared = new Set(judgeRescan({ claimed, before, after, hunks: new Map() }).uncleared.map(({ id }) => id));
  const names = new Set([...fix.upgrades, ...[...claimed].map((it) => it.package)].map(({ name }) => name));
  const reason = 'It is still in the lockfile that is regenerated from the changed manifest.';
  return {
    ...(withLockfile ? whole : fix),
    claims: fix.claims.filter((id) => !uncleared.has(id)),
    // The package manager chooses its own versions.
    upgrades: await upgradesBetween(job.tree, await applyPatch(job.tree, whole.patch), lockfile, names),
    left: [
      ...fix.left,
      ...findings.filter(({ id }) => uncleared.has(id)).map(({ id }) => couldNotFix(id, 'attempts-ran-out', reason)),
    ],
  };
}

/** A plan that could not be checked against the memories is not offered. */
function abandoned({ claims, left }: Fix, reason: string): Fix {
  return { ...EMPTY_FIX, left: [...left, ...claims.map((id) => couldNotFix(id, 'attempts-ran-out', reason))] };
}
