import { type Command, InvalidArgumentError, Option } from 'commander';
import { FINDING_KINDS, FINDING_STATUSES, SEVERITIES } from '#domain';

export interface FilterOptions {
  /** Only for the commands that add the option. */
  readonly asOf?: string;
  readonly repo?: string;
  readonly branch?: string;
  readonly team?: string[];
  readonly remediation?: string[];
  readonly severity?: string[];
  readonly kind?: string;
  readonly status?: string;
  readonly untracked?: boolean;
  readonly kev?: boolean;
  readonly overdue?: boolean;
  readonly fixable?: boolean;
  /** A key, or false for those with none. */
  readonly ticket?: string | false;
  readonly usage?: string;
  readonly package?: string;
  readonly rule?: string;
  readonly search?: string;
}

/** `filterFrom` turns them into a `FindingFilter`. */
export function addFilterOptions(command: Command): Command {
  return command
    .option('--repo <id-or-name>', "only that repository's")
    .option('--branch <name>', "only that branch's")
    .option('--team <ids-or-names>', 'only those that go to any of these teams', severalNames)
    .option('--remediation <ids>', "only those remediations', with commas between", (ids: string) => ids.split(','))
    .option('--severity <list>', `any of ${SEVERITIES.join(', ')}, with commas between`, someOf(SEVERITIES))
    .addOption(new Option('--kind <kind>', 'only that kind').choices(FINDING_KINDS))
    .addOption(new Option('--status <status>', 'in place of the open ones').choices([...FINDING_STATUSES, 'any']))
    .option('--untracked', 'those of repositories that are off, and of branches that are no longer tracked')
    .option('--kev', 'only those that CISA lists as known to be exploited')
    .option('--overdue', 'only those past their due date')
    .option('--fixable', 'only those for which a fix is worth attempting')
    .option('--no-fixable', 'only the others')
    .option('--ticket <key>', 'only those linked to that ticket')
    .option('--no-ticket', 'only those with no ticket')
    .addOption(new Option('--usage <usage>', 'only dependencies for that use').choices(['production', 'development']))
    .option('--package <name>', "only that package's")
    .option('--rule <id>', 'only that advisory, CVE, rule or CWE')
    .option('--search <words>', 'words of the title, package, file or ids');
}

/** Parses names with commas between, which may hold spaces. The option may be repeated. */
export function severalNames(given: string, earlier: string[] = []): string[] {
  return [...earlier, ...given.split(',').flatMap((name) => name.trim() || [])];
}

/** Parses a list of those words. The option may be repeated. The parser carries them, for shell completion. */
export function someOf(words: readonly string[]): (given: string, earlier?: string[]) => string[] {
  const parse = (given: string, earlier: string[] = []): string[] => {
    const chosen = severalNames(given.toLowerCase());
    if (chosen.length > 0 && chosen.every((word) => words.includes(word))) return [...earlier, ...chosen];
    throw new InvalidArgumentError(`Allowed choices are ${words.join(', ')}.`);
  };
  return Object.assign(parse, { words });
}
