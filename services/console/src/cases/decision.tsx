import { Code, Group, Text } from '@mantine/core';
import { GitMerge, ListChecks, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api/use-action.js';
import { Dialog, DialogButton } from '../ui/dialog.js';
import { ActionButton } from '../ui/guarded.js';
import { Facts } from '../ui/page.js';
import { ReasonDialog } from '../ui/reason-dialog.js';
import { Notice } from '../ui/states.js';
import { statusLabel, type Tone } from '../ui/status.js';
import { actorName } from '../ui/words.js';
import { type Case, checkLabel, CheckMarks } from './labels.js';
import {
  ApproveCaseDocument,
  type CaseDiffQuery,
  RejectCaseDocument,
  VerifyCaseDocument,
} from './operations.generated.js';

/** The three decisions. The digest that Approve sends came in one answer with the diff that is `shown`. */
export function Decision({ of, shown }: { readonly of: Case; readonly shown?: CaseDiffQuery['case'] }): ReactNode {
  const { id, decision } = of;
  const verify = useAction(VerifyCaseDocument);
  if (decision.stage === 'NONE' || decision.stage === 'MERGED') return null;
  const { tone, title, text } = standingOf(of);
  const merging = decision.stage === 'MERGING' && 'It is being merged.';
  const digest = shown?.diff ? shown.digest : null;
  return (
    <Notice tone={tone} title={title}>
      {text}
      {decision.missed && !merging && decision.missed.message !== of.setback?.message && (
        <div>The last merge did not happen. {decision.missed.message}</div>
      )}
      <Group gap="xs" mt="xs">
        <DialogButton
          icon={GitMerge}
          variant={of.verified ? 'filled' : 'default'}
          needs="APPROVE"
          obstacle={
            merging ||
            (!decision.digest
              ? 'Its head has to be checked first.'
              : digest !== decision.digest && 'Its diff is not on screen yet.')
          }
          dialog={(close) => <Approve of={of} shown={digest} close={close} />}
        >
          Approve
        </DialogButton>
        <DialogButton
          icon={X}
          needs="APPROVE"
          dialog={(close) => (
            <ReasonDialog
              title="Reject this fix?"
              confirm="Reject the fix"
              operation={RejectCaseDocument}
              id={id}
              close={close}
            >
              Its pull request is closed, and its guard and lesson are discarded. The next brief and build are given the
              reason.
            </ReasonDialog>
          )}
        >
          Reject
        </DialogButton>
        <ActionButton
          icon={ListChecks}
          needs="START_FIXES"
          obstacle={merging || (decision.stage === 'VERIFYING' && 'A run is checking it.')}
          loading={verify.pending}
          onClick={() => verify.run({ id })}
        >
          Verify without merging
        </ActionButton>
      </Group>
    </Notice>
  );
}

function standingOf({ decision: { stage, by, automatic }, verified, checks }: Case): {
  tone: Tone;
  title: string;
  text: string;
} {
  if (stage === 'MERGING') {
    const title = automatic ? 'It is merging by policy' : `Approved by ${actorName(by ?? '')}`;
    return {
      tone: 'busy',
      title,
      text: 'Suture runs all five checks again, as merged onto the target, and then merges.',
    };
  }
  if (stage === 'VERIFYING')
    return { tone: 'busy', title: 'A run is checking its head', text: 'It will not be merged.' };
  if (stage === 'UNCHECKED') {
    return {
      tone: 'unexamined',
      title: 'No run has checked its present head',
      text: 'The pull request was pushed to. Verify it before deciding.',
    };
  }
  if (verified)
    return {
      tone: 'waiting',
      title: 'Five checks passed. It waits for a decision',
      text: 'Read the evidence and the diff below.',
    };
  const misses = checks.filter(({ status }) => status !== 'PASS');
  return {
    tone: misses.length > 0 && misses.every(({ status }) => status === 'PENDING') ? 'waiting' : 'unexamined',
    title: 'It is not verified',
    text: `${misses.map(({ name, status }) => `${checkLabel(name)}: ${statusLabel(status).toLowerCase()}. `).join('')}Nothing merges without five passes.`,
  };
}

function Approve({
  of,
  shown,
  close,
}: {
  readonly of: Case;
  readonly shown: string | null;
  readonly close: () => void;
}): ReactNode {
  // Whatever arrives while this is open, it stays the one that was looked at.
  const [digest] = useState(shown ?? '');
  const approve = useAction(ApproveCaseDocument, { inline: true, onDone: close });
  return (
    <Dialog
      title="Approve this fix?"
      confirm="Approve and merge"
      action={approve}
      onConfirm={() => approve.run({ id: of.id, digest })}
      onClose={close}
    >
      <Facts
        of={{
          Into: `${of.repository?.name} · ${of.branch}`,
          Checks: <CheckMarks of={of.checks} />,
          Digest: <Code>{digest}</Code>,
        }}
      />
      <Text size="sm" c="dimmed">
        All five checks run again, as merged onto the branch as it is now. If they pass, exactly this change is merged,
        with a receipt that names you.
      </Text>
    </Dialog>
  );
}
