import { IsOptional, IsString, MaxLength } from 'class-validator';
import type { RunRequest } from '#events';
import type { CommandType } from '#log';
import { CaseIdInput } from './case-commands.js';
import type { Changed } from './repository-commands.js';

export class ApproveCaseInput extends CaseIdInput {
  @IsOptional()
  @IsString()
  @MaxLength(200)
  digest?: string | null;
}

export class RejectCaseInput extends CaseIdInput {
  @IsOptional()
  @IsString()
  @MaxLength(2000)
  reason?: string | null;
}

/** The handler asks again, for the case's repository. */
const FROM_AN_APPROVER = {
  owner: 'cases',
  senders: ['gateway'],
  authority: { permission: 'approve', repositoryOf: () => [] },
} as const;

export const ApproveCase: CommandType<ApproveCaseInput, Changed> = {
  ...FROM_AN_APPROVER,
  name: 'ApproveCase',
  input: ApproveCaseInput,
};

export const RejectCase: CommandType<RejectCaseInput, Changed> = {
  ...FROM_AN_APPROVER,
  name: 'RejectCase',
  input: RejectCaseInput,
};

export const VerifyCase: CommandType<CaseIdInput, Changed> = {
  ...FROM_AN_APPROVER,
  authority: { permission: 'start-fixes', repositoryOf: () => [] },
  name: 'VerifyCase',
  input: CaseIdInput,
};

const FROM_CASES = { owner: 'forges', senders: ['cases'], authority: null, input: CaseIdInput } as const;

/** The run that would check the head of a case's pull request, as merged onto its target. */
export const PlanVerification: CommandType<CaseIdInput, RunRequest> = { ...FROM_CASES, name: 'PlanVerification' };

/** Refused once the forge may have been asked to merge. */
export const CallOffMerge: CommandType<CaseIdInput, null> = { ...FROM_CASES, name: 'CallOffMerge' };

export const DECIDING_COMMANDS = [ApproveCase, RejectCase, VerifyCase, PlanVerification, CallOffMerge];
