import { Controller, Logger } from '@nestjs/common';
import { CancelRun, type CancelRunInput, type Changed } from '#commands';
import {
  type Answer,
  type ApprovalOutcome,
  approvalIdOf,
  continuationOf,
  deadlineOf,
  meter,
  nextStep,
  publication,
  putJson,
  readOrganisation,
  refusalOf,
  run,
  type StartedRun,
  stopsItsRun,
} from '#domain';
import {
  ApprovalDiscardedSchema,
  ApprovalExpiredSchema,
  ApprovalGrantedSchema,
  ApprovalKind,
  FixDeclinedSchema,
  FixProposedSchema,
  FixPublishedSchema,
  FixRevertedSchema,
  Goal,
  type MessageParked,
  MessageParkedSchema,
  present,
  PublicationRefusedSchema,
  PublicationSkippedSchema,
  type RunAdmitted,
  RunAdmittedSchema,
  type RunCalledOff,
  RunCalledOffSchema,
  type RunEnded,
  RunEndedSchema,
  type RunRequest,
  RunStatus,
  ScanCompletedSchema,
  VerdictReachedSchema,
  wordFor,
} from '#events';
import { BlobStore, causedBy, Clock, Log, OnCommand, OnEvent, OnTimer, type StoredEvent, Timers } from '#log';
import { concludeRun } from '#steps';
import { record, startAtZero } from '#telemetry';

const DEADLINE = 'deadline';

@Controller()
export class DriveRuns {
  private readonly logger = new Logger('runs');

  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly timers: Timers,
    private readonly clock: Clock,
  ) {
    for (const outcome of ['completed', 'failed', 'cancelled']) startAtZero('suture.run.ended', { outcome });
  }

  @OnEvent(RunAdmittedSchema)
  async start(admitted: RunAdmitted): Promise<void> {
    const request = present(admitted.request);
    if (admitted.superseded) await this.supersede(admitted.superseded, request);
    this.logger.log(`Run admitted for commit ${request.commit} of repository ${request.repositoryId}.`);
    await this.begin(request);
  }

  @OnEvent(
    ScanCompletedSchema,
    FixProposedSchema,
    FixDeclinedSchema,
    VerdictReachedSchema,
    FixPublishedSchema,
    FixRevertedSchema,
    PublicationRefusedSchema,
    PublicationSkippedSchema,
  )
  async advance(answer: Answer, stored: StoredEvent): Promise<void> {
    const runId = present(stored.runId);
    const { state } = await this.log.execute(run, runId, { type: 'Answer', stepId: stored.aggregateId, answer });
    if (!state || state.ended || nextStep(state).due.length > 0) return;
    const next = continuationOf(state, this.clock.nowMs());
    if (next) await this.begin(next);
    await this.log.execute(run, runId, { type: 'Conclude', ...(await this.resultOf(state)), continuedAs: next?.runId });
  }

  @OnEvent(ApprovalGrantedSchema, ApprovalDiscardedSchema, ApprovalExpiredSchema)
  async release(outcome: ApprovalOutcome, stored: StoredEvent): Promise<void> {
    if (outcome.kind === ApprovalKind.HOLD) await this.advance(outcome, stored);
  }

  @OnCommand(CancelRun)
  async cancel({ runId, repositoryId }: CancelRunInput): Promise<Changed> {
    const command = { type: 'Cancel', repositoryId, ...(await this.whenStopped(runId)) } as const;
    const { sequence } = await causedBy({ runId }, () => this.log.execute(run, runId, command));
    return { id: runId, sequence };
  }

  @OnEvent(RunCalledOffSchema)
  async callOff({ runId, reason }: RunCalledOff): Promise<void> {
    if (!(await this.log.read(run, runId)))
      throw new Error(`Run ${runId} is to be cancelled, and has not started yet.`);
    const command = { type: 'CallOff', reason, ...(await this.whenStopped(runId)) } as const;
    await causedBy({ runId }, () => this.log.execute(run, runId, command));
  }

  @OnEvent(MessageParkedSchema)
  async fail(parked: MessageParked, { runId }: StoredEvent): Promise<void> {
    if (!runId || !stopsItsRun(parked)) return;
    const { service, error } = parked;
    const reason = `The ${service} service could not do its part: ${error}`;
    await this.log.execute(run, runId, { type: 'Fail', reason, resultBlob: await this.resultSoFar(runId) });
  }

  @OnTimer(DEADLINE)
  async expire(runId: string): Promise<void> {
    const [state, pause] = await Promise.all([this.log.read(run, runId), readOrganisation(this.log)]);
    if (!state || state.ended) return;
    const nowMs = this.clock.nowMs();
    const deadlineMs = deadlineOf(state, pause, nowMs);
    if (nowMs < deadlineMs) return this.timers.set(DEADLINE, runId, deadlineMs);
    const resultBlob = await this.resultSoFar(runId);
    const expired = await causedBy({ runId }, () =>
      this.log.execute(run, runId, { type: 'Expire', resultBlob, pause }),
    );
    if (!expired.state?.ended) await this.expire(runId);
  }

  @OnEvent(RunEndedSchema)
  async close({ status, reason }: RunEnded, { aggregateId, atMs }: StoredEvent): Promise<void> {
    const outcome = wordFor(RunStatus, status);
    this.logger.log(`Run ${outcome}. ${reason}`.trim());
    await this.timers.clear(DEADLINE, aggregateId);
    const state = present(await this.log.read(run, aggregateId));
    const { goal, requestedAtMs } = state.request;
    const held = state.requestedStepIds.includes(approvalIdOf(aggregateId));
    record('suture.run.ended', 1, { outcome });
    record('suture.run.duration_seconds', (atMs - requestedAtMs) / 1000, { goal: wordFor(Goal, goal), outcome, held });
  }

  private async begin(request: RunRequest): Promise<void> {
    const { runId, deadlineMs } = request;
    const { state } = await causedBy({ runId }, () => this.log.execute(run, runId, { type: 'Start', request }));
    if (state && !state.ended) await this.timers.set(DEADLINE, runId, deadlineMs);
  }

  /** Its own admission may not have been handled yet, and must then find it ended. */
  private supersede(request: RunRequest, by: RunRequest): Promise<void> {
    return causedBy({ runId: request.runId }, async () => {
      await this.log.execute(run, request.runId, { type: 'Start', request });
      await this.log.execute(run, request.runId, { type: 'Supersede', by });
    });
  }

  private async resultOf(state: StartedRun): Promise<{ resultBlob: string; failure: string | null }> {
    const result = await concludeRun(state, this.blobs, (await this.log.read(meter, state.request.runId)).usage);
    return {
      resultBlob: result ? await putJson(this.blobs, result) : '',
      failure: result?.failure ?? refusalOf(nextStep(state)),
    };
  }

  private async whenStopped(runId: string): Promise<{ resultBlob: string; isHeldUp: boolean }> {
    const resultBlob = await this.resultSoFar(runId);
    const state = await this.log.read(run, runId);
    const [step] = state ? nextStep(state).due : [];
    if (step?.$typeName !== 'suture.run.v1.PublicationRequested') return { resultBlob, isHeldUp: false };
    const [{ intent }, { paused }] = [await this.log.read(publication, step.stepId), await readOrganisation(this.log)];
    return { resultBlob, isHeldUp: paused && !intent };
  }

  /** A run must be able to end even when what stops it is a blob that cannot be read. */
  private async resultSoFar(runId: string): Promise<string> {
    const state = await this.log.read(run, runId);
    const result = state && !state.ended ? await this.resultOf(state).catch(() => undefined) : undefined;
    return result?.resultBlob ?? '';
  }
}
