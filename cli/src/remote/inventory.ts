import { allNodes, type Client } from './client.js';
import { InventoryDocument, type PackageUseFieldsFragment as PackageUse } from './operations.generated.js';
import { type Columns, type FormatOptions, printRows, word } from './output.js';
import { repositoryIdOf } from './repositories.js';

interface InventoryOptions extends FormatOptions {
  readonly range?: string;
  readonly ecosystem?: string;
  readonly repo?: string;
}

const COLUMNS: Columns<PackageUse> = {
  REPOSITORY: ({ repository }) => repository.name,
  BRANCH: ({ branch }) => branch,
  FILE: ({ file, line, stale }) => `${file}:${line}${stale ? ' (as last read)' : ''}`,
  PACKAGE: ({ package: { ecosystem, name, version } }) => `${ecosystem} ${name}@${version}`,
  USE: ({ usage }) => word(usage),
  THROUGH: ({ direct, paths }) => (direct ? 'direct' : (paths[0]?.slice(0, -1).join(' > ') ?? '')),
};

export async function list(client: Client, name: string, options: InventoryOptions): Promise<void> {
  const { range, ecosystem, repo } = options;
  const filter = { package: name, range, ecosystem, repositoryId: await repositoryIdOf(client, repo) };
  const uses = await allNodes(
    async (page) => (await client.request(InventoryDocument, { ...filter, ...page })).inventory,
  );
  const place = ({ repository, branch, file }: PackageUse): string => `${repository.name} ${branch} ${file}`;
  const sorted = uses.toSorted((a, b) => place(a).localeCompare(place(b)));
  printRows(sorted, COLUMNS, options, 'No scanned lockfile of a tracked branch holds it.');
}
