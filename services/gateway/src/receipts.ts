import { Query, Resolver } from '@nestjs/graphql';
import { ReadReceiptKey } from '#commands';
import { CurrentSession, type Session } from './session.js';

@Resolver()
export class ReceiptResolver {
  @Query(() => String, {
    description: "The public half of the key that signs this install's receipts: Ed25519, as PEM.",
  })
  async receiptKey(@CurrentSession() session: Session): Promise<string> {
    return (await session.send(ReadReceiptKey, {})).publicKey;
  }
}
