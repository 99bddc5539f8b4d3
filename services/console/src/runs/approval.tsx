import { Code, Group, Text } from '@mantine/core';
import { Check, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api/use-action.js';
import { Dialog, DialogButton } from '../ui/dialog.js';
import { Facts, Section } from '../ui/page.js';
import { Notice } from '../ui/states.js';
import {
  GrantApprovalDocument,
  DiscardApprovalDocument,
  type FixFieldsFragment as Fix,
  type RunDetailsFragment as Run,
} from './operations.generated.js';
import { DaysLeft } from './run-labels.js';
import { Checks, FixDiff, useDiff, VerdictSummary } from './verdict.js';

interface Held {
  readonly run: Run;
  readonly approval: NonNullable<Run['approval']>;
  readonly fix: Fix;
}

/** The digest that it sends came in one answer with the diff that it shows. */
export function HeldFix(held: Held): ReactNode {
  const { run, approval, fix } = held;
  const read = useDiff(run.id, fix);
  const shown = read.data?.run?.fixes[0];
  return (
    <>
      <Notice
        tone="waiting"
        title="This fix awaits approval"
        action={
          <Group gap="xs">
            <DiscardButton id={approval.id} />
            <DialogButton
              icon={Check}
              variant="filled"
              needs="APPROVE"
              obstacle={!shown?.diff && 'Its diff is not on screen yet.'}
              dialog={(close) => shown && <Approve {...held} digest={shown.digest} close={close} />}
            >
              Approve
            </DialogButton>
          </Group>
        }
      >
        Nothing has been pushed. <DaysLeft until={approval.expiresAt} /> before it is cancelled.
      </Notice>
      <Section title="The change">
        <FixDiff read={read} />
      </Section>
      <Section title="Verdict">
        <Checks of={fix} />
      </Section>
    </>
  );
}

function Approve({
  run,
  approval,
  fix,
  close,
  ...shown
}: Held & { readonly digest: string; readonly close: () => void }): ReactNode {
  // Whatever arrives while this is open, it stays the one that was looked at.
  const [digest] = useState(shown.digest);
  const approve = useAction(GrantApprovalDocument, { inline: true, done: 'Approved.', onDone: close });
  return (
    <Dialog
      title="Approve this fix?"
      confirm="Approve and publish"
      action={approve}
      onConfirm={() => approve.run({ id: approval.id, digest })}
      onClose={close}
    >
      <Facts
        of={{
          Repository: `${run.repository.name} · ${approval.branch}`,
          File: run.fixRequest?.file,
          Checks: <VerdictSummary checks={fix.checks} />,
          Digest: <Code>{digest}</Code>,
        }}
      />
      <Text size="sm" c="dimmed">
        Only this change is published. If the branch has moved, it is first checked again as merged onto it.
      </Text>
    </Dialog>
  );
}

export function DiscardButton({ id, size }: { readonly id: string; readonly size?: 'xs' }): ReactNode {
  return (
    <DialogButton icon={Trash2} size={size} needs="APPROVE" dialog={(close) => <Discard id={id} close={close} />}>
      Discard
    </DialogButton>
  );
}

function Discard({ id, close }: { readonly id: string; readonly close: () => void }): ReactNode {
  const discard = useAction(DiscardApprovalDocument, { inline: true, done: 'Discarded.', onDone: close });
  return (
    <Dialog
      title="Discard this fix?"
      confirm="Discard the fix"
      danger
      action={discard}
      onConfirm={() => discard.run({ id })}
      onClose={close}
    >
      <Text>Its run is cancelled, and developers never see it. The findings stay open.</Text>
    </Dialog>
  );
}
