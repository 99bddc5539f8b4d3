import { Group, Text } from '@mantine/core';
import { Ban } from 'lucide-react';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { useAction } from '../api/use-action.js';
import { useRead } from '../api/use-read.js';
import { Dialog, DialogButton } from '../ui/dialog.js';
import { To } from '../ui/links.js';
import { NoSuch } from '../ui/no-such.js';
import { Page } from '../ui/page.js';
import { Empty, Loaded, Notice } from '../ui/states.js';
import { Status } from '../ui/status.js';
import { Time } from '../ui/time.js';
import { actorName, count } from '../ui/words.js';
import { BatchProgress } from './batch-progress.js';
import { FixRequestTable } from './fix-request-table.js';
import { BatchDocument, type BatchRowFragment as Batch, CancelBatchDocument } from './operations.generated.js';

const PARENT = { label: 'Bulk fixes', to: '/batches' };

export function Component(): ReactNode {
  const { id = '' } = useParams();
  return (
    <Loaded read={useRead(BatchDocument, { id }, { on: ['BATCH'] })}>
      {({ batch }) => (batch ? <BatchPage batch={batch} /> : <NoSuch thing="bulk fix" parent={PARENT} />)}
    </Loaded>
  );
}

function BatchPage({ batch }: { readonly batch: Batch }): ReactNode {
  const { id, status, plannedCount, requester, startedAt, cancelledBy, counts } = batch;
  const hasEnded = status === 'COMPLETED' || status === 'CANCELLED';
  return (
    <Page
      title={`Bulk fix of ${count(plannedCount, 'pull request')}`}
      parent={PARENT}
      description={
        <Group gap="xs">
          <Status of={status} />
          <span>
            Asked by {actorName(requester)} <Time at={startedAt} />
            {cancelledBy && `, cancelled by ${actorName(cancelledBy)}`}
          </span>
        </Group>
      }
      actions={
        <DialogButton
          icon={Ban}
          needs="START_FIXES"
          obstacle={hasEnded && 'It has ended.'}
          dialog={(close) => <Cancel id={id} close={close} />}
        >
          Cancel
        </DialogButton>
      }
    >
      <BatchProgress of={batch} />
      {counts.awaitingApproval > 0 && (
        <Notice
          tone="waiting"
          action={
            <Text size="sm">
              <To to="/approvals">Review them</To>
            </Text>
          }
        >
          Nothing is pushed for the fixes that await approval until an administrator has approved each.
        </Notice>
      )}
      {status === 'WAITING' && counts.waiting > 0 && (
        <Notice>
          Their repositories are at the cap of open pull requests. The rest start as those are merged or closed.
        </Notice>
      )}
      <FixRequestTable
        batchId={id}
        empty={
          <Empty title={hasEnded ? 'It asked for no pull request' : 'Its first pull requests are being asked for'} />
        }
      />
    </Page>
  );
}

function Cancel({ id, close }: { readonly id: string; readonly close: () => void }): ReactNode {
  const cancel = useAction(CancelBatchDocument, { inline: true, done: 'The bulk fix was cancelled.', onDone: close });
  return (
    <Dialog
      title="Cancel this bulk fix?"
      confirm="Cancel the rest"
      danger
      action={cancel}
      onConfirm={() => cancel.run({ id })}
      onClose={close}
    >
      <Text>What waits is dropped, and what is running or held is stopped. Pull requests that are open stay.</Text>
    </Dialog>
  );
}
