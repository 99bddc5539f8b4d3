import { Text } from '@mantine/core';
import { Archive, Hammer, ScanText } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api/use-action.js';
import { type Hold, HoldChoice } from '../fixes/hold-choice.js';
import { Dialog, DialogButton } from '../ui/dialog.js';
import { ActionButton, type Guard } from '../ui/guarded.js';
import { ReasonDialog } from '../ui/reason-dialog.js';
import type { Case } from './labels.js';
import { BuildCaseDocument, CloseCaseDocument, ScopeCaseDocument } from './operations.generated.js';

function obstacleToStarting({ repository, endedAt, merge, phase }: Case): string | undefined {
  if (endedAt) return 'This case has ended.';
  if (!repository) return 'It names no repository yet. “Edit” gives it one.';
  if (merge) return 'Its fix is merged.';
  return phase === 'BUILDING' ? 'It is being built.' : undefined;
}

export function ScopeButton({ of }: { readonly of: Case }): ReactNode {
  const scope = useAction(ScopeCaseDocument);
  return (
    <ActionButton
      icon={ScanText}
      size="xs"
      needs="START_FIXES"
      obstacle={
        obstacleToStarting(of) ??
        (of.build
          ? 'It has been built. Reject that fix to start again.'
          : of.phase === 'SCOPING' && 'It is being scoped.')
      }
      loading={scope.pending}
      onClick={() => scope.run({ id: of.id })}
    >
      {of.brief ? 'Write it anew' : 'Write the brief'}
    </ActionButton>
  );
}

export function BuildButton({ of }: { readonly of: Case }): ReactNode {
  return (
    <DialogButton
      icon={Hammer}
      {...(of.build ? { size: 'xs' } : { variant: 'filled' })}
      needs="START_FIXES"
      obstacle={obstacleToStarting(of) ?? (of.build?.running && 'It is being built.')}
      dialog={(close) => <StartBuild of={of} close={close} />}
    >
      {of.build ? 'Build anew' : 'Build'}
    </DialogButton>
  );
}

function StartBuild({ of: { id, brief, build }, close }: { readonly of: Case; readonly close: () => void }): ReactNode {
  const [hold, setHold] = useState<Hold>(null);
  const start = useAction(BuildCaseDocument, { inline: true, onDone: close });
  return (
    <Dialog
      title="Build the fix"
      confirm="Start the build"
      action={start}
      onConfirm={() => start.run({ id, hold })}
      onClose={close}
    >
      <Text size="sm">
        {!brief && 'Its brief is written first. '}
        {build
          ? 'Suture makes the fix again, in the same pull request.'
          : 'Suture makes the fix inside the brief, checks it, and opens a pull request. Nothing is merged.'}
      </Text>
      {!build && <HoldChoice value={hold} onChange={setHold} />}
    </Dialog>
  );
}

export function CloseButton({ id, obstacle }: Pick<Guard, 'obstacle'> & { readonly id: string }): ReactNode {
  return (
    <DialogButton
      icon={Archive}
      needs="DISMISS_FINDINGS"
      obstacle={obstacle}
      dialog={(close) => (
        <ReasonDialog
          title="Close this case?"
          confirm="Close the case"
          operation={CloseCaseDocument}
          id={id}
          close={close}
        >
          It ends unresolved, and its open pull request is withdrawn. It stays readable.
        </ReasonDialog>
      )}
    >
      Close
    </DialogButton>
  );
}
