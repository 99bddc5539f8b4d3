import { Injectable } from '@nestjs/common';
import {
  type Action,
  action,
  actionDueAtMs,
  type ActionFacts,
  approval,
  caseFile,
  isOpenAction,
  runner,
  unknownAction,
} from '#domain';
import { present } from '#events';
import { causedBy, Log, Timers } from '#log';
import { Contacts } from './contacts.js';

export const DUE = 'due';

@Injectable()
export class Actions {
  constructor(
    private readonly log: Log,
    private readonly timers: Timers,
    private readonly contacts: Contacts,
  ) {}

  async require(id: string): Promise<Action> {
    const state = await this.log.read(action, id);
    if (!state) throw unknownAction();
    return state;
  }

  async factsOf(id: string, { proposed: { runnerId, caseId } }: Action): Promise<ActionFacts> {
    const [itsRunner, itsApproval, itsCase, lastContactMs] = await Promise.all([
      this.log.read(runner, runnerId),
      this.log.read(approval, id),
      this.log.read(caseFile, caseId),
      this.contacts.lastMs(runnerId),
    ]);
    return { runner: itsRunner, approval: itsApproval, caseHasEnded: Boolean(itsCase?.ended), lastContactMs };
  }

  /**
   * Whatever the occasion, brings an action, its runner's list and its timer level with the facts. It is listed before
   * those are read, so that whoever changes them afterwards finds it there.
   */
  follow(id: string): Promise<void> {
    return causedBy({ actor: undefined }, async () => {
      let state = await this.require(id);
      for (let before: Action | undefined; state.status !== before?.status;) {
        before = state;
        await this.list(id, before);
        const facts = await this.factsOf(id, before);
        const dueAtMs = actionDueAtMs(before, facts.lastContactMs);
        if (dueAtMs !== undefined) await this.timers.set(DUE, id, dueAtMs);
        state = present((await this.log.execute(action, id, { type: 'Follow', facts })).state);
      }
      if (!isOpenAction(state)) await this.timers.clear(DUE, id);
    });
  }

  private async list(actionId: string, state: Action): Promise<void> {
    const { runnerId, caseId } = state.proposed;
    const ready = state.status === 'approved';
    await this.log.execute(
      runner,
      runnerId,
      isOpenAction(state) ? { type: 'List', actionId, caseId, ready } : { type: 'Unlist', actionId },
    );
  }
}
