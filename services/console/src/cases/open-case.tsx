import { NativeSelect, SimpleGrid, Text, Textarea, TextInput } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { BriefcaseMedical, Pencil, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { type Action, useAction } from '../api/use-action.js';
import { Dialog, DialogButton } from '../ui/dialog.js';
import type { Guard } from '../ui/guarded.js';
import { RepositorySelect } from '../ui/repository-select.js';
import { SEVERITIES, type Severity } from '../ui/status.js';
import { type Draft, useDraft, withoutBlanks } from '../ui/use-draft.js';
import { optionsOf } from '../ui/words.js';
import type { Case } from './labels.js';
import {
  type CaseSource,
  EditCaseDocument,
  OpenCaseDocument,
  type OpenCaseMutationVariables,
} from './operations.generated.js';

interface Labels {
  repositoryId: string | null;
  severity: Severity;
  branch: string;
  ticket: string;
  environment: string;
  service: string;
}

interface Closing {
  readonly close: () => void;
}

const NO_LABELS: Labels = {
  repositoryId: null,
  severity: 'HIGH',
  branch: '',
  ticket: '',
  environment: '',
  service: '',
};

/** For an incident or a ticket, or with `findingId` for that finding's remediation. */
export function OpenCaseButton({
  findingId,
  repositoryId = null,
  obstacle,
}: Pick<Guard, 'obstacle'> & { readonly findingId?: string; readonly repositoryId?: string | null }): ReactNode {
  return (
    <DialogButton
      icon={findingId ? BriefcaseMedical : Plus}
      variant={findingId ? 'default' : 'filled'}
      needs="START_FIXES"
      obstacle={obstacle}
      dialog={(close) =>
        findingId ? (
          <OfFinding findingId={findingId} close={close} />
        ) : (
          <OfReport repositoryId={repositoryId} close={close} />
        )
      }
    >
      Open a case
    </DialogButton>
  );
}

function useOpening(): Action<OpenCaseMutationVariables> {
  const navigate = useNavigate();
  return useAction(OpenCaseDocument, {
    inline: true,
    onDone({ id, repeatCount }) {
      if (repeatCount > 0) notifications.show({ message: 'It joined a case that was open.', role: 'status' });
      void navigate(`/cases/${id}`);
    },
  });
}

function OfFinding({ findingId, close }: Closing & { readonly findingId: string }): ReactNode {
  const draft = useDraft({ environment: '', service: '' });
  const open = useOpening();
  return (
    <Dialog
      title="Open a case"
      confirm="Open the case"
      action={open}
      onConfirm={() => open.run({ input: { findingId, ...withoutBlanks(draft.values) } })}
      onClose={close}
    >
      <Text size="sm">
        It is for every open finding of this remediation. Its fix comes with five checks, and is watched after the
        merge.
      </Text>
      <PlaceFields text={draft.text} />
    </Dialog>
  );
}

function OfReport({ repositoryId, close }: Closing & { readonly repositoryId: string | null }): ReactNode {
  const report = useDraft({ title: '', text: '', url: '', source: 'INCIDENT' as CaseSource });
  const labels = useDraft({ ...NO_LABELS, repositoryId });
  const open = useOpening();
  return (
    <Dialog
      size="lg"
      title="Open a case"
      confirm="Open the case"
      action={open}
      onConfirm={() => open.run({ input: withoutBlanks({ ...report.values, ...labels.values }) })}
      onClose={close}
    >
      <TextInput label="Title" required data-autofocus {...report.text('title')} />
      <Textarea
        label="What is known"
        description="An error, a stack trace, how to reproduce it. The brief is written from this."
        rows={4}
        resize="vertical"
        {...report.text('text')}
      />
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
        <NativeSelect
          label="From"
          data={optionsOf(['INCIDENT', 'AGENT_INCIDENT', 'TICKET'])}
          {...report.text('source')}
        />
        <TextInput label="Link" type="url" placeholder="Where it can be read" {...report.text('url')} />
      </SimpleGrid>
      <LabelFields draft={labels} />
    </Dialog>
  );
}

export function EditCaseButton({ of, obstacle }: Pick<Guard, 'obstacle'> & { readonly of: Case }): ReactNode {
  return (
    <DialogButton
      icon={Pencil}
      needs="START_FIXES"
      obstacle={obstacle}
      dialog={(close) => <Edit of={of} close={close} />}
    >
      Edit
    </DialogButton>
  );
}

function Edit({ of, close }: Closing & { readonly of: Case }): ReactNode {
  const draft = useDraft<Labels>({
    repositoryId: of.repository?.id ?? null,
    severity: of.severity,
    branch: of.branch ?? '',
    ticket: of.ticket ?? '',
    environment: of.environment ?? '',
    service: of.service ?? '',
  });
  const edit = useAction(EditCaseDocument, { inline: true, onDone: close });
  return (
    <Dialog
      size="lg"
      title="Edit the case"
      confirm="Save"
      obstacle={!draft.isChanged && 'Nothing has changed.'}
      action={edit}
      onConfirm={() => edit.run({ input: { id: of.id, ...draft.changes } })}
      onClose={close}
    >
      {of.source === 'FINDING' ? <PlaceFields text={draft.text} /> : <LabelFields draft={draft} />}
    </Dialog>
  );
}

function LabelFields({ draft: { text, field } }: { readonly draft: Draft<Labels> }): ReactNode {
  return (
    <>
      <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
        <RepositorySelect label="Repository" placeholder="Not known yet" {...field('repositoryId')} />
        <TextInput label="Branch" placeholder="Its default branch" {...text('branch')} />
        <NativeSelect label="Severity" data={optionsOf(SEVERITIES)} {...text('severity')} />
        <TextInput label="Ticket" placeholder="Its key" {...text('ticket')} />
      </SimpleGrid>
      <PlaceFields text={text} />
    </>
  );
}

function PlaceFields({ text }: Pick<Draft<Pick<Labels, 'environment' | 'service'>>, 'text'>): ReactNode {
  return (
    <SimpleGrid cols={2} spacing="sm">
      <TextInput label="Environment" placeholder="production" {...text('environment')} />
      <TextInput label="Service" {...text('service')} />
    </SimpleGrid>
  );
}
