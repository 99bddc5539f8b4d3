import { editableFiles, isLockfile } from '#dependencies';
import { type BacklogEntry, type Brief, type Finding, type FixMethod, isSourceFinding } from '#domain';
import type { Tree } from '#workspace';
import { grounded } from './grounding.js';

const MAX_NAMED = 5;
const ALWAYS_OUT_OF_SCOPE = 'Any other finding, and any change that the fix does not need.';

/** An open finding, with what its scanner said of it, if the branch's last scan reported it. */
export interface Subject {
  readonly entry: BacklogEntry;
  readonly details: Finding | undefined;
}

type Wording = Pick<Brief, 'rootCause' | 'doneWhen' | 'notInScope'>;

/** The brief of a fix that is known without a model. Undefined for any other. */
export async function derivedBrief(
  subjects: readonly Subject[],
  tree: Tree,
  given: Pick<Brief, 'commit' | 'rejections'>,
): Promise<Brief | undefined> {
  const method = methodFor(subjects);
  if (!method) return undefined;
  const flagged = [...new Set(subjects.map(({ entry }) => entry.file))];
  const paths = await Promise.all(
    flagged.map(async (file) => (method === 'upgrade' && isLockfile(file) ? editableFiles(tree, file) : [file])),
  );
  const terms = { method, allowances: [] };
  const wording = WORDINGS[method](subjects, listed(flagged));
  // An upgrade may have to start a manifest's companion, such as a `go.sum`.
  const files = await grounded(paths.flat(), tree, terms, { mayBeNew: method === 'upgrade' });
  return { ...given, ...terms, ...wording, ...files, report: null, testFile: null };
}

function methodFor(subjects: readonly Subject[]): keyof typeof WORDINGS | undefined {
  if (subjects.length === 0) return undefined;
  if (subjects.every(({ entry }) => entry.kind === 'dependency')) return 'upgrade';
  if (subjects.every(({ entry }) => entry.kind === 'container')) return 'base-image';
  const hasCodemod = ({ details }: Subject): boolean =>
    details !== undefined && isSourceFinding(details) && details.edits.length > 0;
  return subjects.every(hasCodemod) ? 'codemod' : undefined;
}

const WORDINGS = {
  upgrade: (subjects, files) => ({
    rootCause: `${files} locks ${packagesOf(subjects)}, affected by ${rulesOf(subjects)}.`,
    doneWhen: `${files} has no version that those advisories cover, and the project builds and passes its tests.`,
    notInScope: [
      'Upgrading packages that the fix does not need, or across a major version.',
      'Changing source code.',
      ALWAYS_OUT_OF_SCOPE,
    ],
  }),
  'base-image': (subjects, files) => {
    const images = subjects.flatMap(({ details }) => (details?.kind === 'container' ? details.image : []));
    return {
      rootCause: `${files} starts from ${listed(images) || 'an image'}, which has ${packagesOf(subjects)}, affected by ${rulesOf(subjects)}.`,
      doneWhen: `${files} starts from an image in which the scanner no longer finds those advisories.`,
      notInScope: ['Any other instruction of the Dockerfile.', ALWAYS_OUT_OF_SCOPE],
    };
  },
  codemod: (subjects, files) => ({
    rootCause: `${listed(subjects.map(({ entry }) => `${entry.file}:${entry.line}`))} breaks ${rulesOf(subjects)}. ${subjects[0]?.details?.title}`,
    doneWhen: `The rule's own fix is made in ${files}, the rule no longer matches there, and the project builds and passes its tests.`,
    notInScope: ['Code that the rule does not flag.', ALWAYS_OUT_OF_SCOPE],
  }),
} satisfies Partial<Record<FixMethod, (subjects: readonly Subject[], files: string) => Wording>>;

function packagesOf(subjects: readonly Subject[]): string {
  return listed(subjects.map(({ entry }) => `${entry.package?.name}@${entry.package?.version}`));
}

function rulesOf(subjects: readonly Subject[]): string {
  return listed(subjects.map(({ entry }) => entry.rule));
}

function listed(all: readonly string[]): string {
  const names = [...new Set(all)];
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
  return names.slice(0, MAX_NAMED).join(', ') + more;
}
