import { refuse } from '#domain';
import { localHistory, type LocalHistory } from '#workspace';
import { type MergeFacts, openReceipt, type Receipt } from './statement.js';

const PATHS_NAMED = 5;

export type CheckedReceipt = Receipt & { readonly warnings: readonly string[] };

/** Throws a `Refusal` that names what does not hold. A rollback pushed nothing, so it has only a signature to check. */
export async function checkReceipt(text: string, publicKey: string, dir: string): Promise<CheckedReceipt> {
  const receipt = openReceipt(text, publicKey);
  if ('rollback' in receipt) return { ...receipt, warnings: [] };
  const history = await localHistory(dir);
  await findMerge(receipt.merge, history);
  return { ...receipt, warnings: await compareFiles(receipt.merge, history) };
}

async function findMerge({ commit, checkedOn, branch, repository }: MergeFacts, history: LocalHistory): Promise<void> {
  for (const needed of [commit, checkedOn]) {
    if (await history.has(needed)) continue;
    throw refuse(
      'UNKNOWN_COMMIT',
      `The repository lacks the commit ${needed}. Unless its history was rewritten, a full clone of ${repository.name} has it.`,
    );
  }
  const isOn = await Promise.all((await history.headsOf(branch)).map((head) => history.isAncestor(commit, head)));
  if (!isOn.includes(true)) {
    throw refuse('NOT_ON_BRANCH', `The merge ${commit} is not on ${branch}. Fetch it, or the branch was rewritten.`);
  }
  if (!(await history.isAncestor(checkedOn, commit))) {
    throw refuse('CONTENT_DIFFERS', `The merge ${commit} does not follow ${checkedOn}, on which the fix was checked.`);
  }
}

async function compareFiles(
  { commit, checkedOn, branch, files }: MergeFacts,
  history: LocalHistory,
): Promise<string[]> {
  const merged = new Map((await history.changedEntries(checkedOn, commit)).map((entry) => [entry.path, entry]));
  const differing = files.filter(({ path, mode, object }) => {
    const entry = merged.get(path);
    return entry?.mode !== mode || entry.object !== object;
  });
  if (differing.length > 0) {
    const paths = listed(differing.map(({ path }) => path));
    throw refuse('CONTENT_DIFFERS', `The merge ${commit} does not hold what was checked, in ${paths}.`);
  }
  for (const { path } of files) merged.delete(path);
  // A forge merges onto whatever the branch is at that instant.
  return merged.size === 0
    ? []
    : [
        `${branch} changed between the check and the merge, so the fix was not checked with ${listed([...merged.keys()])}.`,
      ];
}

function listed(paths: readonly string[]): string {
  const more = paths.length > PATHS_NAMED ? ` and ${paths.length - PATHS_NAMED} more` : '';
  return (
    paths
      .slice(0, PATHS_NAMED)
      .map((path) => JSON.stringify(path))
      .join(', ') + more
  );
}
