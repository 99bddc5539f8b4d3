import { Field, ID, InputType } from '@nestjs/graphql';
import { Type } from 'class-transformer';
import { ArrayMaxSize, IsBoolean, IsString, Matches, MaxLength, ValidateNested } from 'class-validator';
import { type ActionChoice, MAX_RATIONALE_LENGTH } from '#domain';
import type { CommandType } from '#log';
import { IsActionName } from './catalog-commands.js';
import { IsId } from './is-id.js';
import { Optional } from './optional-fields.js';
import type { Changed } from './repository-commands.js';

@InputType({ description: 'The value of one parameter.' })
class ActionValueInput {
  @Field(() => String)
  @IsString()
  name!: string;

  @Field(() => String, { description: 'Up to 256 ASCII letters, digits and `_.:/=-`, not starting with `-`.' })
  @IsString()
  value!: string;
}

export class SuggestActionInput {
  @IsId()
  caseId!: string;
}

@InputType({ description: "An entry of a runner's catalog, with a value for each of its parameters." })
export class ProposeActionInput {
  @Field(() => ID)
  @IsId()
  caseId!: string;

  @Field(() => ID)
  @IsId()
  runnerId!: string;

  @Field(() => String, { description: "The entry's." })
  @IsActionName()
  name!: string;

  @Optional([ActionValueInput], 'One for each parameter.')
  @ArrayMaxSize(100)
  @ValidateNested({ each: true })
  @Type(() => ActionValueInput)
  values?: ActionValueInput[] | null;

  @Optional(String, 'Why, for the approver.')
  @MaxLength(MAX_RATIONALE_LENGTH)
  rationale?: string | null;
}

export class ActionIdInput {
  @IsId()
  id!: string;
}

@InputType({ description: 'What a person found out about an action whose result is unknown.' })
export class SettleActionInput {
  @Field(() => ID)
  @IsId()
  id!: string;

  @Field(() => Boolean, { description: 'Whether it did what it was meant to.' })
  @IsBoolean()
  succeeded!: boolean;

  @Field(() => String, { description: 'How that was found out.' })
  @MaxLength(MAX_RATIONALE_LENGTH)
  @Matches(/\S/, { message: 'an action is settled with a note of what was found' })
  note!: string;
}

export class ChooseActionInput extends SuggestActionInput {
  /** The suggestion's, which names the meter. */
  @IsId()
  id!: string;

  /** Why the case's window is failing, or empty. */
  @IsString()
  failure!: string;
}

/** Only the case knows its repository, so the service asks for authority there. */
function fromAProposer<Input extends object>(name: string, input: new () => Input): CommandType<Input, Changed> {
  const authority = { permission: ['start-fixes', 'manage-connections'], repositoryOf: () => [] } as const;
  return { name, input, owner: 'actions', senders: ['gateway'], authority };
}

export const ProposeAction = fromAProposer('ProposeAction', ProposeActionInput);
export const SuggestAction = fromAProposer('SuggestAction', SuggestActionInput);
export const CancelAction = fromAProposer('CancelAction', ActionIdInput);

export const SettleAction: CommandType<SettleActionInput, Changed> = {
  name: 'SettleAction',
  input: SettleActionInput,
  owner: 'actions',
  senders: ['gateway'],
  authority: { permission: 'approve', repositoryOf: () => null },
};

/** The reply is the model's word, and as yet unchecked. */
export const ChooseAction: CommandType<ChooseActionInput, ActionChoice> = {
  name: 'ChooseAction',
  input: ChooseActionInput,
  owner: 'fixer',
  senders: ['actions'],
  authority: null,
};

export const ACTION_COMMANDS: readonly CommandType[] = [
  ProposeAction,
  SuggestAction,
  CancelAction,
  SettleAction,
  ChooseAction,
];
