import {
  type FileNote,
  remains,
  type ReportedFinding,
  type RunResult,
  type Upgrade,
  type VerifiedFix,
  WHOLE_PROJECT,
} from '#domain';
import { bullet, code, folded, link, text } from './markdown.js';
import type { Entry, Section } from './sections.js';
import {
  addressOf,
  count,
  guidanceFor,
  OUTCOME_TITLES,
  packageAt,
  reasonBeside,
  subjectOf,
  worstFirst,
} from './wording.js';

const MAX_TITLE_LENGTH = 200;
const MAX_RULE_LENGTH = 120;
const MAX_UNFOLDED_ADVISORIES = 3;
/** Keeps one entry far below the size of a comment. */
const MAX_ADVISORIES_IN_ENTRY = 40;
/** A link to one of these would leave a cross-reference on it. */
const CONVERSATION = /\/(?:issues|pulls?|discussions)\/\d/i;

/** What the fix moved a package to, by `copyKey`. */
type Moves = ReadonlyMap<string, string>;
type Naming = (finding: ReportedFinding) => string;

/** Each finding under exactly one heading, worst first. */
export function sectionsOf({ findings, notScanned, warnings, fix }: RunResult): Section[] {
  const byOutcome = Map.groupBy(worstFirst(findings), ({ outcome }) => outcome);
  return [
    ...[...OUTCOME_TITLES].map(([outcome, title]) => ({
      title,
      entries: findingEntries(byOutcome.get(outcome) ?? [], fix),
    })),
    { title: 'Not scanned', entries: notScanned.map(noteEntry) },
    { title: 'Warnings', entries: warnings.map(noteEntry) },
    { title: 'What the fix changes', entries: fix ? changeEntries(fix) : [], aside: true },
  ];
}

/** Its title, and its rule as a link. */
export function nameOf(finding: ReportedFinding): string {
  const { title, rule } = finding;
  const address = addressOf(finding);
  const label = text(rule, MAX_RULE_LENGTH);
  const reference = address && !CONVERSATION.test(address) ? link(label, address) : label;
  return title === '' || title === rule ? reference : `${text(title, MAX_TITLE_LENGTH)} (${reference})`;
}

/** The advisories on one package or image are one entry, as far as the same is said of them. */
export function findingEntries(
  findings: readonly ReportedFinding[],
  fix: VerifiedFix | null,
  name: Naming = nameOf,
): Entry[] {
  const moves = new Map(
    fix?.upgrades.map((upgrade) => [copyKey(upgrade.file, upgrade.name, upgrade.from), upgrade.to]),
  );
  const groups = Map.groupBy(findings, (finding) =>
    finding.package
      ? JSON.stringify([
          finding.file,
          subjectOf(finding),
          targetOf(finding, moves),
          finding.reason,
          guidanceFor(finding),
        ])
      : finding,
  );
  return [...groups.values()].flatMap((group) =>
    group.flatMap((first, index) => {
      if (index % MAX_ADVISORIES_IN_ENTRY !== 0) return [];
      const members = group.slice(index, index + MAX_ADVISORIES_IN_ENTRY);
      return { size: members.length, write: () => writeGroup(first, members, moves, name) };
    }),
  );
}

function writeGroup(first: ReportedFinding, members: readonly ReportedFinding[], moves: Moves, name: Naming): string {
  const target = targetOf(first, moves);
  const subject = first.package ? `${code(subjectOf(first))}${target ? ` → ${code(target)}` : ''} in ` : '';
  const place = `**${first.severity}** ${subject}${code(`${first.file}:${first.line}`)}`;
  const guidance = text(guidanceFor(first));
  const lines = [
    members.length === 1 ? `${place}: ${advisoryOf(first, name)}` : place,
    text(first.reason ?? ''),
    guidance && `*Guidance:* ${guidance}`,
  ];
  const head = lines.filter((line) => line !== '').join('  \n');
  if (members.length === 1) return head;
  const list = members.map((member) => bullet(`${member.severity}: ${advisoryOf(member, name)}`)).join('\n');
  return `${head}\n${members.length > MAX_UNFOLDED_ADVISORIES ? folded(count(members.length, 'finding'), list) : list}`;
}

function advisoryOf(finding: ReportedFinding, name: Naming): string {
  const holder = finding.kind === 'container' ? ` in ${code(packageAt(finding.package))}` : '';
  const fixedIn =
    remains(finding) && finding.package && finding.fixedIn !== null ? `, fixed in ${code(finding.fixedIn)}` : '';
  return name(finding) + holder + fixedIn;
}

function targetOf(finding: ReportedFinding, moves: Moves): string | null | undefined {
  if (finding.outcome !== 'fixed' && finding.outcome !== 'fixable') return null;
  if (finding.kind === 'container') return finding.fixedImage;
  return finding.package && moves.get(copyKey(finding.file, finding.package.name, finding.package.version));
}

function copyKey(file: string, name: string, version: string): string {
  return JSON.stringify([file, name, version]);
}

export function noteEntry(note: FileNote): Entry {
  const write = (): string =>
    note.file === WHOLE_PROJECT ? text(note.reason) : `${code(note.file)}: ${text(reasonBeside(note))}`;
  return { size: 1, write };
}

export function changeEntries({ upgrades, files }: VerifiedFix): Entry[] {
  const upgraded = new Set(upgrades.map(({ file }) => file));
  const others = files.filter((file) => !upgraded.has(file));
  return [...upgrades.map(upgradeEntry), ...others.map((file) => ({ size: 1, write: () => code(file) }))];
}

export function upgradeEntry({ file, name, from, to }: Upgrade): Entry {
  return { size: 1, write: () => `${code(file)}: ${code(name)} from ${code(from)} to ${code(to)}` };
}
