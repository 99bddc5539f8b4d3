import { IsISO8601, IsString } from 'class-validator';
import type { CommandType } from '#log';
import type { RollbackFacts } from '#receipts';
import { IsId } from './is-id.js';

export class ReadReceiptKeyInput {}

export class SignRollbackInput implements RollbackFacts {
  @IsId() windowId!: string;
  @IsString() caseId!: string;
  @IsString() environment!: string;
  @IsString() service!: string;
  @IsString() digest!: string;
  @IsString() digestNow!: string;
  @IsString() reason!: string;
  @IsString() revert!: string;
  @IsString() decidedBy!: string;
  @IsISO8601() decidedAt!: string;
}

export const ReadReceiptKey: CommandType<ReadReceiptKeyInput, { publicKey: string }> = {
  name: 'ReadReceiptKey',
  owner: 'forges',
  senders: ['gateway'],
  authority: { permission: 'see-findings', repositoryOf: () => [] },
  input: ReadReceiptKeyInput,
};

/** The same input gives the same blob, which holds the receipt as it is exported. */
export const SignRollback: CommandType<SignRollbackInput, { receiptBlob: string }> = {
  name: 'SignRollback',
  owner: 'forges',
  senders: ['recovery'],
  authority: null,
  input: SignRollbackInput,
};
