import { verify } from 'node:crypto';
import { sha256 } from '../ids.js';

/** Of what a command printed. */
export const MAX_OUTPUT_LENGTH = 64_000;

/** How long a runner's call for jobs is held, when there is none. */
export const POLL_HOLD_MS = 20_000;

/** All that a runner is told of an action. It names no folder and no variable, so it can set none. */
export interface Job {
  readonly id: string;
  readonly argv: readonly string[];
  readonly timeoutSeconds: number;
  readonly untilMs: number;
  readonly signature: string;
}

export type JobReport =
  | { readonly outcome: 'finished'; readonly exitCode: number; readonly timedOut: boolean; readonly output: string }
  /** It did not start. */
  | { readonly outcome: 'refused'; readonly reason: string }
  /** The runner died after it had taken the job. */
  | { readonly outcome: 'interrupted' };

type Command = Pick<Job, 'argv' | 'timeoutSeconds'> & { readonly runnerId: string };

export function actionDigestOf({ runnerId, argv, timeoutSeconds }: Command): string {
  return `sha256:${sha256(JSON.stringify(['action', runnerId, argv, timeoutSeconds]))}`;
}

/** What the approvals service signs. The id keeps one approval from serving twice. */
export function sealPartsOf(actionId: string, digest: string, untilMs: number): string[] {
  return ['action-approval', actionId, digest, String(untilMs)];
}

/** A runner's own check of a job, by the key that it pinned when it enrolled. */
export function objectionToJob(
  job: Job,
  { runnerId, approvalKey }: { readonly runnerId: string; readonly approvalKey: string },
  nowMs: number,
): string | undefined {
  const signed = JSON.stringify(sealPartsOf(job.id, actionDigestOf({ ...job, runnerId }), job.untilMs));
  if (!verify(null, Buffer.from(signed), approvalKey, Buffer.from(job.signature, 'base64url'))) {
    return 'Its signature is not that of an approval of this command on this runner.';
  }
  return nowMs < job.untilMs ? undefined : "By the runner's clock, its approval has expired.";
}

/** An enrolment token or a credential. The prefix lets a secret scanner know one. */
export function runnerTokenOf(runnerId: string, secret: string): string {
  return `suture_runner_${runnerId}_${secret}`;
}

export function readRunnerToken(token: string): { readonly runnerId: string; readonly hash: string } | undefined {
  const [, runnerId, secret] = /^suture_runner_([\da-f]{20})_([\w-]{43})$/.exec(token) ?? [];
  return runnerId && secret ? { runnerId, hash: sha256(secret) } : undefined;
}
