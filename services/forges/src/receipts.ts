import { Injectable } from '@nestjs/common';
import { BlobStore, Secrets } from '#log';
import { newSigningKey, publicKeyOf, signReceipt } from '#receipts';

/** Holds the install's one key for receipts, which is made at first use. */
@Injectable()
export class Receipts {
  constructor(
    private readonly secrets: Secrets,
    private readonly blobs: BlobStore,
  ) {}

  async publicKey(): Promise<string> {
    return publicKeyOf(await this.signingKey());
  }

  /** Gives the blob that holds it. */
  async sign(receipt: Parameters<typeof signReceipt>[0]): Promise<string> {
    return this.blobs.put(Buffer.from(signReceipt(receipt, await this.signingKey())));
  }

  private signingKey(): Promise<string> {
    return this.secrets.keep('receipt-signing-key', () => Promise.resolve(newSigningKey()));
  }
}
