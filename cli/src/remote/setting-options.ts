import { type Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_SETTINGS } from '#domain';
import { addScannerOptions, commaSeparated, repeatable, type ScannerOptions } from '../scanner-options.js';
import type { FormatOptions } from './output.js';

interface Variable {
  readonly name: string;
  readonly value: string;
}

export interface SettingOptions extends FormatOptions, ScannerOptions {
  readonly mode?: 'fix' | 'advisory';
  readonly maxIterations?: number;
  readonly maxRounds?: number;
  readonly trustedRequesters?: string[];
  readonly scanOnPush?: boolean;
  readonly commitPrefix?: string;
  readonly signOff?: boolean;
  readonly reviewers?: string[];
  readonly requireBuild?: boolean;
  readonly requireTests?: boolean;
  readonly installCommand?: string;
  readonly buildCommand?: string;
  readonly testCommand?: string;
  readonly afterUpgradeCommand?: string;
  readonly env?: Variable[];
  readonly unsetEnv?: string[];
  readonly maxTurns?: number;
  readonly maxCost?: number;
  readonly advisories?: string;
  readonly overrides?: boolean;
  readonly minReleaseAge?: number;
  readonly branches?: string[];
  readonly exclude?: string[];
  readonly scanInterval?: number;
  readonly maxOpenPullRequests?: number;
  readonly labels?: string[];
  readonly inherit?: string[];
}

/** What GraphQL calls the settings whose option has another name. */
const NAMES: Readonly<Record<string, string>> = {
  scanner: 'scanners',
  maxCost: 'maxCostUsd',
  advisories: 'advisorySource',
  overrides: 'allowOverrides',
  minReleaseAge: 'minimumReleaseAgeDays',
  branches: 'trackedBranches',
  exclude: 'excludedPaths',
  scanInterval: 'scanIntervalHours',
};

/** None has a default here, as a setting that is not given stays as it is. */
export function addSettingOptions(command: Command): Command {
  const { maxAttempts, maxRounds, maxTurns, maxCostUsd, minimumReleaseAgeDays } = DEFAULT_SETTINGS;
  const { scanIntervalHours, maxOpenPullRequests } = DEFAULT_SETTINGS;
  const names = repeatable(commaSeparated);
  const logins = repeatable((text) => commaSeparated(text).map((login) => login.replace(/^@/, '')));
  const mode = new Option('--mode <mode>', 'whether Suture pushes fixes or only suggests them; by default, fix');
  return addScannerOptions(
    command
      .addOption(mode.choices(['fix', 'advisory']))
      .option('--max-iterations <n>', `attempts for each finding; by default, ${maxAttempts}`, wholeNumber)
      .option('--max-rounds <n>', `fix runs on one pull request; by default, ${maxRounds}`, wholeNumber)
      .option('--trusted-requesters <logins>', 'who may ask for a scan or a fix without write access', logins)
      .option('--scan-on-push', 'scan a pull request after every push')
      .option('--no-scan-on-push', 'scan only when asked, as by default')
      .option('--commit-prefix <text>', "what the subject of Suture's commits begins with")
      .option('--sign-off', "end Suture's commits with Signed-off-by")
      .option('--no-sign-off', 'leave that out, as by default')
      .option('--reviewers <logins>', 'who is asked to review a fix that was pushed', logins)
      .option('--require-build', 'keep a fix only if the project builds with it')
      .option('--no-require-build', 'do not build, as by default')
      .option('--require-tests', 'keep a fix only if the tests pass with it')
      .option('--no-require-tests', 'do not test, as by default')
      .option('--install-command <command>', 'what installs the dependencies; by default, detected')
      .option('--build-command <command>', 'what builds the project; by default, detected')
      .option('--test-command <command>', 'what runs its tests; by default, detected')
      .option('--after-upgrade-command <command>', 'what runs before the build, after a dependency was upgraded')
      .option('--env <name=value>', 'a variable for those commands, never a credential', repeatable(variable))
      .option('--unset-env <names>', 'remove such variables', repeatable(commaSeparated))
      .option('--max-turns <n>', `calls of the model in one run; by default, ${maxTurns}`, wholeNumber)
      .option('--max-cost <dollars>', `what those may cost; by default, ${maxCostUsd}`, amount)
      .option('--advisories <dir or url>', "an OSV export to use in place of the install's")
      .option('--overrides', 'add an override where a parent pins a package too tightly, as by default')
      .option('--no-overrides', 'add none')
      .option('--min-release-age <days>', `take no younger version; by default, ${minimumReleaseAgeDays}`, wholeNumber)
      .option('--branches <names>', 'the branches that are tracked besides the default one', names)
      .option('--exclude <globs>', 'the paths whose findings are listed as excluded', repeatable(globs))
      .option(
        '--scan-interval <hours>',
        `how often tracked branches are scanned; by default, ${scanIntervalHours}`,
        wholeNumber,
      )
      .option(
        '--max-open-pull-requests <n>',
        `from bulk or unattended work; by default, ${maxOpenPullRequests}`,
        wholeNumber,
      )
      .option('--labels <names>', "what Suture's own pull requests are labelled", names)
      .option('--inherit <settings>', 'drop their values, as in max-rounds,recipe,enabled', repeatable(settingNames)),
  ).addHelpText('after', "\nLists take commas. An empty value, as in --reviewers '', clears a list or a text.");
}

/** A comma within braces belongs to its glob. */
function globs(text: string): string[] {
  return text
    .split(/,(?![^{]*\})/)
    .map((glob) => glob.trim())
    .filter(Boolean);
}

function settingNames(text: string): string[] {
  return commaSeparated(text)
    .map((option) => option.replaceAll(/-(\w)/g, (_dash, letter: string) => letter.toUpperCase()))
    .map((name) => (Object.hasOwn(NAMES, name) && NAMES[name]) || name);
}

export function wholeNumber(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number.');
}

export function amount(text: string): number {
  if (/^\$?\d{0,9}\.?\d{1,9}$/.test(text)) return Number(text.replace('$', ''));
  throw new InvalidArgumentError('Give a number, such as 2.50.');
}

function variable(text: string): Variable[] {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError("Begin with the variable's name and =.");
  return [{ name: text.slice(0, at), value: text.slice(at + 1) }];
}
