import type { ReactNode } from 'react';
import { usePages } from '../../api/use-pages.js';
import { DialogButton } from '../../ui/dialog.js';
import { ReasonDialog } from '../../ui/reason-dialog.js';
import { RepositoryName } from '../../ui/repository-select.js';
import { ACTIONS, RowActions } from '../../ui/row-actions.js';
import { Status } from '../../ui/status.js';
import { PagedTable, RowLink } from '../../ui/table.js';
import { Time } from '../../ui/time.js';
import { actorName } from '../../ui/words.js';
import {
  ConfirmRecurrenceDocument,
  DismissRecurrenceDocument,
  RecurrencesDocument,
  type RecurrencesQueryVariables,
} from '../operations.generated.js';

interface Place {
  readonly repositoryId: string;
  readonly branch: string | null;
  readonly pullRequest: number | null;
  readonly commit: string;
}

/** Where a guard ran. */
export function Where({ of: { repositoryId, branch, pullRequest, commit } }: { readonly of: Place }): ReactNode {
  return (
    <>
      <RepositoryName id={repositoryId} /> {pullRequest ? `#${pullRequest}` : `· ${branch}`} at {commit.slice(0, 7)}
    </>
  );
}

export function Recurrences({
  filter,
  empty,
}: {
  readonly filter: Omit<RecurrencesQueryVariables, 'first' | 'after'>;
  readonly empty?: ReactNode;
}): ReactNode {
  return (
    <PagedTable
      label="Recurrences"
      pages={usePages(RecurrencesDocument, filter, { on: ['RECURRENCE'], size: 20 })}
      empty={empty}
      columns={[
        { title: 'Status', cell: ({ status }) => <Status of={status} /> },
        {
          title: 'Recurrence',
          main: true,
          cell: (row) => (
            <RowLink
              to={`/cases/${row.caseId}`}
              detail={
                <>
                  <Where of={row} />
                  {!row.firing && ' · quiet again'}
                  {row.decidedBy && <div>{[actorName(row.decidedBy), row.reason].filter(Boolean).join(': ')}</div>}
                </>
              }
            >
              {row.summary}
            </RowLink>
          ),
        },
        { title: 'Found', end: true, cell: ({ foundAt }) => <Time at={foundAt} /> },
        { ...ACTIONS, cell: ({ id, status }) => status === 'WAITING' && <Decide id={id} /> },
      ]}
    />
  );
}

function Decide({ id }: { readonly id: string }): ReactNode {
  return (
    <RowActions>
      <DialogButton
        size="compact-sm"
        needs="APPROVE"
        dialog={(close) => (
          <ReasonDialog
            title="Is it no recurrence?"
            confirm="Dismiss it"
            operation={DismissRecurrenceDocument}
            id={id}
            close={close}
          >
            That holds while the guard goes on firing there.
          </ReasonDialog>
        )}
      >
        Dismiss
      </DialogButton>
      <DialogButton
        size="compact-sm"
        needs="APPROVE"
        dialog={(close) => (
          <ReasonDialog
            optional
            title="Is the fault back?"
            confirm="It is back"
            operation={ConfirmRecurrenceDocument}
            id={id}
            close={close}
          >
            That fails the case's window, if one is watching.
          </ReasonDialog>
        )}
      >
        Confirm
      </DialogButton>
    </RowActions>
  );
}
