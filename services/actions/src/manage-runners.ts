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
import { readRunners, refuse, runner, RUNNER_LIMITS, type RunnerCommand, runnerIdOf } from '#domain';
import { Log, OnCommand } from '#log';
import { Contacts } from './contacts.js';

@Controller()
export class ManageRunners {
  constructor(
    private readonly log: Log,
    private readonly contacts: Contacts,
  ) {}

  @OnCommand(AddRunner)
  async add({ name, tokenHash }: AddRunnerInput): Promise<Changed> {
    const inUse = [...(await readRunners(this.log)).values()].filter(({ status }) => status !== 'revoked');
    if (inUse.length >= RUNNER_LIMITS.runners) {
      throw refuse('TOO_MANY', `An install has ${RUNNER_LIMITS.runners} runners at most. Revoke one first.`);
    }
    return this.decide(runnerIdOf(name), { type: 'Add', name, tokenHash });
  }

  @OnCommand(RenewRunner)
  renew({ id, tokenHash }: RenewRunnerInput): Promise<Changed> {
    return this.decide(id, { type: 'Invite', tokenHash });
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

  private async decide(id: string, command: RunnerCommand): Promise<Changed> {
    return { id, sequence: (await this.log.execute(runner, id, command)).sequence };
  }
}
