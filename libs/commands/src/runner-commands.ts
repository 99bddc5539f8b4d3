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
  ValidateIf,
} from 'class-validator';
import { type JobReport, MAX_OUTPUT_LENGTH, RUNNER_LIMITS } from '#domain';
import type { CommandType } from '#log';
import { IsId } from './is-id.js';
import { IsShortName } from './notification-commands.js';
import type { Changed } from './repository-commands.js';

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

export function fromAnEngineer<Input extends object>(
  name: string,
  input: new () => Input,
): CommandType<Input, Changed> {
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
  ReadContacts,
  EnrolRunner,
  HearRunner,
  StartJob,
  ReportJob,
];

function IsHash(): PropertyDecorator {
  return Matches(/^[\da-f]{64}$/);
}
