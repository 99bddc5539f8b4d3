import { Paper, SegmentedControl, SimpleGrid, Switch, Text, Textarea } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { type ReactNode, useState } from 'react';
import { useAction } from '../api/use-action.js';
import { useRead } from '../api/use-read.js';
import { charactersIn, counted } from '../ui/counter.js';
import { Markdown } from '../ui/markdown.js';
import { Section } from '../ui/page.js';
import { Loaded } from '../ui/states.js';
import { type Draft, useDraft } from '../ui/use-draft.js';
import { CommentTriggers } from './comment-triggers.js';
import { SettingsPage, useOrganisation } from './frame.js';
import { ConfigureOrganisationDocument, type SampleFixKind, TemplatePreviewDocument } from './operations.generated.js';
import { SettingsForm } from './settings-form.js';

const MAX_TEMPLATE_CHARACTERS = 5000;

interface Wording {
  template: string;
  footer: boolean;
  history: boolean;
}

export function Component(): ReactNode {
  return (
    <SettingsPage>
      <Loaded read={useOrganisation()}>
        {({ organisation }) => (
          <>
            <Description saved={organisation} />
            <CommentTriggers />
          </>
        )}
      </Loaded>
    </SettingsPage>
  );
}

function Description({ saved }: { readonly saved: Wording }): ReactNode {
  const draft = useDraft(saved);
  const save = useAction(ConfigureOrganisationDocument, {
    inline: true,
    done: 'Saved. It holds for new pull requests.',
    onDone: draft.reset,
  });
  const isTooLong = charactersIn(draft.values.template) > MAX_TEMPLATE_CHARACTERS;
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }} spacing="xl">
      <SettingsForm
        draft={draft}
        action={save}
        obstacle={isTooLong && 'The template is too long.'}
        onSave={() => save.run({ input: draft.changes })}
      >
        <Fields draft={draft} />
      </SettingsForm>
      <Preview template={isTooLong ? undefined : draft.values.template} />
    </SimpleGrid>
  );
}

function Fields({ draft: { values, text, flag, set } }: { readonly draft: Draft<Wording> }): ReactNode {
  return (
    <Section title="Description">
      <Textarea
        label="Template"
        description="Markdown. Suture writes each part under the heading that suits it. Empty for its own sections."
        placeholder={'## Summary\n\n## Testing\n\n## Rollback'}
        rows={12}
        resize="vertical"
        styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
        {...text('template')}
        {...counted(values.template, MAX_TEMPLATE_CHARACTERS)}
      />
      <Switch
        label="Footer"
        description="Links to a page about the findings, which needs no account and lasts seven days."
        checked={values.footer}
        onChange={({ target }) => set({ footer: target.checked, history: target.checked && values.history })}
      />
      <Switch
        label="History"
        description="Shows the agent's conversation. It needs the footer."
        disabled={!values.footer}
        {...flag('history')}
      />
    </Section>
  );
}

function Preview({ template }: { readonly template: string | undefined }): ReactNode {
  const [kind, setKind] = useState<SampleFixKind>('DEPENDENCY');
  const [settled] = useDebouncedValue(template, 250);
  const read = useRead(
    TemplatePreviewDocument,
    { template: settled ?? '', kind },
    { on: ['ORGANISATION'], keepPrevious: true, enabled: settled !== undefined },
  );
  const samples = [
    { value: 'DEPENDENCY', label: 'Dependency fix' },
    { value: 'CODE', label: 'Code fix' },
  ] as const;
  return (
    <Section
      title="Preview"
      actions={<SegmentedControl size="xs" aria-label="Sample" data={[...samples]} value={kind} onChange={setKind} />}
    >
      {template === undefined ? (
        <Text size="sm" c="dimmed">
          Shorten the template to see it.
        </Text>
      ) : (
        <Loaded read={read}>
          {({ previewTemplate: { title, body } }) => (
            <Paper withBorder p="md">
              <Text fw={600} mb="xs">
                {title}
              </Text>
              <Markdown>{body}</Markdown>
            </Paper>
          )}
        </Loaded>
      )}
    </Section>
  );
}
