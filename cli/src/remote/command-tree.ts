import { type Command, type CommandOptions, Option } from 'commander';
import { Refusal } from '#domain';
import type { Client } from './client.js';
import type { FormatOptions } from './output.js';

export function group(program: Command, name: string, summary: string): Command {
  const help = '\nUses SUTURE_URL and SUTURE_TOKEN, or else the stack that `suture up` is running.';
  return program.command(name).description(summary).addHelpText('afterAll', help);
}

/** The action gets a client, then the command's arguments and options. A refusal exits 1 and prints its code. */
export function leaf<Name extends string>(
  parent: Command,
  usage: string,
  description: string,
  load: () => Promise<Record<NoInfer<Name>, (client: Client, ...rest: never[]) => Promise<void>>>,
  action: Name,
  formats?: readonly string[],
  options?: CommandOptions,
): Command {
  const command = withFormat(parent.command(usage, options).description(description), formats);
  return command.action(async (...rest: unknown[]) => {
    const { Client } = await import('./client.js');
    await printingRefusal(command, async () => (await load())[action](Client.fromEnvironment(), ...(rest as never[])));
  });
}

export function withFormat(command: Command, formats: readonly string[] = ['text', 'json']): Command {
  return command.addOption(new Option('--format <format>', 'how to print it').choices(formats).default(formats[0]));
}

export async function printingRefusal(command: Command, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { code, message } = error;
    if (command.opts<FormatOptions>().format === 'json') process.stdout.write(`${JSON.stringify({ code, message })}\n`);
    process.stderr.write(`${code}: ${message}\n`);
    process.exitCode = 1;
  }
}
