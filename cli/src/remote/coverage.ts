import { printable } from '#reports';
import { allNodes, type Client } from './client.js';
import { enumValue } from './filter.js';
import { CoverageDocument, type CoverageQuery } from './operations.generated.js';
import { type Columns, type FormatOptions, printRows, word } from './output.js';
import { repositoryIdOf } from './repositories.js';

type Branch = CoverageQuery['coverage']['nodes'][number];

const COLUMNS: Columns<Branch> = {
  REPOSITORY: ({ repositoryName }) => repositoryName,
  BRANCH: ({ branch }) => branch,
  STATE: ({ state }) => word(state),
  SCANNED: ({ scannedAt, scannedCommit }) =>
    scannedAt ? `${scannedAt.slice(0, 16)}Z ${scannedCommit?.slice(0, 7)}` : '-',
  OPEN: ({ state, scannedAt, openFindings }) =>
    scannedAt && state !== 'OFF' ? Object.values(openFindings).reduce((sum, count) => sum + count) : '-',
  EXCLUDED: ({ excludedPaths }) => excludedPaths.join(' ') || '-',
  REASON: ({ reason }) => reason,
};

export async function list(
  client: Client,
  options: FormatOptions & { repo?: string; state?: string[] },
): Promise<void> {
  const repositoryId = await repositoryIdOf(client, options.repo);
  const selection = { repositoryId, states: options.state?.map(enumValue), withFiles: repositoryId !== undefined };
  const rows = await allNodes(
    async (page) => (await client.request(CoverageDocument, { ...selection, ...page })).coverage,
  );
  printRows(rows, COLUMNS, options, 'No branches are listed.');
  if (options.format === 'text')
    process.stdout.write(
      rows
        .flatMap(fileLines)
        .map((line) => `${printable(line)}\n`)
        .join(''),
    );
}

function fileLines({ branch, files }: Branch): string[] {
  if (!files) return [];
  const unlisted = files.excludedCount + files.notScannedCount - files.excluded.length - files.notScanned.length;
  return [
    ...files.notScanned.map(({ file, reason }) => `Not scanned on ${branch}: ${file}. ${reason}`),
    ...files.excluded.map((file) => `Excluded on ${branch}: ${file}`),
    ...(unlisted > 0 ? [`And ${unlisted} more files on ${branch}.`] : []),
  ];
}
