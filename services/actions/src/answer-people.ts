import { Controller } from '@nestjs/common';
import {
  type ActionIdInput,
  CancelAction,
  type Changed,
  ProposeAction,
  type ProposeActionInput,
  SettleAction,
  type SettleActionInput,
  SuggestAction,
  type SuggestActionInput,
} from '#commands';
import { action, type Actor, type Case, deriveId, readCaseAs } from '#domain';
import { type CommandContext, Log, OnCommand } from '#log';
import { Actions } from './actions.js';
import { Proposals } from './proposals.js';

@Controller()
export class AnswerPeople {
  constructor(
    private readonly log: Log,
    private readonly actions: Actions,
    private readonly proposals: Proposals,
  ) {}

  @OnCommand(ProposeAction)
  async propose(input: ProposeActionInput, { id, actor }: CommandContext): Promise<Changed> {
    const { caseId, runnerId, name, values, rationale } = input;
    const choice = { runnerId, name, values: values ?? [], rationale: rationale?.toWellFormed() ?? '' };
    return this.proposals.propose(deriveId('action', id), await this.caseFor(actor, caseId), choice, 'person', actor);
  }

  @OnCommand(SuggestAction)
  async suggest({ caseId }: SuggestActionInput, { id, actor }: CommandContext): Promise<Changed> {
    return this.proposals.suggest(deriveId('action', id), await this.caseFor(actor, caseId), actor);
  }

  @OnCommand(CancelAction)
  async cancel({ id }: ActionIdInput, { actor }: CommandContext): Promise<Changed> {
    await this.caseFor(actor, (await this.actions.require(id)).proposed.caseId);
    return { id, sequence: (await this.log.execute(action, id, { type: 'Cancel' })).sequence };
  }

  @OnCommand(SettleAction)
  async settle({ id, succeeded, note }: SettleActionInput): Promise<Changed> {
    const command = { type: 'Settle', succeeded, note: note.trim().toWellFormed() } as const;
    return { id, sequence: (await this.log.execute(action, id, command)).sequence };
  }

  private caseFor(actor: Actor, id: string): Promise<Case> {
    return readCaseAs(this.log, id, actor, 'see-findings');
  }
}
