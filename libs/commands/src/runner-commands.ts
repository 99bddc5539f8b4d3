import { Field, ID, InputType } from '@nestjs/graphql';
import { Type } from 'class-transformer';
import {
  ArrayMaxSize,
  IsBoolean,
  IsIn,
  IsInt,
  Length,
  Matches,
  Max,
  MaxLength,
  Min,
  ValidateBy,
  ValidateIf,
  ValidateNested,
} from 'class-validator';
import { RE2JS } from 're2js';
import {
  ACTION_APPROVAL_MINUTES,
  ACTION_TIMEOUT_SECONDS,
  type JobReport,
  MAX_OUTPUT_LENGTH,
  MAX_TEMPLATE_LENGTH,
  PARAMETER_NAME,
  RUNNER_LIMITS,
  WINDOW_HOURS,
} from '#domain';
import { type CatalogEntry, CatalogEntrySchema, create } from '#events';
import type { CommandType } from '#log';
import { IsId } from './is-id.js';
import { IsShortName } from './notification-commands.js';
import { Optional, WholeNumber } from './optional-fields.js';
import type { Changed } from './repository-commands.js';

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

export class RunnerIdInput {
  @IsId()
  id!: string;
}

export class AddRunnerInput {
  @IsShortName()
  name!: string;

  @IsHash()
  tokenHash!: string;
}

export class RenewRunnerInput extends RunnerIdInput {
  @IsHash()
  tokenHash!: string;
}

export class RunnerIdsInput {
  @IsId({ each: true })
  ids!: string[];
}

/** What a runner sent, with the hash of the secret that it came with. */
export class RunnerCall {
  @IsId()
  runnerId!: string;

  @IsHash()
  hash!: string;
}

export class EnrolRunnerInput extends RunnerCall {
  @IsHash()
  credentialHash!: string;
}

export class HearRunnerInput extends RunnerCall {
  @ArrayMaxSize(RUNNER_LIMITS.programs)
  @Matches(/^\P{C}{1,500}$/u, { each: true })
  programs!: string[];
}

export class StartJobInput extends RunnerCall {
  @IsId()
  actionId!: string;

  @IsId()
  claimId!: string;
}

const isFinished = ({ outcome }: ReportJobInput): boolean => outcome === 'finished';

export class ReportJobInput extends StartJobInput {
  @IsIn(['finished', 'refused', 'interrupted'])
  outcome!: JobReport['outcome'];

  @ValidateIf(isFinished)
  @IsInt()
  @Min(0)
  @Max(255)
  exitCode!: number;

  @ValidateIf(isFinished)
  @IsBoolean()
  timedOut!: boolean;

  @ValidateIf(isFinished)
  @MaxLength(MAX_OUTPUT_LENGTH)
  output!: string;

  @ValidateIf(({ outcome }: ReportJobInput) => outcome === 'refused')
  @Length(1, 1000)
  reason!: string;
}

function fromAnEngineer<Input extends object>(name: string, input: new () => Input): CommandType<Input, Changed> {
  const authority = { permission: ['manage-connections', 'change-settings'], repositoryOf: () => null } as const;
  return { name, input, owner: 'actions', senders: ['gateway'], authority };
}

function fromTheGateway<Input extends object, Result>(
  name: string,
  input: new () => Input,
): CommandType<Input, Result> {
  return { name, input, owner: 'actions', senders: ['gateway'], authority: null };
}

export const AddRunner = fromAnEngineer('AddRunner', AddRunnerInput);
export const RenewRunner = fromAnEngineer('RenewRunner', RenewRunnerInput);
export const RevokeRunner = fromAnEngineer('RevokeRunner', RunnerIdInput);
export const DefineAction = fromAnEngineer('DefineAction', DefineActionInput);
export const DeleteAction = fromAnEngineer('DeleteAction', CatalogAddress);

/** When each last called, or 0. */
export const ReadContacts = fromTheGateway<RunnerIdsInput, number[]>('ReadContacts', RunnerIdsInput);
export const EnrolRunner = fromTheGateway<EnrolRunnerInput, { name: string; approvalKey: string }>(
  'EnrolRunner',
  EnrolRunnerInput,
);
export const HearRunner = fromTheGateway<HearRunnerInput, null>('HearRunner', HearRunnerInput);
export const StartJob = fromTheGateway<StartJobInput, null>('StartJob', StartJobInput);
export const ReportJob = fromTheGateway<ReportJobInput, null>('ReportJob', ReportJobInput);

export const RUNNER_COMMANDS: readonly CommandType[] = [
  AddRunner,
  RenewRunner,
  RevokeRunner,
  DefineAction,
  DeleteAction,
  ReadContacts,
  EnrolRunner,
  HearRunner,
  StartJob,
  ReportJob,
];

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

function IsHash(): PropertyDecorator {
  return Matches(/^[\da-f]{64}$/);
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
