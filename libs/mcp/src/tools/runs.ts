import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { accepted } from '#client';
import { activityOf } from '#reports';
import {
  RunDetailDocument,
  RunDiffDocument,
  RunProgressDocument,
  RunsDocument,
  ScanDocument,
} from '../operations.generated.js';
import { CURSOR, NEXT, nextOf, PAGE, pageArguments, pieceOf } from '../paging.js';
import { type Call, found, idOf, READS, STARTS_WORK, tool } from '../tool.js';
import { firstOf, untrusted } from '../untrusted.js';
import { PULL_REQUEST } from './pull-request.js';
import { onlyRepository, REPOSITORY, REPOSITORY_NAMED, repositoryIdOf } from './repositories.js';

/** Most clients give up on a call after a minute. */
const MAX_WAIT_SECONDS = 50;
const DIFF_PIECE_LENGTH = 20_000;

export const RUN = z.object({
  id: z.string(),
  repository: REPOSITORY_NAMED,
  goal: z.enum(['SCAN', 'FIX', 'UNDO', 'VERIFY']),
  status: z
    .enum(['RUNNING', 'AWAITING_APPROVAL', 'COMPLETED', 'FAILED', 'CANCELLED'])
    .describe('COMPLETED does not mean fixed: see `fixedCount`. Only a person can end AWAITING_APPROVAL.'),
  reason: untrusted('Why it failed or was cancelled.', 1000).nullable(),
  branch: untrusted(''),
  commit: z.string(),
  pullRequest: z.number().nullable().describe('The pull request that it works on, if it was asked for there.'),
  findingCount: z.number(),
  fixedCount: z.number(),
  startedAt: z.string(),
  endedAt: z.string().nullable(),
});

const CHECK = z.object({
  name: z.string(),
  status: z.enum(['PASS', 'FAIL', 'PENDING', 'DID_NOT_RUN', 'NOT_APPLICABLE']),
  summary: untrusted('', 1000),
});

export const RUN_TOOLS = [
  tool({
    name: 'scan_repository',
    title: 'Scan a repository',
    description: "Starts a scan of a branch's present head, and returns its run at once. It pushes nothing.",
    annotations: STARTS_WORK,
    input: { repository: REPOSITORY, branch: z.string().optional().describe('In place of the default branch.') },
    output: { run: RUN },
    async answer({ repository, branch }, { client }) {
      const repositoryId = await repositoryIdOf(client, repository);
      return { run: accepted((await client.request(ScanDocument, { repositoryId, branch })).startRun) };
    },
  }),

  tool({
    name: 'list_runs',
    title: 'List runs',
    description: 'Lists scans and fixes, newest first.',
    annotations: READS,
    input: { repository: REPOSITORY.optional(), ...PAGE },
    output: { runs: z.array(RUN), ...NEXT },
    async answer(input, { client }) {
      const only = await onlyRepository(client, input.repository);
      const { runs } = await client.request(RunsDocument, { ...only, ...pageArguments(input) });
      return { runs: runs.nodes, ...nextOf(runs) };
    },
  }),

  tool({
    name: 'follow_run',
    title: 'Follow a run',
    description:
      'Waits until a run ends or is held for approval, and gives its result: its checks and its pull request. ' +
      'If the status is still RUNNING when the wait is over, call it again. Stopping the wait does not stop the run.',
    annotations: READS,
    input: {
      runId: idOf('a run'),
      waitSeconds: z.int().min(0).max(MAX_WAIT_SECONDS).default(30).describe('0 reads it without waiting.'),
    },
    output: {
      run: RUN.describe('Has another id than was asked for, where a second run carries on an approved fix.'),
      activity: z.string().nullable().describe('What it is doing, while it is RUNNING.'),
      checks: z.array(CHECK).describe('The verdict on its latest fix.'),
      pullRequest: PULL_REQUEST.nullable(),
      approvalId: z.string().nullable().describe('While it is held: for a person, as `suture approvals show <id>`.'),
      notScanned: firstOf(z.object({ file: untrusted(''), reason: untrusted('') }), 20, 'Files not examined.'),
      notScannedCount: z.number(),
    },
    async answer({ runId, waitSeconds }, call) {
      const id = await waitFor(runId, waitSeconds, call);
      const run = found((await call.client.request(RunDetailDocument, { id })).run, 'run');
      const { status, events, fixes, fixRequest, approval, notScanned } = run;
      return {
        run,
        activity: status === 'RUNNING' ? activityOf(events) : null,
        checks: (fixes.findLast((fix) => fix.status !== 'REFUTED') ?? fixes.at(-1))?.checks ?? [],
        pullRequest: fixRequest,
        approvalId: approval?.status === 'WAITING' ? approval.id : null,
        notScanned,
        notScannedCount: notScanned.length,
      };
    },
  }),

  tool({
    name: 'get_run_diff',
    title: "Read a run's diff",
    description:
      `Gives the verified fix that a run came to, as a unified diff in pieces of ${DIFF_PIECE_LENGTH} characters. ` +
      'Join the pieces with nothing between them.',
    annotations: READS,
    input: { runId: idOf('a run'), cursor: CURSOR },
    output: { diff: untrusted('Null if the run has no verified fix.', Infinity).nullable(), ...NEXT },
    async answer({ runId, cursor }, { client }) {
      const { patch } = found((await client.request(RunDiffDocument, { id: runId })).run, 'run');
      const { piece, nextCursor } = pieceOf(Array.from(patch ?? ''), DIFF_PIECE_LENGTH, cursor);
      return { diff: patch && piece.join(''), nextCursor };
    },
  }),
];

/** Gives the id of the run, or of the one that continues it. Each look checks the caller's token anew. */
async function waitFor(runId: string, seconds: number, { client, signal, report }: Call): Promise<string> {
  const startedAtMs = performance.now();
  for (let id = runId, pauseMs = 250; ; pauseMs = Math.min(pauseMs * 1.2, 2000)) {
    const { status, continuedAs, events } = found((await client.request(RunProgressDocument, { id })).run, 'run');
    const waitedMs = performance.now() - startedAtMs;
    const leftMs = seconds * 1000 - waitedMs;
    if (continuedAs) {
      id = continuedAs;
    } else if (status === 'RUNNING' && leftMs > 0) {
      await report({ progress: waitedMs / 1000, total: seconds, message: activityOf(events) });
      await sleep(Math.min(pauseMs, leftMs), undefined, { signal });
    } else {
      return id;
    }
  }
}
