import { Controller } from '@nestjs/common';
import { derivedBrief, type Subject } from '#briefs';
import {
  type BacklogState,
  branchBacklog,
  branchHead,
  branchIdOf,
  type Brief,
  briefing,
  getJson,
  meter,
  nextStep,
  openFindings,
  putJson,
  Refusal,
  refuse,
  run,
  type ScanReport,
} from '#domain';
import {
  BriefRefusedSchema,
  BriefWrittenSchema,
  create,
  present,
  type ScopeRequest,
  type ScopeRequested,
  ScopeRequestedSchema,
} from '#events';
import { BlobStore, Log, OnEvent } from '#log';
import { StepWorker } from '#worker';

@Controller()
export class WriteBriefs {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly worker: StepWorker,
  ) {}

  @OnEvent(ScopeRequestedSchema)
  scope(event: ScopeRequested): Promise<void> {
    const request = present(event.request);
    const { caseId, scopeId, repositoryId } = request;
    return this.log.withLease(briefing, caseId, async (held) => {
      if (held.state.answeredScopeIds.includes(scopeId)) return;
      const brief = await this.briefFor(request, held.signal).catch((error: unknown) => {
        if (error instanceof Refusal) return error;
        throw error;
      });
      const common = { caseId, scopeId, repositoryId, costUsd: (await this.log.read(meter, scopeId)).usage.costUsd };
      const answer =
        brief instanceof Refusal
          ? create(BriefRefusedSchema, { ...common, code: brief.code, reason: brief.message })
          : create(BriefWrittenSchema, {
              ...common,
              method: brief.method,
              briefBlob: await putJson(this.blobs, brief),
            });
      await held.execute({ type: 'Answer', answer });
    });
  }

  private async briefFor(request: ScopeRequest, signal: AbortSignal): Promise<Brief> {
    const { repositoryId, scopeId, branch, remediationIds, rejections } = request;
    const branchId = branchIdOf(repositoryId, branch);
    const [backlog, head] = await Promise.all([
      this.log.read(branchBacklog, branchId),
      this.log.read(branchHead, branchId),
    ]);
    // A finding's lines are those of the commit that was scanned.
    const commit = remediationIds.length > 0 ? backlog.scannedCommit : head.commit;
    if (!commit) throw refuse('NOT_TRACKED', `The branch ${branch} is gone, or is not tracked.`);
    const subjects = await this.subjectsOf(request, backlog);
    const tree = await this.worker.treeOf({ repositoryId, runId: scopeId, commit }, signal);
    const derived = await derivedBrief(subjects, tree, { commit, rejections });
    if (derived) return derived;
    throw refuse('NOT_CONFIGURED', 'Only a model can write this brief, and none is configured. Set SUTURE_MODEL.');
  }

  private async subjectsOf({ remediationIds }: ScopeRequest, backlog: BacklogState): Promise<Subject[]> {
    if (remediationIds.length === 0) return [];
    const entries = openFindings(backlog).filter(({ remediationId }) => remediationIds.includes(remediationId));
    if (entries.length === 0) throw refuse('NOT_OPEN', 'The case has no open finding.');
    const scanning = backlog.scannedRunId ? await this.log.read(run, backlog.scannedRunId) : undefined;
    const reportBlob = scanning && nextStep(scanning).scan?.reportBlob;
    const findings = reportBlob ? (await getJson<ScanReport>(this.blobs, reportBlob)).findings : [];
    const byId = new Map(findings.map((finding) => [finding.id, finding]));
    return entries.map((entry) => ({ entry, details: byId.get(entry.id) }));
  }
}
