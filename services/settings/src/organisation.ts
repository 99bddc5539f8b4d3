import { Controller } from '@nestjs/common';
import {
  AddCommentTrigger,
  type AddCommentTriggerInput,
  type Changed,
  type ChangedTrigger,
  changingRecipe,
  ConfigureDefaults,
  type ConfigureDefaultsInput,
  ConfigureOrganisation,
  type ConfigureOrganisationInput,
  DeleteCommentTrigger,
  type DeleteCommentTriggerInput,
  EditCommentTrigger,
  type EditCommentTriggerInput,
} from '#commands';
import {
  defaultsOf,
  deriveId,
  organisation,
  ORGANISATION_ID,
  type OrganisationSettings,
  readOrganisation,
  reconciliation,
  reconciliationIdOf,
} from '#domain';
import { present } from '#events';
import { type CommandContext, Log, OnCommand } from '#log';
import { SettingChanges } from './setting-changes.js';

@Controller()
export class Organisation {
  constructor(
    private readonly log: Log,
    private readonly changes: SettingChanges,
  ) {}

  @OnCommand(ConfigureOrganisation)
  async configure(change: ConfigureOrganisationInput): Promise<Changed> {
    const { restoredAtMs } = await readOrganisation(this.log);
    const compared = restoredAtMs ? await this.log.read(reconciliation, reconciliationIdOf(restoredAtMs)) : undefined;
    const command = { type: 'Configure', change, reconciliation: compared } as const;
    const { sequence } = await this.log.execute(organisation, ORGANISATION_ID, command);
    return { id: ORGANISATION_ID, sequence };
  }

  @OnCommand(ConfigureDefaults)
  async configureDefaults(input: ConfigureDefaultsInput): Promise<Changed> {
    const decider = changingRecipe(organisation, input.recipe, (state) => defaultsOf(state).recipe);
    const command = { type: 'ConfigureDefaults', ...(await this.changes.of(input)) } as const;
    const { sequence } = await this.log.execute(decider, ORGANISATION_ID, command);
    return { id: ORGANISATION_ID, sequence };
  }

  @OnCommand(AddCommentTrigger)
  async addTrigger({ kind, text, enabled }: AddCommentTriggerInput, command: CommandContext): Promise<ChangedTrigger> {
    const trigger = { id: deriveId('comment-trigger', command.id), kind, text, enabled: enabled ?? true };
    const { state, sequence } = await this.log.execute(organisation, ORGANISATION_ID, { type: 'AddTrigger', trigger });
    return changedTrigger(trigger.id, state, sequence);
  }

  @OnCommand(EditCommentTrigger)
  async editTrigger({ id, ...change }: EditCommentTriggerInput): Promise<ChangedTrigger> {
    const command = { type: 'EditTrigger', id, change } as const;
    const { state, sequence } = await this.log.execute(organisation, ORGANISATION_ID, command);
    return changedTrigger(id, state, sequence);
  }

  @OnCommand(DeleteCommentTrigger)
  async deleteTrigger({ id }: DeleteCommentTriggerInput): Promise<ChangedTrigger> {
    const before = await readOrganisation(this.log);
    const { sequence } = await this.log.execute(organisation, ORGANISATION_ID, { type: 'DeleteTrigger', id });
    return changedTrigger(id, before, sequence);
  }
}

function changedTrigger(id: string, { commentTriggers }: OrganisationSettings, sequence: number): ChangedTrigger {
  return { id, sequence, trigger: present(commentTriggers.find((trigger) => trigger.id === id)) };
}
