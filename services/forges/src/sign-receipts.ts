import { Controller } from '@nestjs/common';
import { ReadReceiptKey, SignRollback, type SignRollbackInput } from '#commands';
import { OnCommand } from '#log';
import { Receipts } from './receipts.js';

@Controller()
export class SignReceipts {
  constructor(private readonly receipts: Receipts) {}

  @OnCommand(ReadReceiptKey)
  async readKey(): Promise<{ publicKey: string }> {
    return { publicKey: await this.receipts.publicKey() };
  }

  @OnCommand(SignRollback)
  async signRollback(rollback: SignRollbackInput): Promise<{ receiptBlob: string }> {
    return { receiptBlob: await this.receipts.sign({ rollback }) };
  }
}
