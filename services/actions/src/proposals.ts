import { Injectable } from '@nestjs/common';
import { type Changed, ChooseAction, matchesWhole } from '#commands';
import {
  action,
  type ActionChoice,
  type Actor,
  type Case,
  objectionToChanging,
  proposalOf,
  type ProposalOrigin,
  Refusal,
  requesterOf,
  runner,
  suggestion,
} from '#domain';
import { Commands, Log } from '#log';

@Injectable()
export class Proposals {
  constructor(
    private readonly log: Log,
    private readonly commands: Commands,
  ) {}

  async propose(
    id: string,
    on: Case,
    choice: ActionChoice,
    source: ProposalOrigin['source'],
    by: Actor,
  ): Promise<Changed> {
    const origin = { caseId: on.id, repositoryId: on.repositoryId, source, requester: requesterOf(by) };
    const proposal =
      objectionToChanging(on) ?? proposalOf(choice, origin, await this.log.read(runner, choice.runnerId), matchesWhole);
    if (proposal instanceof Refusal) throw proposal;
    return { id, sequence: (await this.log.execute(action, id, { type: 'Propose', proposal })).sequence };
  }

  suggest(id: string, on: Case, by: Actor, failure = ''): Promise<Changed> {
    return this.recording(id, on, async () =>
      this.propose(id, on, await this.commands.send(ChooseAction, { id, caseId: on.id, failure }), 'model', by),
    );
  }

  /** For a proposal of Suture's. If nothing comes of it, the reason is kept for the case, and thrown. */
  async recording(id: string, on: Case, propose: () => Promise<unknown>): Promise<Changed> {
    const objection = objectionToChanging(on);
    if (objection) throw objection;
    await this.log.execute(suggestion, id, { type: 'Ask', caseId: on.id, repositoryId: on.repositoryId });
    try {
      if (!(await this.log.read(action, id))) await propose();
    } catch (error) {
      if (error instanceof Refusal) await this.log.execute(suggestion, id, { type: 'End', refusal: error });
      throw error;
    }
    return { id, sequence: (await this.log.execute(suggestion, id, { type: 'End' })).sequence };
  }
}
