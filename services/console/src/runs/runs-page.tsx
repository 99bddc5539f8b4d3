import { TextInput } from '@mantine/core';
import { Activity, ScanSearch } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { useAction } from '../api/use-action.js';
import { usePages } from '../api/use-pages.js';
import { Dialog, DialogButton } from '../ui/dialog.js';
import { FilterRow, useFilters } from '../ui/filters.js';
import { Page } from '../ui/page.js';
import { RepositorySelect } from '../ui/repository-select.js';
import { Empty } from '../ui/states.js';
import { type Column, PagedTable, RowLink } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { actorName, dollars } from '../ui/words.js';
import { type RunRowFragment as Run, RunsDocument, StartRunDocument } from './operations.generated.js';
import { durationOf, resultOf, RunStatus, titleOf } from './run-labels.js';

const CHOICES = {
  status: ['RUNNING', 'AWAITING_APPROVAL', 'COMPLETED', 'FAILED', 'CANCELLED'],
  goal: ['SCAN', 'FIX', 'VERIFY', 'UNDO'],
} as const;

const COLUMNS: readonly Column<Run>[] = [
  { title: 'Status', cell: (run) => <RunStatus of={run} /> },
  {
    title: 'Run',
    main: true,
    cell: (run) => (
      <RowLink
        to={`/runs/${run.id}`}
        detail={[run.branch, run.commit.slice(0, 7), run.reason].filter(Boolean).join(' · ')}
      >
        {titleOf(run)}
      </RowLink>
    ),
  },
  { title: 'Result', cell: resultOf },
  { title: 'Asked by', phone: 'hidden', cell: ({ requester }) => actorName(requester) },
  { title: 'Cost', end: true, phone: 'hidden', cell: ({ usage }) => usage.costUsd > 0 && dollars(usage.costUsd) },
  { title: 'Took', end: true, phone: 'hidden', cell: durationOf },
  { title: 'Started', end: true, cell: ({ startedAt }) => <Time at={startedAt} /> },
];

export function Component(): ReactNode {
  const { repositoryId, status, goal, isFiltered } = useFilters(CHOICES);
  const pages = usePages(RunsDocument, { repositoryId, statuses: status && [status], goal }, { on: ['RUN'] });
  return (
    <Page
      title="Runs"
      actions={
        <DialogButton
          icon={ScanSearch}
          needs="START_FIXES"
          dialog={(close) => <Scan chosen={repositoryId} close={close} />}
        >
          Scan now
        </DialogButton>
      }
    >
      <FilterRow label="Runs" choices={CHOICES} />
      <PagedTable
        label="Runs"
        pages={pages}
        columns={COLUMNS}
        empty={
          <Empty icon={Activity} title={isFiltered ? 'No run matches' : 'No run yet'}>
            One starts when a repository is turned on, when a branch is pushed to, and when someone asks for a fix.
          </Empty>
        }
      />
    </Page>
  );
}

function Scan({ chosen, close }: { readonly chosen: string | null; readonly close: () => void }): ReactNode {
  const navigate = useNavigate();
  const [repositoryId, setRepositoryId] = useState(chosen);
  const [branch, setBranch] = useState('');
  const start = useAction(StartRunDocument, { inline: true, onDone: (run) => navigate(`/runs/${run.id}`) });
  return (
    <Dialog
      title="Scan a branch"
      confirm="Scan"
      obstacle={!repositoryId && 'Choose a repository.'}
      action={start}
      onConfirm={() =>
        repositoryId && start.run({ input: { goal: 'SCAN', repositoryId, branch: branch.trim() || undefined } })
      }
      onClose={close}
    >
      <RepositorySelect label="Repository" placeholder="Choose one" value={repositoryId} onChange={setRepositoryId} />
      <TextInput
        label="Branch"
        placeholder="Its default branch"
        value={branch}
        onChange={({ target }) => setBranch(target.value)}
      />
    </Dialog>
  );
}
