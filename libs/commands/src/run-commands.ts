import { Field, ID, InputType } from '@nestjs/graphql';
import { ArrayMaxSize, ArrayMinSize, IsBoolean, IsIn, IsOptional, Length } from 'class-validator';
import type { CommandType } from '#log';
import { IsId } from './is-id.js';
import type { Changed } from './repository-commands.js';
import { GoalEnum } from './word-enum.js';

const MAX_FINGERPRINTS = 10_000;
export const HOLD =
  "Whether the fix waits for approval. Left out, the organisation's default applies. Administrators only.";

@InputType({ description: 'Where to run, and what for.' })
export class StartRunInput {
  @Field(() => ID)
  @IsId()
  repositoryId!: string;

  @Field(() => GoalEnum)
  @IsIn(['scan', 'fix'], {
    message:
      '$property must be SCAN or FIX: to undo or verify a fix, comment `@suture undo` or `@suture verify` on its pull request',
  })
  goal!: string;

  @Field(() => String, { nullable: true, description: 'The default branch, if left out.' })
  @IsOptional()
  @Length(1, 255)
  branch?: string;

  @Field(() => [String], { nullable: true, description: 'Attempt only the findings with these fingerprints.' })
  @IsOptional()
  @IsId({ each: true })
  @ArrayMaxSize(MAX_FINGERPRINTS)
  @ArrayMinSize(1)
  fingerprints?: string[];

  @Field(() => Boolean, { nullable: true, description: HOLD })
  @IsOptional()
  @IsBoolean()
  hold?: boolean | null;
}

export class CancelRunInput {
  @IsId()
  repositoryId!: string;

  @IsId()
  runId!: string;
}

export const StartRun: CommandType<StartRunInput, { runId: string }> = {
  name: 'StartRun',
  owner: 'triggers',
  senders: ['gateway'],
  authority: { permission: 'start-fixes', repositoryOf: ({ repositoryId }) => repositoryId },
  input: StartRunInput,
};

export const CancelRun: CommandType<CancelRunInput, Changed> = {
  name: 'CancelRun',
  owner: 'runs',
  senders: ['gateway'],
  authority: { permission: 'start-fixes', repositoryOf: ({ repositoryId }) => repositoryId },
  input: CancelRunInput,
};
