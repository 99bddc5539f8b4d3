import {
  branchBacklog,
  type BranchFacts,
  branchHead,
  branchIdOf,
  caseFile,
  type FixQueue,
  type FixRequest,
  type FormerBranch,
  nextStep,
  objectionToBuilding,
  type OpenFinding,
  openFindings,
  ownPullRequest,
  publication,
  type QueueFacts,
  readCasePolicy,
  readGates,
  readSettings,
  repository,
  type RequestFacts,
  run,
  sparedFindings,
  type StartedRun,
  trackedBranchesOf,
  unknownRepository,
  whyDropped,
  withFormerNames,
} from '#domain';
import { ApprovalDiscardedSchema, FixStage, isMessage } from '#events';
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
  const tracked = connection.archived || connection.gone ? [] : trackedBranchesOf(connection, settings);
  const [formers, reopened] = await Promise.all([
    formerBranches(log, repositoryId, queue, tracked),
    reopenedIn(log, queue),
  ]);
  const begun = [...queue.requests.filter(({ runId }) => runId), ...reopened];
  const [branches, requests] = await Promise.all([
    Promise.all(
      tracked.map(async (branch) => {
        const place = { isEnabled: settings.enabled, isDefault: branch === connection.defaultBranch, formers };
        return [branch, await ofBranch(log, branchIdOf(repositoryId, branch), place)] as const;
      }),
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

/** Those on which a person declined a fix. */
async function formerBranches(
  log: Log,
  repositoryId: string,
  { requests }: FixQueue,
  tracked: readonly string[],
): Promise<FormerBranch[]> {
  const formers: FormerBranch[] = [];
  for (const branch of new Set(requests.filter(({ stage }) => stage === FixStage.DECLINED).map((it) => it.branch))) {
    const id = branchIdOf(repositoryId, branch);
    if (tracked.includes(branch) && (await log.read(branchHead, id)).commit) continue;
    const { defaultBranches = [] } = await log.read(repository, repositoryId);
    formers.push({ ...(await log.read(branchBacklog, id)), wasDefault: defaultBranches.includes(branch) });
  }
  return formers;
}

async function reopenedIn(log: Log, { withdrawn }: FixQueue): Promise<FixRequest[]> {
  const own = await Promise.all(withdrawn.map(({ id }) => log.read(ownPullRequest, id)));
  return withdrawn.filter((_request, at) => own[at]?.stage !== FixStage.WITHDRAWN);
}

async function ofBranch(
  log: Log,
  id: string,
  { isEnabled, isDefault, formers }: { isEnabled: boolean; isDefault: boolean; formers: readonly FormerBranch[] },
): Promise<BranchFacts> {
  const backlog = await log.read(branchBacklog, id);
  const { commit, firstCommit } = await log.read(branchHead, id);
  const byRemediation = (findings: readonly OpenFinding[]): Map<string, OpenFinding[]> =>
    Map.groupBy(findings, ({ remediationId }) => remediationId);
  return {
    headCommit: commit,
    isCurrent: isEnabled && commit !== undefined && backlog.scannedCommit === commit,
    open: byRemediation(withFormerNames(openFindings(backlog), { isDefault, firstCommit }, formers)),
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
