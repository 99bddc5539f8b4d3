import { refuse } from '#domain';
import { accepted, allNodes, type Client } from './client.js';
import type { FilterOptions } from './filter-options.js';
import { filterFrom } from './filter.js';
import {
  AwaitedPackagesDocument,
  type AwaitedPackagesQuery,
  CheckReleasesDocument,
  LastReleaseCheckDocument,
  type ReleaseCheckFieldsFragment,
} from './operations.generated.js';
import { type Columns, type FormatOptions, printDetails, printRows } from './output.js';
import { withProgress } from './progress.js';
import { repositoryIdOf } from './repositories.js';

const COLUMNS: Columns<AwaitedPackagesQuery['awaitedPackages']['nodes'][number]> = {
  ECOSYSTEM: ({ ecosystem }) => ecosystem,
  PACKAGE: ({ name }) => name,
  FINDINGS: ({ findingCount }) => findingCount,
  REPOSITORIES: ({ repositoryCount }) => repositoryCount,
  'OLD ENOUGH': ({ maturesAt }) => maturesAt ?? '-',
};

const DETAILS: Columns<ReleaseCheckFieldsFragment> = {
  Checked: ({ checkedAt }) => checkedAt,
  Packages: ({ packageCount }) => packageCount,
  Unreachable: ({ unreachableCount, problems }) => [unreachableCount, ...problems].join('\n'),
  Runs: ({ runIds, postponed }) =>
    [...runIds, ...(postponed ? ['More follow at the next check.'] : [])].join('\n') || '-',
};

export async function list(client: Client, options: FormatOptions & FilterOptions): Promise<void> {
  const filter = await filterFrom(client, options);
  const rows = await allNodes(
    async (page) => (await client.request(AwaitedPackagesDocument, { filter, ...page })).awaitedPackages,
  );
  printRows(rows, COLUMNS, options, 'No finding is known to wait for a release.');
}

export async function check(client: Client, options: FormatOptions & { repo?: string }): Promise<void> {
  const repositoryId = await repositoryIdOf(client, options.repo);
  const checked = accepted(
    (
      await withProgress(options, 'Asking the registries', () =>
        client.request(CheckReleasesDocument, { input: { repositoryId } }),
      )
    ).checkReleases,
  );
  printDetails(checked, DETAILS, options);
  if (checked.unreachableCount > 0) process.exitCode = 2;
}

export async function status(client: Client, options: FormatOptions): Promise<void> {
  const { lastReleaseCheck } = await client.request(LastReleaseCheckDocument, {});
  if (!lastReleaseCheck) throw refuse('NOT_FOUND', 'No check has ended yet. Start one with `suture releases check`.');
  printDetails(lastReleaseCheck, DETAILS, options);
}
