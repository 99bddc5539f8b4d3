import { type AttemptBrief, EMPTY_FIX, type Fix, isDependencyFinding, joinFixes, type Memory } from '#domain';
import { applyPatch } from '#workspace';
import type { AgentJob, Assistant } from './agent/assistant.js';
import type { RevisionBrief } from './agent/revise.js';
import { fixKnown } from './fixers.js';

export interface AttemptJob extends Omit<AgentJob, 'assistant'> {
  /** Undefined where no model is configured. */
  readonly assistant: Assistant | undefined;
}

/** One attempt at one target: what is known is done at once, and the agent takes what is left. */
export async function attempt({ findings, forAgent, avoid, givenUp }: AttemptBrief, given: AttemptJob): Promise<Fix> {
  const job = { ...given, avoid };
  const known = await governed(await fixKnown(findings, job), findings, job);
  const fix = joinFixes(known, { ...EMPTY_FIX, left: givenUp });
  if (forAgent.length === 0) return fix;
  const { fixCode } = await import('./agent/fix-code.js');
  return joinFixes(fix, await fixCode(forAgent, await applyPatch(job.tree, fix.patch), assisted(job)));
}

/** One attempt at what comments ask of a pull request's fix. */
export async function attemptRevision(brief: RevisionBrief, job: AttemptJob): Promise<Fix> {
  return (await import('./agent/revise.js')).revise(brief, assisted(job));
}

function assisted({ assistant, ...job }: AttemptJob): AgentJob {
  if (!assistant) throw new Error('This run has a model, and the fixer has none. Give both the same SUTURE_MODEL.');
  return { ...job, assistant };
}

/** A planned upgrade goes to the agent if persistent memories may bear on it, if it broke the build, or after a rejection. */
async function governed(fix: Fix, findings: AttemptBrief['findings'], job: AttemptJob): Promise<Fix> {
  const packages = findings.filter(isDependencyFinding);
  const lockfile = packages[0]?.file;
  if (lockfile === undefined || fix.claims.length === 0) return fix;
  const binding = (await job.memories.load()).filter(({ persistent }) => persistent);
  const { assistant } = job;
  if (!assistant || packages.length < findings.length) return unhonoured(fix, lockfile, binding);
  const broke = job.refuted.some(({ evidence }) => evidence.problems.some(({ output }) => output !== undefined));
  if (binding.length === 0 && !broke && !job.rejections?.length) return fix;
  const { adaptUpgrade } = await import('./agent/adapt-upgrade.js');
  return adaptUpgrade(lockfile, packages, fix, { ...job, assistant });
}

/** By id, since a memory can be deleted and a result cannot. */
function unhonoured(fix: Fix, file: string, memories: readonly Memory[]): Fix {
  if (memories.length === 0) return fix;
  const ids = memories.map(({ id }) => id).join(', ');
  const reason = `No model checked this fix against the persistent memories, so it could not honour ${ids}.`;
  return { ...fix, warnings: [...fix.warnings, { file, reason }] };
}
