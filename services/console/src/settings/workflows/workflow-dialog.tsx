import { Checkbox, Group, MultiSelect, NativeSelect, SimpleGrid, Switch, TextInput, Title } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { Eye } from 'lucide-react';
import type { ReactNode } from 'react';
import { request } from '../../api/request.js';
import { useAction } from '../../api/use-action.js';
import { useAll } from '../../api/use-all.js';
import { useRead } from '../../api/use-read.js';
import { Dialog } from '../../ui/dialog.js';
import { ActionButton } from '../../ui/guarded.js';
import { choicesOf, RepositoriesSelect } from '../../ui/repositories-select.js';
import { Notice, Problem } from '../../ui/states.js';
import { SEVERITIES } from '../../ui/status.js';
import { TeamsSelect } from '../../ui/teams-select.js';
import { useDraft } from '../../ui/use-draft.js';
import { count, words } from '../../ui/words.js';
import { TrackersDocument } from '../connections/operations.generated.js';
import { ChannelsDocument } from '../notifications/operations.generated.js';
import {
  type AddWorkflowInput,
  AddWorkflowDocument,
  EditWorkflowDocument,
  PreviewWorkflowDocument,
  type ShownWorkflowFragment,
} from './operations.generated.js';
import { Steps } from './steps.js';
import { inputOf, valuesOf } from './workflow-values.js';

const COLUMNS = { base: 1, xs: 2 };
const worded = (values: readonly string[]): { value: string; label: string }[] =>
  values.map((value) => ({ value, label: words(value) }));
const threeWays = (...labels: string[]): { value: string; label: string }[] =>
  labels.map((label, at) => ({ value: ['', 'true', 'false'][at] ?? '', label }));

export function WorkflowDialog({
  workflow,
  close,
}: {
  readonly workflow?: ShownWorkflowFragment;
  readonly close: () => void;
}): ReactNode {
  const { values, text, flag, field } = useDraft(valuesOf(workflow));
  const trackers = useRead(TrackersDocument, {}, { on: ['TRACKER'] }).data?.trackers ?? [];
  const channels = useAll(ChannelsDocument, {}, { on: ['NOTIFICATION_CHANNEL'] }).data;
  const add = useAction(AddWorkflowDocument, {
    inline: true,
    done: 'It is added. Turn it on when you are ready.',
    onDone: close,
  });
  const edit = useAction(EditWorkflowDocument, { inline: true, onDone: close });
  const input = inputOf(values);
  return (
    <Dialog
      size="xl"
      title={workflow?.name ?? 'Add a workflow'}
      confirm="Save"
      action={workflow ? edit : add}
      onClose={close}
      onConfirm={() => (workflow ? edit.run({ input: { ...input, id: workflow.id } }) : add.run({ input }))}
    >
      <TextInput label="Name" required data-autofocus {...text('name')} />
      <Title order={3} mt={4}>
        When
      </Title>
      <Checkbox.Group aria-label="Events" {...field('events')}>
        <Group>
          {worded(['FINDING_APPEARS', 'FINDING_BECOMES_FIXABLE']).map((event) => (
            <Checkbox key={event.value} radius={4} {...event} />
          ))}
        </Group>
      </Checkbox.Group>
      <SimpleGrid cols={COLUMNS} verticalSpacing="xs">
        <TextInput label="On a schedule" placeholder="Cron, such as 0 9 * * MON" {...text('cron')} />
        <TextInput label="Time zone" disabled={!values.cron} {...text('timeZone')} />
      </SimpleGrid>
      <Title order={3} mt={4}>
        For findings that match all of these
      </Title>
      <SimpleGrid cols={{ ...COLUMNS, sm: 3 }} verticalSpacing="xs">
        <MultiSelect label="Severities" data={worded(SEVERITIES)} {...field('severities')} />
        <MultiSelect
          label="Kinds"
          data={worded(['DEPENDENCY', 'CODE', 'CONTAINER', 'INFRASTRUCTURE'])}
          {...field('kinds')}
        />
        <NativeSelect label="Known to be exploited" data={threeWays('Either', 'Yes', 'No')} {...text('kev')} />
        <RepositoriesSelect {...field('repositoryIds')} />
        <TeamsSelect {...field('teamIds')} />
      </SimpleGrid>
      <Title order={3} mt={4}>
        Do
      </Title>
      <SimpleGrid cols={COLUMNS} verticalSpacing="xs" style={{ alignItems: 'center' }}>
        <Switch label="Make a ticket" {...flag('tickets')} />
        <NativeSelect
          aria-label="Tracker"
          disabled={!values.tickets}
          data={[
            { value: '', label: 'In the default tracker' },
            ...trackers.map(({ id }) => ({ value: id, label: `In ${id}` })),
          ]}
          {...text('tracker')}
        />
        <Switch label="Fix them" {...flag('fixes')} />
        <NativeSelect
          aria-label="Approval"
          disabled={!values.fixes}
          data={threeWays('Held as the policy says', 'Held for approval', 'Opened at once')}
          {...text('hold')}
        />
        <Switch label="One for each remediation" description="Otherwise, one for each file." {...flag('separately')} />
        <MultiSelect
          searchable
          aria-label="Channels to notify"
          placeholder="Channels to notify"
          data={choicesOf(channels)}
          nothingFoundMessage="Add one under Notifications"
          {...field('channelIds')}
        />
      </SimpleGrid>
      <Preview key={JSON.stringify(input)} draft={{ ...input, name: input.name || 'Draft' }} />
    </Dialog>
  );
}

function Preview({ draft }: { readonly draft: AddWorkflowInput }): ReactNode {
  const { data, error, isPending, mutate } = useMutation({
    mutationFn: async () => (await request(PreviewWorkflowDocument, { draft })).previewWorkflow,
  });
  return (
    <>
      <ActionButton icon={Eye} w="fit-content" loading={isPending} onClick={() => mutate()}>
        Preview on today's backlog
      </ActionButton>
      <Problem error={error} />
      {data && (
        <Notice
          title={`It matches ${count(data.findingCount, 'finding')} in ${count(data.repositoryCount, 'repository', 'repositories')}`}
        >
          <Steps of={data.steps} />
          {data.held && 'Its fixes would wait for approval.'}
        </Notice>
      )}
    </>
  );
}
