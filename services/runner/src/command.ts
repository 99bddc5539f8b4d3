import { type Command, InvalidArgumentError, Option } from 'commander';
import { Refusal, RUNNER_LIMITS } from '#domain';

const CONCURRENCY = { usual: 4, max: 32 };

export interface RunnerOptions {
  readonly url?: string;
  readonly token?: string;
  readonly allow: readonly string[];
  readonly data: string;
  readonly mask?: readonly string[];
  readonly concurrency: number;
  readonly allowHttp?: boolean;
}

/** `suture runner` and the container's program are this one command. */
export function asRunner(command: Command, localUrl: () => string | undefined = () => undefined): Command {
  return command
    .summary('run approved actions here, where your own tools work')
    .description(
      'Enrol with a token from `suture runners add`, then poll Suture for approved actions and run them. It only ' +
        'dials out. Ctrl-C waits for what is running, and a second ends it.',
    )
    .addOption(new Option('--url <url>', "Suture's address; by default, the one that it enrolled at").env('SUTURE_URL'))
    .addOption(new Option('--token <token>', 'needed only the first time').env('SUTURE_RUNNER_TOKEN'))
    .requiredOption('--allow <program>', 'a program that it may run, spelled as in the catalog; repeatable', programs)
    .requiredOption('--data <dir>', 'where it keeps its credential and the jobs that it has taken')
    .option('--mask <variable>', 'also keep the value of that variable out of results; repeatable', listed)
    .option('--concurrency <n>', 'how many actions may run at once', concurrency, CONCURRENCY.usual)
    .option('--allow-http', 'accept an http:// address that is not on this machine')
    .action(async (options: RunnerOptions) => {
      try {
        await (await import('./start.js')).startRunner(options, localUrl);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        process.stderr.write(`${error.code}: ${error.message}\n`);
        process.exitCode = 1;
      }
    });
}

function listed(text: string, before: readonly string[] = []): string[] {
  return [...new Set([...before, ...text.split(',').map((each) => each.trim())])];
}

function programs(text: string, before?: readonly string[]): string[] {
  const all = listed(text, before);
  if (all.some((each) => !/^\P{C}{1,500}$/u.test(each)))
    throw new InvalidArgumentError("Give a program's name or path.");
  if (all.length > RUNNER_LIMITS.programs) throw new InvalidArgumentError(`Allow ${RUNNER_LIMITS.programs} at most.`);
  return all;
}

function concurrency(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= CONCURRENCY.max) return Number(text);
  throw new InvalidArgumentError(`Give a number from 1 to ${CONCURRENCY.max}.`);
}
