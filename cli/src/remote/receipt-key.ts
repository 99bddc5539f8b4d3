import type { Client } from './client.js';
import { ReceiptKeyDocument } from './operations.generated.js';
import { type FormatOptions, printJson } from './output.js';

export async function key(client: Client, { format }: FormatOptions): Promise<void> {
  const { receiptKey: publicKey } = await client.request(ReceiptKeyDocument, {});
  if (format === 'json') printJson({ publicKey });
  else process.stdout.write(publicKey);
}
