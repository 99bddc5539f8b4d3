import type { ReactNode } from 'react';
import { useAction } from '../api/use-action.js';
import { useDenial } from '../session/me.js';
import { Dialog } from '../ui/dialog.js';
import { RepositorySelect } from '../ui/repository-select.js';
import { Notice } from '../ui/states.js';
import { useDraft } from '../ui/use-draft.js';
import { MemoryText, PersistentSwitch, tooLongIn } from './memory-fields.js';
import { AddMemoryDocument, EditMemoryDocument, type ShownMemoryFragment } from './operations.generated.js';
import { Usage } from './usage.js';

/** With no `memory`, it adds one to the scope of `repositoryId`. */
export function MemoryDialog({
  memory,
  repositoryId = null,
  close,
}: {
  readonly memory?: ShownMemoryFragment;
  readonly repositoryId?: string | null;
  readonly close: () => void;
}): ReactNode {
  const { values, changes, isChanged, text, flag, field } = useDraft(
    memory ?? { title: '', description: '', content: '', persistent: false, repositoryId },
  );
  const add = useAction(AddMemoryDocument, { inline: true, done: 'The memory is added.', onDone: close });
  const edit = useAction(EditMemoryDocument, { inline: true, done: 'The memory is saved.', onDone: close });
  const denial = useDenial('MANAGE_MEMORIES');
  const readOnly = denial !== undefined;
  return (
    <Dialog
      size="lg"
      title={memory ? 'Memory' : 'Add a memory'}
      confirm="Save"
      action={memory ? edit : add}
      obstacle={denial ?? tooLongIn(values) ?? (!isChanged && 'Nothing has changed.')}
      onConfirm={() => (memory ? edit.run({ input: { ...changes, id: memory.id } }) : add.run({ input: values }))}
      onClose={close}
    >
      {denial && <Notice>{denial}</Notice>}
      <MemoryText values={values} text={text} readOnly={readOnly} />
      <RepositorySelect
        label="Scope"
        placeholder="Global: every repository"
        readOnly={readOnly}
        {...field('repositoryId')}
      />
      <Usage repositoryId={values.repositoryId} />
      <PersistentSwitch disabled={readOnly} {...flag('persistent')} />
      {memory?.source === 'AGENT' && (
        <Notice>An agent wrote this. Once you move it or make it persistent, no agent can change it.</Notice>
      )}
    </Dialog>
  );
}
