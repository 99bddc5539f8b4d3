import { Plus, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../../api/use-action.js';
import { usePages } from '../../api/use-pages.js';
import { ConfirmButton } from '../../ui/confirm-button.js';
import { DialogButton } from '../../ui/dialog.js';
import { To } from '../../ui/links.js';
import { Named } from '../../ui/named.js';
import { Section } from '../../ui/page.js';
import { ACTIONS, RowActions } from '../../ui/row-actions.js';
import { RowSwitch } from '../../ui/row-switch.js';
import { Empty } from '../../ui/states.js';
import { Badge, Status } from '../../ui/status.js';
import { PagedTable } from '../../ui/table.js';
import { Time } from '../../ui/time.js';
import { count, words } from '../../ui/words.js';
import { SettingsPage } from '../frame.js';
import {
  DeleteWorkflowDocument,
  EditWorkflowDocument,
  FiringsDocument,
  type ShownWorkflowFragment,
  WorkflowsDocument,
} from './operations.generated.js';
import { Steps } from './steps.js';
import { WorkflowDialog } from './workflow-dialog.js';

export function Component(): ReactNode {
  const workflows = usePages(WorkflowsDocument, {}, { on: ['WORKFLOW', 'WORKFLOW_FIRING'] });
  const firings = usePages(FiringsDocument, {}, { on: ['WORKFLOW_FIRING'], size: 20 });
  const edit = useAction(EditWorkflowDocument);
  return (
    <SettingsPage>
      <Section
        title="Workflows"
        description="They ticket, fix and notify with nobody asking, within the daily budget."
        actions={
          <DialogButton
            variant="filled"
            icon={Plus}
            needs="CHANGE_SETTINGS"
            dialog={(close) => <WorkflowDialog close={close} />}
          >
            Add a workflow
          </DialogButton>
        }
      >
        <PagedTable
          label="Workflows"
          pages={workflows}
          empty={
            <Empty icon={Workflow} title="No workflow yet">
              Add one, such as “fix each critical finding as it appears”. It is off until you turn it on.
            </Empty>
          }
          columns={[
            {
              title: 'Workflow',
              main: true,
              cell: (workflow) => <Named detail={summaryOf(workflow)}>{workflow.name}</Named>,
            },
            { title: 'Next', cell: ({ nextAt }) => nextAt && <Time at={nextAt} /> },
            {
              title: 'On',
              phone: 'labelled',
              cell: ({ id, name, enabled }) => (
                <RowSwitch
                  label={`On: ${name}`}
                  needs="CHANGE_SETTINGS"
                  checked={enabled}
                  onChange={(on) => edit.run({ input: { id, enabled: on } })}
                />
              ),
            },
            {
              ...ACTIONS,
              cell: (workflow) => (
                <RowActions>
                  <DialogButton
                    size="compact-sm"
                    needs="CHANGE_SETTINGS"
                    dialog={(close) => <WorkflowDialog workflow={workflow} close={close} />}
                  >
                    Edit
                  </DialogButton>
                  <ConfirmButton
                    verb="Delete"
                    name={workflow.name}
                    needs="CHANGE_SETTINGS"
                    operation={DeleteWorkflowDocument}
                    variables={{ id: workflow.id }}
                  >
                    It fires no more. Its tickets and pull requests stay.
                  </ConfirmButton>
                </RowActions>
              ),
            },
          ]}
        />
      </Section>
      <Section title="Firings">
        <PagedTable
          label="Firings"
          pages={firings}
          empty={
            <Empty title="No workflow has fired">
              Each firing is listed here, with what it did and what it left out.
            </Empty>
          }
          columns={[
            {
              title: 'Outcome',
              cell: ({ outcome }) =>
                outcome === 'PARTIAL' ? <Badge tone="warning">Partly done</Badge> : <Status of={outcome} />,
            },
            {
              title: 'Workflow',
              main: true,
              cell: ({ workflowName, steps }) => <Named detail={<Steps of={steps} />}>{workflowName}</Named>,
            },
            {
              title: 'Matched',
              cell: ({ findingCount, batchId }) =>
                batchId ? (
                  <To to={`/batches/${batchId}`}>{count(findingCount, 'finding')}</To>
                ) : (
                  count(findingCount, 'finding')
                ),
            },
            { title: 'Fired', end: true, cell: ({ firedAt }) => <Time at={firedAt} /> },
          ]}
        />
      </Section>
    </SettingsPage>
  );
}

function summaryOf({ events, schedule, filter, ticket, fix, notify }: ShownWorkflowFragment): string {
  const some = (ids: readonly string[], noun: string, plural?: string): string | false =>
    ids.length > 0 && count(ids.length, noun, plural);
  const parts = [
    [...events.map(words), schedule && `${schedule.cron} (${schedule.timeZone})`],
    [
      ...filter.severities.map(words),
      ...filter.kinds.map(words),
      filter.kev !== null && (filter.kev ? 'Exploited' : 'Not exploited'),
      some(filter.repositoryIds, 'repository', 'repositories'),
      some(filter.teamIds, 'team'),
    ],
    [ticket && 'Ticket', fix && (fix.hold ? 'Fix and hold' : 'Fix'), notify && 'Notify'],
  ];
  return parts.map((part) => part.filter(Boolean).join(', ') || 'Every finding').join(' · ');
}
