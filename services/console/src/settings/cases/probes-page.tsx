import { Plus, Radar } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction } from '../../api/use-action.js';
import { usePages } from '../../api/use-pages.js';
import { ConfirmButton } from '../../ui/confirm-button.js';
import { DialogButton } from '../../ui/dialog.js';
import { ActionButton } from '../../ui/guarded.js';
import { Named } from '../../ui/named.js';
import { Section } from '../../ui/page.js';
import { ACTIONS, RowActions } from '../../ui/row-actions.js';
import { Empty, Notice } from '../../ui/states.js';
import { statusLabel, toneOf } from '../../ui/status.js';
import { PagedTable } from '../../ui/table.js';
import { count } from '../../ui/words.js';
import { SettingsPage } from '../frame.js';
import {
  DeleteProbeDocument,
  ProbesDocument,
  type ShownProbeFragment as Probe,
  TestProbeDocument,
} from './operations.generated.js';
import { ProbeDialog } from './probe-dialog.js';

interface Tested {
  readonly name: string;
  readonly status: string;
  readonly summary: string;
}

export function Component(): ReactNode {
  const [tested, setTested] = useState<Tested>();
  return (
    <SettingsPage>
      <Section
        title="Probes"
        description="They read in every recovery window that they match. Their passes count once the fix is recorded as deployed."
        actions={
          <DialogButton
            icon={Plus}
            variant="filled"
            needs="CHANGE_SETTINGS"
            dialog={(close) => <ProbeDialog close={close} />}
          >
            Add a probe
          </DialogButton>
        }
      >
        <div aria-live="polite">
          {tested && (
            <Notice tone={toneOf(tested.status)} title={`${tested.name}: ${statusLabel(tested.status).toLowerCase()}`}>
              {tested.summary}
            </Notice>
          )}
        </div>
        <PagedTable
          label="Probes"
          pages={usePages(ProbesDocument, {}, { on: ['PROBE'] })}
          empty={
            <Empty icon={Radar} title="No probe yet">
              Without one, a window passes only if a person records a check in it.
            </Empty>
          }
          columns={[
            { title: 'Probe', main: true, cell: (probe) => <Named detail={measureOf(probe)}>{probe.name}</Named> },
            { title: 'Watches', cell: scopeOf },
            { title: 'Every', end: true, phone: 'labelled', cell: ({ intervalSeconds }) => `${intervalSeconds} s` },
            { ...ACTIONS, cell: (probe) => <Actions of={probe} onTested={setTested} /> },
          ]}
        />
      </Section>
    </SettingsPage>
  );
}

function measureOf({ kind, url, query, atLeast, atMost, expectedStatus, expectedText }: Probe): string {
  if (kind === 'HTTP')
    return `GET ${url} gives ${expectedStatus ?? '2xx'}${expectedText ? ` with “${expectedText}”` : ''}`;
  return `${atLeast === null ? '' : `${atLeast} ≤ `}${query}${atMost === null ? '' : ` ≤ ${atMost}`}, at ${url}`;
}

function scopeOf({ repositoryIds, service, environment }: Probe): string {
  const repositories = repositoryIds.length > 0 && count(repositoryIds.length, 'repository', 'repositories');
  return [repositories, service, environment].filter(Boolean).join(' · ') || 'Every case';
}

function Actions({
  of: probe,
  onTested,
}: {
  readonly of: Probe;
  readonly onTested: (tested?: Tested) => void;
}): ReactNode {
  const { id, name } = probe;
  const test = useAction(TestProbeDocument, { onDone: (result) => onTested({ name, ...result }) });
  return (
    <RowActions>
      <ActionButton
        size="compact-sm"
        needs="CHANGE_SETTINGS"
        loading={test.pending}
        onClick={() => {
          onTested();
          test.run({ id });
        }}
      >
        Test
      </ActionButton>
      <DialogButton
        size="compact-sm"
        needs="CHANGE_SETTINGS"
        dialog={(close) => <ProbeDialog probe={probe} close={close} />}
      >
        Edit
      </DialogButton>
      <ConfirmButton
        verb="Delete"
        name={name}
        needs="CHANGE_SETTINGS"
        operation={DeleteProbeDocument}
        variables={{ id }}
      >
        Its credential is deleted too. Its readings stay.
      </ConfirmButton>
    </RowActions>
  );
}
