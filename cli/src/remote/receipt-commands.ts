import type { Command } from 'commander';
import { group, leaf, printingRefusal, withFormat } from './command-tree.js';
import type { VerifyOptions } from './verify-receipt.js';

export function addReceiptCommands(program: Command): void {
  const receipt = group(program, 'receipt', 'check the signed record of a merge or a rollback');
  leaf(receipt, 'key', "print the install's public key", () => import('./receipt-key.js'), 'key');
  const verify = withFormat(receipt.command('verify'))
    .description('check a receipt against a clone and a public key, with no install and no network')
    .argument('<receipt>', 'its file, or - for standard input')
    .argument('[dir]', 'a clone of its repository', '.')
    .requiredOption('--key <file>', 'the public key, as `suture receipt key` printed it');
  verify.action((file: string, dir: string, options: VerifyOptions) =>
    printingRefusal(verify, async () => (await import('./verify-receipt.js')).verify(file, dir, options)),
  );
}
