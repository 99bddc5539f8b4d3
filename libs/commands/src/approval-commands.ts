import { IsOptional, Length, MaxLength } from 'class-validator';
import type { CommandType } from '#log';
import { IsId } from './is-id.js';
import type { Changed } from './repository-commands.js';

export class ApprovalAddress {
  @IsOptional()
  @IsId()
  repositoryId?: string | null;

  @IsId()
  approvalId!: string;
}

export class DiscardApprovalInput extends ApprovalAddress {
  /** An empty one is none, as a form sends it. */
  @IsOptional()
  @MaxLength(2000)
  reason?: string | null;
}

export class GrantApprovalInput extends ApprovalAddress {
  @Length(1, 200)
  digest!: string;

  /** From `cases`, whose offer may not have reached the approvals service yet. */
  @IsOptional()
  @IsId()
  caseId?: string;
}

const FROM_AN_APPROVER = {
  owner: 'approvals',
  senders: ['gateway'],
  authority: { permission: 'approve', repositoryOf: ({ repositoryId }: ApprovalAddress) => repositoryId ?? null },
} as const;

export const GrantApproval: CommandType<GrantApprovalInput, Changed> = {
  ...FROM_AN_APPROVER,
  senders: ['gateway', 'cases'],
  name: 'GrantApproval',
  input: GrantApprovalInput,
};

export const DiscardApproval: CommandType<DiscardApprovalInput, Changed> = {
  ...FROM_AN_APPROVER,
  name: 'DiscardApproval',
  input: DiscardApprovalInput,
};
