import { Type } from 'class-transformer';
import { ArrayMinSize, IsBoolean, IsInt, IsOptional, Length, ValidateNested } from 'class-validator';
import type { PullRequestState } from '#events';
import type { CommandType } from '#log';
import { IsId } from './is-id.js';
import type { Changed } from './repository-commands.js';

class InRepository {
  @IsId()
  repositoryId!: string;
}

class BranchSelection extends InRepository {
  @Length(1, 255)
  branch!: string;

  @IsId({ each: true })
  @ArrayMinSize(1)
  remediationIds!: string[];
}

export class FixNowInput extends BranchSelection {
  @IsOptional()
  @IsBoolean()
  hold?: boolean | null;
}

export class RerunInput extends InRepository {
  @IsId()
  runId!: string;

  @IsOptional()
  @IsBoolean()
  hold?: boolean | null;
}

export class BatchInput {
  @ValidateNested({ each: true })
  @Type(() => BranchSelection)
  selection!: BranchSelection[];

  @IsBoolean()
  separately!: boolean;

  @IsOptional()
  @IsBoolean()
  hold?: boolean | null;
}

export class CancelBatchInput {
  @IsId()
  batchId!: string;
}

export class FollowPullRequestsInput extends InRepository {
  @IsId({ each: true })
  requestIds!: string[];
}

export class ReadPullRequestInput extends InRepository {
  @IsInt()
  number!: number;
}

const FROM_A_CONTRIBUTOR = { owner: 'triggers', senders: ['gateway'] } as const;
const IN_ITS_REPOSITORY = {
  permission: 'start-fixes',
  repositoryOf: ({ repositoryId }: InRepository) => repositoryId,
} as const;
const IN_EACH_REPOSITORY = {
  permission: 'start-fixes',
  repositoryOf: ({ selection }: BatchInput) => selection.map(({ repositoryId }) => repositoryId),
} as const;

export const FixNow: CommandType<FixNowInput, { runId: string }> = {
  ...FROM_A_CONTRIBUTOR,
  name: 'FixNow',
  authority: IN_ITS_REPOSITORY,
  input: FixNowInput,
};

export const Rerun: CommandType<RerunInput, { runId: string }> = {
  ...FROM_A_CONTRIBUTOR,
  name: 'Rerun',
  authority: IN_ITS_REPOSITORY,
  input: RerunInput,
};

/** The reply is a blob that holds a `BatchPreview`. */
export const PreviewBatch: CommandType<BatchInput, { blob: string }> = {
  ...FROM_A_CONTRIBUTOR,
  name: 'PreviewBatch',
  authority: IN_EACH_REPOSITORY,
  input: BatchInput,
};

export const StartBatch: CommandType<BatchInput, Changed> = {
  ...FROM_A_CONTRIBUTOR,
  name: 'StartBatch',
  authority: IN_EACH_REPOSITORY,
  input: BatchInput,
};

/** Only the batch knows its repositories, so its decider asks for authority in each. */
export const CancelBatch: CommandType<CancelBatchInput, Changed> = {
  ...FROM_A_CONTRIBUTOR,
  name: 'CancelBatch',
  authority: { permission: 'start-fixes', repositoryOf: () => [] },
  input: CancelBatchInput,
};

/** Brings the log level with the forge on Suture's own pull requests. */
export const FollowPullRequests: CommandType<FollowPullRequestsInput, null> = {
  name: 'FollowPullRequests',
  owner: 'forges',
  senders: ['triggers', 'cases'],
  authority: null,
  input: FollowPullRequestsInput,
};

export const ReadPullRequest: CommandType<ReadPullRequestInput, PullRequestState> = {
  name: 'ReadPullRequest',
  owner: 'forges',
  senders: ['triggers'],
  authority: null,
  input: ReadPullRequestInput,
};
