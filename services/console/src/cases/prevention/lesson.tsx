import { Group, Paper, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useAction } from '../../api/use-action.js';
import { MemoryText, PersistentSwitch, tooLongIn } from '../../memories/memory-fields.js';
import { ConfirmButton } from '../../ui/confirm-button.js';
import { Dialog, DialogButton } from '../../ui/dialog.js';
import { To } from '../../ui/links.js';
import { RowActions } from '../../ui/row-actions.js';
import { Badge, Status } from '../../ui/status.js';
import { useDraft } from '../../ui/use-draft.js';
import { actorName } from '../../ui/words.js';
import {
  AcceptLessonDocument,
  DiscardLessonDocument,
  type ShownLessonFragment as Lesson,
} from '../operations.generated.js';

export function LessonCard({ of: lesson }: { readonly of: Lesson }): ReactNode {
  const { memory, written, reviewedBy, edited, status, repositoryId } = lesson;
  const { title, content } = memory ?? written;
  return (
    <Paper withBorder p="sm">
      <Stack gap={6}>
        <Group gap="xs">
          <Text size="sm" fw={600}>
            {title}
          </Text>
          <LessonStatus of={lesson} />
        </Group>
        <Text size="sm" c="dimmed" style={{ whiteSpace: 'pre-wrap' }}>
          {content}
        </Text>
        {reviewedBy && (
          <Text size="xs" c="dimmed">
            {edited ? 'Edited and reviewed' : 'Reviewed'} by {actorName(reviewedBy)}.{' '}
            {memory ? (
              <To to={`/memories?repository=${repositoryId}`}>It is a memory.</To>
            ) : (
              status === 'ACCEPTED' && 'Its memory was deleted.'
            )}
          </Text>
        )}
        <LessonActions of={lesson} />
      </Stack>
    </Paper>
  );
}

export function LessonStatus({ of: { status } }: { readonly of: Lesson }): ReactNode {
  return status === 'WAITING' ? <Badge tone="waiting">To review</Badge> : <Status of={status} />;
}

export function LessonActions({ of: lesson }: { readonly of: Lesson }): ReactNode {
  const { id, status, written } = lesson;
  if (status !== 'WAITING') return null;
  return (
    <RowActions>
      <ConfirmButton
        verb="Discard"
        name={written.title}
        needs="MANAGE_MEMORIES"
        operation={DiscardLessonDocument}
        variables={{ id }}
      >
        No agent will see it. The guard of its fix stays.
      </ConfirmButton>
      <DialogButton
        size="compact-sm"
        variant="filled"
        needs="MANAGE_MEMORIES"
        dialog={(close) => <Review of={lesson} close={close} />}
      >
        Review
      </DialogButton>
    </RowActions>
  );
}

function Review({ of: { id, written }, close }: { readonly of: Lesson; readonly close: () => void }): ReactNode {
  const { values, changes, text, flag } = useDraft({ ...written, persistent: false });
  const accept = useAction(AcceptLessonDocument, { inline: true, done: 'The lesson is now a memory.', onDone: close });
  return (
    <Dialog
      size="lg"
      title="Review the lesson"
      confirm="Accept"
      obstacle={tooLongIn(values)}
      action={accept}
      onConfirm={() => accept.run({ input: { ...changes, id } })}
      onClose={close}
    >
      <Text size="sm" c="dimmed">
        It can hold a model's or a reporter's words. Once you accept it, agents in its repository read it.
      </Text>
      <MemoryText values={values} text={text} />
      <PersistentSwitch {...flag('persistent')} />
    </Dialog>
  );
}
