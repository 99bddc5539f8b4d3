import { Controller } from '@nestjs/common';
import { modelChoiceFrom } from '#agents';
import { derivedBrief, type Subject } from '#briefs';
import {
  type BacklogState,
  branchBacklog,
  branchHead,
  branchIdOf,
  type Brief,
  briefDay,
  briefDayIdOf,
  briefing,
  dayOf,
  getJson,
  meter,
  nextStep,
  NO_USAGE,
  openFindings,
  putJson,
  readCasePolicy,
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
  type RunRequest,
  type ScopeRequest,
  type ScopeRequested,
  ScopeRequestedSchema,
} from '#events';
import { type Assistant, writeBrief } from '#fixers';
import { BlobStore, Clock, Log, OnEvent } from '#log';
import { StepWorker } from '#worker';
import { Assistants } from './assistants.js';
import { oneCallFor } from './one-call.js';

@Controller()
export class WriteBriefs {
  private readonly model = modelChoiceFrom(process.env);

  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly worker: StepWorker,
    private readonly assistants: Assistants,
    private readonly clock: Clock,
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
    const { caseId, repositoryId, scopeId, branch, remediationIds, title, textBlob, rejections } = request;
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
    const { model, blobs } = this;
    // A rule would only make again the fix that was rejected.
    if (derived && !(model && derived.method === 'codemod' && rejections.length > 0)) return derived;
    if (!model)
      throw refuse('NOT_CONFIGURED', 'Only a model can write this brief, and none is configured. Set SUTURE_MODEL.');
    if ((await this.log.read(meter, scopeId)).usage.turns > 0) {
      throw refuse('MODEL_UNAVAILABLE', "The model's one call for this brief was cut off. Scope the case again.");
    }
    const text = textBlob ? Buffer.from(await blobs.get(textBlob)).toString() : '';
    const report = subjects.length === 0 ? { title, text } : null;
    const call = oneCallFor(caseId, scopeId, model);
    const job = { request: call, stepId: scopeId, assistant: this.counted(call, signal), blobs, signal };
    return writeBrief({ subjects, tree, commit, report, rejections }, job);
  }

  /** The day's count comes after the budget, so that a call which cannot be paid for uses none of it. */
  private counted(call: RunRequest, signal: AbortSignal): Assistant {
    const assistant = this.assistants.for(call, signal);
    return {
      ...assistant,
      meter: async (command) => {
        await assistant.meter(command);
        if (command.type !== 'Begin') return;
        try {
          const { briefsADay: limit } = await readCasePolicy(this.log);
          await this.log.execute(briefDay, briefDayIdOf(dayOf(this.clock.nowMs())), { scopeId: call.runId, limit });
        } catch (error) {
          const nothing = {
            tokens: NO_USAGE.tokens,
            counted: true,
            transcriptBlob: await putJson(this.blobs, []),
            memoryIds: [],
          };
          await assistant.meter({ ...command, ...nothing, type: 'End' });
          throw error;
        }
      },
    };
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
