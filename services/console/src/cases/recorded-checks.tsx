import type { ReactNode } from 'react';
import { useAction } from '../api/use-action.js';
import { Dialog, DialogButton } from '../ui/dialog.js';
import { Named } from '../ui/named.js';
import { Section } from '../ui/page.js';
import { ACTIONS } from '../ui/row-actions.js';
import { Badge, Status } from '../ui/status.js';
import { Table } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { useDraft, withoutBlanks } from '../ui/use-draft.js';
import { actorName, words } from '../ui/words.js';
import type { Case } from './labels.js';
import { RecordCaseCheckDocument, type RecordedCheckName, type RecordedStatus } from './operations.generated.js';
import { Pointer, type Result, ResultFields } from './result-fields.js';

const NAMES: readonly RecordedCheckName[] = ['REPRODUCTION', 'DEPLOYMENT', 'OBSERVATION_WINDOW'];
const STATUSES: readonly RecordedStatus[] = ['PASS', 'FAIL', 'DID_NOT_RUN', 'NOT_APPLICABLE'];

export function RecordedChecks({ of: { id: caseId, recordedChecks, endedAt } }: { readonly of: Case }): ReactNode {
  return (
    <Section title="Checks by people">
      <Table
        label="Checks by people"
        rows={NAMES.map((id) => ({ id, record: recordedChecks.find(({ name }) => name === id) }))}
        columns={[
          {
            title: 'Check',
            main: true,
            cell: ({ id, record }) => (
              <Named
                detail={
                  record && (
                    <>
                      {actorName(record.by)}, <Time at={record.at} />
                      {record.note && `: ${record.note}`}
                      <Pointer to={record.evidence} />
                    </>
                  )
                }
              >
                {words(id)}
              </Named>
            ),
          },
          {
            title: 'Result',
            cell: ({ record }) =>
              record ? <Status of={record.status} /> : <Badge tone="unexamined">Not recorded</Badge>,
          },
          {
            ...ACTIONS,
            cell: ({ id }) => (
              <DialogButton
                size="compact-sm"
                needs="START_FIXES"
                obstacle={endedAt && 'This case has ended.'}
                aria-label={`Record ${words(id).toLowerCase()}`}
                dialog={(close) => <RecordCheck id={caseId} name={id} close={close} />}
              >
                Record
              </DialogButton>
            ),
          },
        ]}
      />
    </Section>
  );
}

function RecordCheck({
  id,
  name,
  close,
}: {
  readonly id: string;
  readonly name: RecordedCheckName;
  readonly close: () => void;
}): ReactNode {
  const { values, text } = useDraft<Result<RecordedStatus | ''>>({ status: '', pointer: '', seen: '' });
  const { status, pointer: evidence, seen: note } = values;
  const record = useAction(RecordCaseCheckDocument, { inline: true, onDone: close });
  return (
    <Dialog
      title={words(name)}
      confirm="Record it"
      action={record}
      onConfirm={() => status && record.run({ input: { id, name, status, ...withoutBlanks({ evidence, note }) } })}
      onClose={close}
    >
      <ResultFields statuses={STATUSES} status={status} text={text} />
    </Dialog>
  );
}
