import {
  type BacklogEntry,
  branchBacklog,
  type BranchFacts,
  branchHead,
  branchIdOf,
  caseFile,
  type FixQueue,
  type FixRequest,
  nextStep,
  objectionToBuilding,
  openFindings,
  ownPullRequest,
  publication,
  type QueueFacts,
  readCasePolicy,
  readGates,
  readSettings,
  type RequestFacts,
  run,
  sparedFindings,
  type StartedRun,
  trackedBranchesOf,
  unknownRepository,
  whyDropped,
} from '#domain';
import { ApprovalDiscardedSchema, isMessage } from '#events';
import type { Log } from '#log';

/** Read after the queue, so that they are no older than what it has recorded. */
export async function factsFor(
  log: Log,
  repositoryId: string,
  queue: FixQueue,
  nowMs: number,
): Promise<Omit<QueueFacts, 'model' | 'exploited'>> {
  const { connection, settings, organisation } = await readSettings(log, repositoryId);
  if (!connection) throw unknownRepository();
  const begun = queue.requests.filter(({ runId }) => runId);
  const [branches, requests] = await Promise.all([
    Promise.all(
      (connection.archived || connection.gone ? [] : trackedBranchesOf(connection, settings)).map(
        async (branch) => [branch, await ofBranch(log, branchIdOf(repositoryId, branch), settings.enabled)] as const,
      ),
    ),
    Promise.all(begun.map(async (request) => [request.id, await ofRequest(log, request, nowMs)] as const)),
  ]);
  return {
    repositoryId,
    settings,
    holds: organisation.holds,
    requireTicket: organisation.requireTicket,
    paused: organisation.paused,
    buildMinutes: (await readCasePolicy(log)).buildMinutes,
    branches: new Map(branches),
    requests: new Map(requests),
  };
}

async function ofBranch(log: Log, id: string, isEnabled: boolean): Promise<BranchFacts> {
  const backlog = await log.read(branchBacklog, id);
  const { commit } = await log.read(branchHead, id);
  const byRemediation = (findings: readonly BacklogEntry[]): Map<string, BacklogEntry[]> =>
    Map.groupBy(findings, ({ remediationId }) => remediationId);
  return {
    headCommit: commit,
    isCurrent: isEnabled && commit !== undefined && backlog.scannedCommit === commit,
    open: byRemediation(openFindings(backlog)),
    spared: byRemediation(sparedFindings(backlog)),
  };
}

async function ofRequest(log: Log, { id, runId, forCase }: FixRequest, nowMs: number): Promise<RequestFacts> {
  const first = await log.read(run, runId);
  const latest = first?.ended?.continuedAs ? await log.read(run, first.ended.continuedAs) : first;
  const isWriting = !!latest?.ended && (await hasLooseWrite(log, latest));
  const isDiscarded = !!latest?.ended && isMessage(nextStep(latest).approval, ApprovalDiscardedSchema);
  const served = forCase && (await log.read(caseFile, forCase.caseId));
  const dropped = served && whyDropped(served, id);
  const barred = served && objectionToBuilding(served, (await readGates(log, nowMs))(served))?.message;
  return { run: latest, isWriting, isDiscarded, dropped, barred, own: await log.read(ownPullRequest, id) };
}

async function hasLooseWrite(log: Log, ended: StartedRun): Promise<boolean> {
  const [step] = nextStep(ended).due;
  if (step?.$typeName !== 'suture.run.v1.PublicationRequested') return false;
  const { intent, outcome } = await log.read(publication, step.stepId);
  return !!intent && !outcome;
}
