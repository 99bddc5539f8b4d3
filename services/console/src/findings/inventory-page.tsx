import { Text } from '@mantine/core';
import { PackageSearch, Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePages } from '../api/use-pages.js';
import { FilterRow } from '../ui/filters.js';
import { Page } from '../ui/page.js';
import { Empty } from '../ui/states.js';
import { Status } from '../ui/status.js';
import { PagedTable, RowLink } from '../ui/table.js';
import { useAddress } from '../ui/use-address.js';
import { words } from '../ui/words.js';
import { findingTabs } from './backlog-frame.js';
import { CoverageGaps } from './coverage.js';
import { Path } from './labels.js';
import { InventoryDocument } from './operations.generated.js';

const TEXTS = {
  package: { placeholder: "A package's whole name", leftSection: <Search size={15} /> },
  range: {
    'aria-label': 'Versions',
    placeholder: 'Versions, as >=1.2 <2',
    flex: { base: '1 1 10rem', xs: '0 1 12rem' },
  },
};

export function Component(): ReactNode {
  const [address] = useAddress();
  const [name, range, repositoryId] = [address.get('package') ?? '', address.get('range'), address.get('repository')];
  const pages = usePages(
    InventoryDocument,
    { package: name, range, repositoryId },
    { on: ['FINDING', 'COVERAGE'], enabled: name !== '' },
  );
  return (
    <Page title="Findings" tabs={findingTabs()}>
      <FilterRow label="Inventory" texts={TEXTS} />
      <CoverageGaps repositoryId={repositoryId} />
      {name === '' ? (
        <Empty icon={PackageSearch} title="Who uses a package?">
          Name one to see each lockfile that holds it, whether or not it has an advisory yet.
        </Empty>
      ) : (
        <PagedTable
          label="Uses of the package"
          pages={pages}
          empty={
            <Empty icon={PackageSearch} title={`No lockfile that was scanned holds ${name}${range ? ` ${range}` : ''}`}>
              The name must be whole, with its scope or group.
            </Empty>
          }
          columns={[
            {
              title: 'Where',
              main: true,
              cell: (use) => (
                <RowLink
                  to={`/findings?${new URLSearchParams({ repository: use.repositoryId, package: use.package.name })}`}
                  detail={`${use.branch} · ${use.file}:${use.line}`}
                >
                  {use.repository.name} {use.stale && <Status of="STALE" />}
                </RowLink>
              ),
            },
            {
              title: 'Version',
              cell: (use) => (
                <>
                  {use.package.version}{' '}
                  <Text span inherit c="dimmed">
                    {use.package.ecosystem}
                  </Text>
                </>
              ),
            },
            { title: 'Used in', cell: ({ usage }) => words(usage) },
            {
              title: 'Through',
              wraps: true,
              cell: ({ direct, paths: [path] }) => (direct ? 'A direct dependency' : path && <Path of={path} />),
            },
          ]}
        />
      )}
    </Page>
  );
}
