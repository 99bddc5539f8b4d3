import { GitPullRequest } from 'lucide-react';
import type { ReactNode } from 'react';
import { FilterRow, useFilters } from '../ui/filters.js';
import { To } from '../ui/links.js';
import { Page } from '../ui/page.js';
import { Empty } from '../ui/states.js';
import { FixRequestTable } from './fix-request-table.js';
import { FIX_TABS } from './tabs.js';

const CHOICES = {
  stage: ['WAITING', 'RUNNING', 'AWAITING_APPROVAL', 'OPEN', 'MERGED', 'DECLINED', 'WITHDRAWN', 'ENDED'],
} as const;

export function Component(): ReactNode {
  const { repositoryId, stage, isFiltered } = useFilters(CHOICES);
  return (
    <Page title="Fixes" tabs={FIX_TABS}>
      <FilterRow label="Pull requests" choices={CHOICES} />
      <FixRequestTable
        repositoryId={repositoryId}
        stages={stage && [stage]}
        empty={
          <Empty
            icon={GitPullRequest}
            title={isFiltered ? 'No pull request matches' : 'Suture has opened no pull request yet'}
          >
            Fix one of the <To to="/findings?fixable=yes">fixable findings</To>, and follow it here until it is merged.
          </Empty>
        }
      />
    </Page>
  );
}
