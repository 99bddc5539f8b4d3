import { registerEnumType } from '@nestjs/graphql';
import { FINDING_KINDS, SEVERITIES } from '#domain';

/** A GraphQL enum over words: `could-not-fix` inside Suture is `COULD_NOT_FIX` in the schema. */
export function wordEnum<Word extends string>(
  name: string,
  words: readonly Word[],
  description?: string,
  meanings?: Readonly<Partial<Record<NoInfer<Word>, string>>>,
): Readonly<Record<string, Word>> {
  const values = Object.fromEntries(words.map((word) => [word.toUpperCase().replaceAll('-', '_'), word]));
  const described = Object.entries(values).map(([key, word]) => [key, { description: meanings?.[word] }] as const);
  registerEnumType(values, { name, description, valuesMap: Object.fromEntries(described) });
  return values;
}

export const ModeEnum = wordEnum('Mode', ['fix', 'advisory'], 'What is done with a verified fix.', {
  fix: 'It is pushed.',
  advisory: 'It is only suggested.',
});
export const GoalEnum = wordEnum('Goal', ['scan', 'fix', 'undo', 'verify'], 'What a run is for.', {
  scan: 'Only to list findings.',
  fix: 'To scan, fix and verify.',
  undo: "To revert a commit of Suture's.",
  verify: 'To check a pull request as it stands, as merged onto its target.',
});
export const SeverityEnum = wordEnum('Severity', SEVERITIES, 'How bad a finding is.', {
  unknown: 'Its source gives none.',
});
export const KindEnum = wordEnum('FindingKind', FINDING_KINDS, 'What a finding is in.', {
  container: "A Dockerfile's base image.",
  infrastructure: 'Configuration, such as Terraform or Kubernetes.',
});
export const ScannerTypeEnum = wordEnum(
  'ScannerType',
  ['builtin', 'snyk', 'semgrep', 'dependabot', 'sarif'],
  'What looks for findings.',
  {
    builtin: "Suture's own rules and advisory matching.",
    sarif: 'Any program that writes SARIF.',
  },
);
