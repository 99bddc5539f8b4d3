import { Controller } from '@nestjs/common';
import {
  action,
  approval,
  caseFile,
  type ChannelEvent,
  channels,
  CHANNELS_ID,
  coversRepository,
  listenersTo,
  MAX_ITEMS_AN_EVENT,
  run,
} from '#domain';
import {
  ActionLostSchema,
  ApprovalExpiringSchema,
  ApprovalKind,
  ApprovalOpenedSchema,
  type CaseSetBack,
  CaseSetBackSchema,
  type FindingsOpened,
  FindingsOpenedSchema,
  isMessage,
  type Message,
  present,
  type RunEnded,
  RunEndedSchema,
  RunStatus,
} from '#events';
import { Log, OnEvent, OnTimer, type StoredEvent } from '#log';
import { factsOf, type Happening, itemsOf } from './news-item.js';
import { CLOSE_DIGEST, Outboxes } from './outboxes.js';

/** Puts what happened into the outbox of each channel that asked for it. */
@Controller()
export class GatherNews {
  constructor(
    private readonly log: Log,
    private readonly outboxes: Outboxes,
  ) {}

  @OnEvent(ApprovalOpenedSchema, ApprovalExpiringSchema)
  async held(event: Message, stored: StoredEvent): Promise<void> {
    const isNew = isMessage(event, ApprovalOpenedSchema);
    if (isNew && event.kind !== ApprovalKind.HOLD) {
      const what = event.kind === ApprovalKind.ACTION ? 'An action' : 'A fix';
      return this.tell('case-waiting', stored, () => this.ofCase(event.caseId, `${what} waits for a decision`));
    }
    await this.tell(isNew ? 'fix-waiting' : 'hold-expiring', stored, async () => {
      const approvalId = stored.aggregateId;
      const { status, subject } = present(await this.log.read(approval, approvalId));
      const { repositoryId, branch, targetId: runId, expiresAtMs } = subject;
      const until = `${new Date(expiresAtMs).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
      const news = isNew ? `A fix waits for approval until ${until}` : `A held fix expires at ${until}`;
      const text = `${news}. See it with: suture approvals show ${approvalId}`;
      return { repositoryId, branch, facts: status === 'waiting' ? [{ text, runId, approvalId, expiresAtMs }] : [] };
    });
  }

  /** A build that fails is a run that fails. */
  @OnEvent(CaseSetBackSchema)
  async setBack({ kind, step, message }: CaseSetBack, stored: StoredEvent): Promise<void> {
    if (kind !== 'failure' || (step !== 'merge' && step !== 'window')) return;
    await this.tell('case-failing', stored, () => this.ofCase(stored.aggregateId, message));
  }

  @OnEvent(ActionLostSchema)
  lost(_lost: unknown, stored: StoredEvent): Promise<void> {
    return this.tell('case-waiting', stored, async () => {
      const { caseId, name } = present(await this.log.read(action, stored.aggregateId)).proposed;
      return this.ofCase(caseId, `the result of ${name} is unknown, and waits to be settled`);
    });
  }

  @OnEvent(RunEndedSchema)
  async ended({ status, reason }: RunEnded, stored: StoredEvent): Promise<void> {
    if (status !== RunStatus.FAILED) return;
    await this.tell('run-failed', stored, async () => {
      const { repositoryId, branch, runId, pullRequest } = present(
        await this.log.read(run, stored.aggregateId),
      ).request;
      const text = `A run${pullRequest ? ` on pull request ${pullRequest}` : ''} failed: ${reason}`;
      return { repositoryId, branch, facts: [{ text, runId }] };
    });
  }

  @OnEvent(FindingsOpenedSchema)
  async found({ repositoryId, branch, findings }: FindingsOpened, stored: StoredEvent): Promise<void> {
    const critical = findings.filter(({ severity, status }) => severity === 'critical' && status === 'open');
    if (critical.length === 0) return;
    await this.tell('critical-finding', stored, () => ({ repositoryId, branch, facts: critical.map(factsOf) }));
  }

  @OnTimer(CLOSE_DIGEST)
  close(channelId: string): Promise<void> {
    return this.outboxes.decide(channelId, { type: 'Tick' });
  }

  private async ofCase(caseId: string, news: string): Promise<Happening> {
    const { repositoryId, branch, title } = present(await this.log.read(caseFile, caseId));
    return { repositoryId, branch, facts: [{ text: `${title}: ${news}`, caseId }] };
  }

  /** Where nobody listens, this costs one read. */
  private async tell(
    event: ChannelEvent,
    { atMs, sequence }: StoredEvent,
    describe: () => Happening | Promise<Happening>,
  ): Promise<void> {
    const listeners = listenersTo(await this.log.read(channels, CHANNELS_ID), event, atMs);
    if (listeners.length === 0) return;
    const { repositoryId, branch, facts } = await describe();
    const told = listeners.filter((channel) => coversRepository(channel, repositoryId));
    if (told.length === 0 || facts.length === 0) return;

    const first = facts.slice(0, MAX_ITEMS_AN_EVENT);
    const items = await itemsOf(this.log, event, atMs, { repositoryId, branch, facts: first });
    const news = { key: String(sequence), atMs, event, count: facts.length, items };
    await Promise.all(told.map(({ id }) => this.outboxes.gather(id, news)));
  }
}
