import { Field, ID, InputType } from '@nestjs/graphql';
import { Type } from 'class-transformer';
import { ArrayMaxSize, Length, Matches, MaxLength, ValidateBy, ValidateNested } from 'class-validator';
import { RE2JS } from 're2js';
import {
  ACTION_APPROVAL_MINUTES,
  ACTION_TIMEOUT_SECONDS,
  MAX_TEMPLATE_LENGTH,
  PARAMETER_NAME,
  WINDOW_HOURS,
} from '#domain';
import { type CatalogEntry, CatalogEntrySchema, create } from '#events';
import type { CommandType } from '#log';
import { IsId } from './is-id.js';
import { IsShortName } from './notification-commands.js';
import { Optional, WholeNumber } from './optional-fields.js';
import { fromAnEngineer } from './runner-commands.js';

const MAX_PATTERN_LENGTH = 200;
const WHOLE = { min: 0, max: 2 ** 31 - 1 };

@InputType({ description: 'A slot of a command. It may be narrowed to values, a range or a pattern.' })
class ActionParameterInput {
  @Field(() => String, { description: 'What stands between the braces.' })
  @Matches(PARAMETER_NAME, {
    message: "a parameter's name must be a letter, and then up to 59 letters, digits, _ and -",
  })
  name!: string;

  @Optional([String], 'The only ones that it takes. At most 100.')
  @ArrayMaxSize(100)
  values?: string[] | null;

  @WholeNumber(WHOLE, 'With `max`: it takes only whole numbers, from this one.')
  min?: number | null;

  @WholeNumber(WHOLE, 'With `min`: up to this one.')
  max?: number | null;

  @Optional(String, "In RE2's syntax. The whole value has to match.")
  @IsPattern()
  pattern?: string | null;
}

export class CatalogAddress {
  @IsId()
  runnerId!: string;

  @IsActionName()
  name!: string;
}

@InputType({ description: 'All of a catalog entry. It replaces the one of that name, and voids its approvals.' })
export class DefineActionInput {
  @Field(() => ID)
  @IsId()
  runnerId!: string;

  @Field(() => String, { description: 'Up to 60 letters, digits and `_.-`.' })
  @IsActionName()
  name!: string;

  @Optional(String, 'A label, such as `kubernetes`.')
  @IsShortName()
  platform?: string | null;

  @Optional(String, 'What it does, and when to use it. The model chooses by this.')
  @MaxLength(1000)
  description?: string | null;

  @Optional([ActionParameterInput], 'Exactly the placeholders of the command. At most 20.')
  @ArrayMaxSize(20)
  @ValidateNested({ each: true })
  @Type(() => ActionParameterInput)
  parameters?: ActionParameterInput[] | null;

  @Field(() => String, { description: 'Such as `kubectl rollout restart deployment/{name}`. No shell reads it.' })
  @Length(1, MAX_TEMPLATE_LENGTH)
  command!: string;

  @WholeNumber(ACTION_TIMEOUT_SECONDS, 'After which it is ended, up to 21,600. By default, 300.')
  timeoutSeconds?: number | null;

  @WholeNumber(ACTION_APPROVAL_MINUTES, 'How long an approval waits for the runner, up to 1,440. By default, 60.')
  approvalMinutes?: number | null;

  @WholeNumber(WINDOW_HOURS, 'Its success opens a recovery window of that length. By default, none.')
  windowHours?: number | null;

  @Optional(String, 'The entry to propose, with the same values, when that window fails.')
  @IsActionName()
  rollback?: string | null;
}

export const DefineAction = fromAnEngineer('DefineAction', DefineActionInput);
export const DeleteAction = fromAnEngineer('DeleteAction', CatalogAddress);

export const CATALOG_COMMANDS: readonly CommandType[] = [DefineAction, DeleteAction];

/** The input as the decider takes it. */
export function catalogEntryOf(input: DefineActionInput): CatalogEntry {
  return create(CatalogEntrySchema, {
    name: input.name,
    command: input.command,
    platform: input.platform ?? '',
    description: input.description?.toWellFormed() ?? '',
    parameters: (input.parameters ?? []).map(({ name, values, min, max, pattern }) => ({
      name,
      values: values ?? [],
      min: min ?? undefined,
      max: max ?? undefined,
      pattern: pattern ?? '',
    })),
    timeoutSeconds: input.timeoutSeconds ?? ACTION_TIMEOUT_SECONDS.usual,
    approvalMinutes: input.approvalMinutes ?? ACTION_APPROVAL_MINUTES.usual,
    windowHours: input.windowHours ?? 0,
    rollback: input.rollback ?? '',
  });
}

/** RE2 takes linear time, so no pattern can hold up a service. */
export function matchesWhole(pattern: string, value: string): boolean {
  return RE2JS.matches(pattern, value);
}

export function IsActionName(): PropertyDecorator {
  return Matches(/^[A-Za-z\d][\w.-]{0,59}$/, {
    message: '$property must be up to 60 letters, digits and _.- and start with a letter or a digit',
  });
}

function IsPattern(): PropertyDecorator {
  const validate = (given: unknown): boolean => {
    try {
      return typeof given === 'string' && given.length <= MAX_PATTERN_LENGTH && Boolean(RE2JS.compile(given));
    } catch {
      return false;
    }
  };
  const message = `$property must be a regular expression in RE2's syntax, of up to ${MAX_PATTERN_LENGTH} characters`;
  return ValidateBy({ name: 'isPattern', validator: { validate } }, { message });
}
