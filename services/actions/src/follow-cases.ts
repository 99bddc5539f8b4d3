import { Controller } from '@nestjs/common';
import {
  action,
  type Case,
  caseFile,
  deriveId,
  menuOf,
  readCasePolicy,
  readRunners,
  recoveryWindow,
  Refusal,
  rollbackOf,
  rulesIn,
  runner,
  suggestion,
} from '#domain';
import {
  CaseEndedSchema,
  type CaseOpened,
  CaseOpenedSchema,
  type CaseWindowSeen,
  CaseWindowSeenSchema,
  present,
  WindowFailingSchema,
} from '#events';
import { Log, OnEvent, type StoredEvent } from '#log';
import { Actions } from './actions.js';
import { Proposals } from './proposals.js';

const SUTURE = { kind: 'service', name: 'actions' } as const;

/** What Suture proposes by itself. None of it runs without an approval. */
@Controller()
export class FollowCases {
  constructor(
    private readonly log: Log,
    private readonly actions: Actions,
    private readonly proposals: Proposals,
  ) {}

  @OnEvent(CaseOpenedSchema)
  async afterOpening({ caseId, source }: CaseOpened): Promise<void> {
    if (source !== 'incident' && source !== 'agent-incident') return;
    await this.suggestUnattended(deriveId('action', caseId), present(await this.log.read(caseFile, caseId)));
  }

  @OnEvent(WindowFailingSchema)
  afterFailure(_failing: unknown, { aggregateId: windowId }: StoredEvent): Promise<void> {
    return this.answerFailureOf(windowId);
  }

  /** A late failure may have found the case still resolved. It takes a proposal once it has seen that failure too. */
  @OnEvent(CaseWindowSeenSchema)
  async afterSighting({ windowId, standing }: CaseWindowSeen): Promise<void> {
    if (standing !== 'failed') return;
    if (present(await this.log.read(recoveryWindow, windowId)).subject.actionId) await this.answerFailureOf(windowId);
  }

  @OnEvent(CaseEndedSchema)
  async afterEnd(_ended: unknown, { aggregateId }: StoredEvent): Promise<void> {
    const jobs = [...(await readRunners(this.log)).values()].flatMap((each) => each.jobs);
    for (const { actionId, caseId } of jobs) if (caseId === aggregateId) await this.actions.follow(actionId);
  }

  /** In turn, as two events can tell of one failure, and a model is to be asked once. */
  private answerFailureOf(windowId: string): Promise<void> {
    const id = deriveId('action', windowId);
    return this.log.inTurn(id, async () => {
      if ((await this.log.read(suggestion, id))?.ended) return;
      const { subject, record } = present(await this.log.read(recoveryWindow, windowId));
      const reason = present(record.failure);
      const on = present(await this.log.read(caseFile, subject.caseId));
      const done = subject.actionId ? (await this.log.read(action, subject.actionId))?.proposed : undefined;
      const rollback = done && rollbackOf(done, await this.log.read(runner, done.runnerId), reason);
      // By its name and values: its command or its output would show the model the template.
      const failure = done ? `After the action ${done.name} with ${JSON.stringify(done.values)}: ${reason}` : reason;
      await (rollback
        ? this.proposals
            .recording(id, on, () => this.proposals.propose(id, on, rollback, 'window', SUTURE))
            .catch(unlessRefused)
        : this.suggestUnattended(id, on, failure));
    });
  }

  /** It spends on a model with nobody asking, so it takes the switch that scoping does. */
  private async suggestUnattended(id: string, on: Case, failure?: string): Promise<void> {
    const policy = await readCasePolicy(this.log);
    if (!policy.autoScope || rulesIn(policy, on.repositoryId).watchOnly) return;
    if (menuOf((await readRunners(this.log)).values()).length === 0) return;
    if ((await this.log.read(suggestion, id))?.ended) return;
    await this.proposals.suggest(id, on, SUTURE, failure).catch(unlessRefused);
  }
}

/** A refusal is on the case by now. */
function unlessRefused(error: unknown): void {
  if (!(error instanceof Refusal)) throw error;
}
