import { Controller } from '@nestjs/common';
import { CAPPED_STAGES, ownPullRequest, run } from '#domain';
import {
  ApprovalRequestedSchema,
  BuildMovedSchema,
  BuildRequestedSchema,
  BuildRetriedSchema,
  CaseEditedSchema,
  CaseEndedSchema,
  CaseHeldSchema,
  CaseMergedSchema,
  CaseOpenedSchema,
  CasePullRequestSeenSchema,
  CaseRejectedSchema,
  CaseRepeatedSchema,
  CaseScopedSchema,
  CaseSetBackSchema,
  CiSeenSchema,
  FindingsBecameFixableSchema,
  FindingsChangedSchema,
  FindingsClosedSchema,
  FindingsDismissedSchema,
  type FindingsOpened,
  FindingsOpenedSchema,
  FindingsRestoredSchema,
  type FixRequestMoved,
  FixRequestMovedSchema,
  present,
  PullRequestExtendedSchema,
  PullRequestSeenSchema,
  RunEndedSchema,
} from '#events';
import { Log, OnEvent, type StoredEvent } from '#log';
import { Candidates, queries } from '#read-models';
import { Desk } from './desk.js';
import { Progress } from './progress.js';

/** Finds the cases that some news may concern. */
@Controller()
export class FollowCases {
  constructor(
    private readonly log: Log,
    private readonly progress: Progress,
    private readonly desk: Desk,
    private readonly candidates: Candidates,
  ) {}

  @OnEvent(
    CaseOpenedSchema,
    CaseRepeatedSchema,
    CaseEditedSchema,
    CaseHeldSchema,
    CaseScopedSchema,
    BuildRequestedSchema,
    BuildRetriedSchema,
    BuildMovedSchema,
    CasePullRequestSeenSchema,
    CaseSetBackSchema,
    CaseRejectedSchema,
    CaseMergedSchema,
    CaseEndedSchema,
  )
  async afterCase(_event: unknown, { aggregateId }: StoredEvent): Promise<void> {
    await this.progress.advance(aggregateId);
    await this.desk.turn();
  }

  @OnEvent(FixRequestMovedSchema)
  async afterRequest({ caseId, stage }: FixRequestMoved): Promise<void> {
    if (caseId) await this.progress.advance(caseId);
    // It may have made room under the cap on open pull requests.
    if (!CAPPED_STAGES.includes(stage)) await this.desk.turn();
  }

  @OnEvent(RunEndedSchema, ApprovalRequestedSchema)
  afterRun(_event: unknown, { aggregateId }: StoredEvent): Promise<void> {
    return this.advanceCaseOf(aggregateId);
  }

  @OnEvent(PullRequestSeenSchema, PullRequestExtendedSchema, CiSeenSchema)
  async afterPullRequest(_event: unknown, { aggregateId }: StoredEvent): Promise<void> {
    await this.advanceCaseOf(present(await this.log.read(ownPullRequest, aggregateId)).opened.runId);
  }

  @OnEvent(
    FindingsOpenedSchema,
    FindingsChangedSchema,
    FindingsBecameFixableSchema,
    FindingsClosedSchema,
    FindingsDismissedSchema,
    FindingsRestoredSchema,
  )
  async afterFindings({ findings }: Pick<FindingsOpened, 'findings'>): Promise<void> {
    if ((await this.log.lastSequenceOf('case')) > 0) {
      const remediationIds = [...new Set(findings.map(({ remediationId }) => remediationId))];
      const ids = await queries.unsettledCasesOf(await this.candidates.knowing('case'), remediationIds);
      for (const id of ids) await this.progress.advance(id);
    }
    await this.desk.turn();
  }

  private async advanceCaseOf(runId: string): Promise<void> {
    const { caseId } = present(await this.log.read(run, runId)).request;
    if (caseId) await this.progress.advance(caseId, runId);
  }
}
