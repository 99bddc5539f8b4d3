import { Controller } from '@nestjs/common';
import {
  AddRunner,
  type AddRunnerInput,
  type CatalogAddress,
  catalogEntryOf,
  type Changed,
  DefineAction,
  type DefineActionInput,
  DeleteAction,
  ReadContacts,
  RenewRunner,
  type RenewRunnerInput,
  RevokeRunner,
  type RunnerIdInput,
  type RunnerIdsInput,
} from '#commands';
import { objectionToAnotherRunner, readRunners, runner, type RunnerCommand, runnerIdOf } from '#domain';
import { Log, OnCommand } from '#log';
import { Contacts } from './contacts.js';

@Controller()
export class ManageRunners {
  constructor(
    private readonly log: Log,
    private readonly contacts: Contacts,
  ) {}

  @OnCommand(AddRunner)
  add({ name, tokenHash }: AddRunnerInput): Promise<Changed> {
    return this.invite(runnerIdOf(name), { type: 'Add', name, tokenHash });
  }

  @OnCommand(RenewRunner)
  renew({ id, tokenHash }: RenewRunnerInput): Promise<Changed> {
    return this.invite(id, { type: 'Invite', tokenHash });
  }

  @OnCommand(RevokeRunner)
  revoke({ id }: RunnerIdInput): Promise<Changed> {
    return this.decide(id, { type: 'Revoke' });
  }

  @OnCommand(DefineAction)
  define(input: DefineActionInput): Promise<Changed> {
    return this.decide(input.runnerId, { type: 'Define', entry: catalogEntryOf(input) });
  }

  @OnCommand(DeleteAction)
  delete({ runnerId, name }: CatalogAddress): Promise<Changed> {
    return this.decide(runnerId, { type: 'Delete', name });
  }

  @OnCommand(ReadContacts)
  readContacts({ ids }: RunnerIdsInput): Promise<number[]> {
    return Promise.all(ids.map((id) => this.contacts.lastMs(id)));
  }

  private async invite(id: string, command: RunnerCommand): Promise<Changed> {
    const objection = objectionToAnotherRunner(await readRunners(this.log), id);
    if (objection) throw objection;
    return this.decide(id, command);
  }

  private async decide(id: string, command: RunnerCommand): Promise<Changed> {
    return { id, sequence: (await this.log.execute(runner, id, command)).sequence };
  }
}
