import { trespassesOf } from '#briefs';
import { editableFiles, isDependencyFile, isLockfile, newImports } from '#dependencies';
import { type Brief, filesInScopeOf, isAnyones, type Patch, type Problem } from '#domain';
import { loadChangeReview } from '#rules';
import { addsSuppression } from '#scanners';
import { applyPatch, PatchConflict } from '#workspace';
import type { Candidate, Examined, FixCheck } from '../check.js';
import { type Blame, blamed, sourceChanges } from '../code/source-changes.js';

type Editable = ReadonlyMap<string, 'source' | 'dependencies'>;

export const scope: FixCheck = {
  name: 'scope',
  passed: 'The patch applies, stays with its findings, and neither adds a dependency nor silences a scanner.',

  async examine(candidate) {
    const { tree, patch, brief, obstacle } = candidate;
    if (obstacle) return { problems: [obstacle] };
    if (isAnyones(candidate.request)) return ofAnyones(candidate);
    if (patch.length === 0) return { problems: [{ file: '', reason: 'The patch changes nothing.' }] };
    const editable = await editableBy(candidate);
    const strays = brief ? await trespassesOf(patch, brief, tree) : straysIn(patch, editable);
    if (strays.length > 0) return { problems: strays };

    try {
      await applyPatch(tree, patch);
    } catch (error) {
      if (error instanceof PatchConflict) return { problems: [{ file: '', reason: error.message }] };
      throw error;
    }
    const problems: Problem[] = [];
    for (const { path: file, content } of patch.filter(({ path }) => editable.get(path) === 'source')) {
      const [needed] = (await newImports(tree, file, content)).filter((name) => !mayImport(name, file, brief));
      if (needed !== undefined) problems.push({ file, reason: `It needs a new dependency, ${needed}, in ${file}.` });
      if (await addsSuppression((await tree.read(file)) ?? '', content)) problems.push(silencing(file));
    }
    // Reviewers may ask for a change anywhere in the fix's files, and may have pushed their own.
    const far = candidate.request.revision || brief?.method === 'agent' ? [] : await farChanges(candidate);
    return {
      problems: [...problems, ...far.flatMap((it) => it.problems)],
      culprits: far.flatMap((it) => it.culprits),
      ...(brief && { passed: 'The patch applies, stays inside its brief, and silences no scanner.' }),
    };
  },
};

/** Its author is bound by no brief. */
async function ofAnyones({ tree, patch }: Candidate): Promise<Examined> {
  const problems: Problem[] = [];
  for (const { path, content } of patch.filter(({ path }) => !isDependencyFile(path))) {
    if (await addsSuppression((await tree.read(path)) ?? '', content)) problems.push(silencing(path));
  }
  return { problems, passed: 'It merges with no conflict, and adds no comment that silences a scanner.' };
}

function silencing(file: string): Problem {
  return { file, reason: `It silences a scanner in ${file}, which is not a fix.` };
}

function straysIn(patch: Patch, editable: Editable): Problem[] {
  return patch
    .filter(({ path, beforeHash }) => !editable.has(path) || (beforeHash === null && editable.get(path) === 'source'))
    .map(({ path }) => ({ file: path, reason: `It changes ${path}.` }));
}

/** The runner of Python's tests is installed for a project that does not declare it. */
function mayImport(name: string, file: string, brief: Brief | undefined): boolean {
  return Boolean(brief?.allowances.includes('new-dependencies')) || (name === 'pytest' && file === brief?.testFile);
}

async function farChanges(candidate: Candidate): Promise<Blame[]> {
  const each = (await sourceChanges(candidate))
    .filter(({ isPrescribed }) => !isPrescribed)
    .map(async (change) => {
      const [line] = await (await loadChangeReview()).strayedLines(change.path, change, change.flow);
      const reason = `strayed outside the finding, near line ${line}. Change only the flagged code and what its fix needs.`;
      return blamed(change, line === undefined ? [] : [{ line, reason }]);
    });
  return Promise.all(each);
}

async function editableBy({ tree, patch, claimed, change, brief }: Candidate): Promise<Editable> {
  if (brief) return new Map(patch.map(({ path }) => [path, isDependencyFile(path) ? 'dependencies' : 'source']));
  const lockfiles = new Set(
    claimed.filter(({ kind, file }) => kind === 'dependency' && isLockfile(file)).map(({ file }) => file),
  );
  const manifests = await Promise.all([...lockfiles].map((file) => editableFiles(tree, file)));
  const sources = claimed
    .filter(({ kind }) => kind !== 'dependency')
    .flatMap((it) => filesInScopeOf(it, change?.files));
  return new Map([
    ...manifests.flat().map((file) => [file, 'dependencies'] as const),
    ...sources.map((file) => [file, 'source'] as const),
  ]);
}
