import { Checkbox, Code, Group, Stack, Text, Textarea } from '@mantine/core';
import { Expand } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../api/use-action.js';
import { Dialog, DialogButton } from '../ui/dialog.js';
import { Facts, Section } from '../ui/page.js';
import { useDraft } from '../ui/use-draft.js';
import type { Case } from './labels.js';
import { type Allowance, WidenBriefDocument } from './operations.generated.js';
import { ScopeButton } from './steps.js';

const ALLOWANCES: Readonly<Record<Allowance, string>> = {
  CI_FILES: 'CI files',
  INSTALL_SCRIPTS: 'Install scripts',
  NEW_DEPENDENCIES: 'New dependencies',
  EXISTING_TESTS: 'Existing tests',
};

export function Brief({ of }: { readonly of: Case }): ReactNode {
  const { id, brief, merge, endedAt } = of;
  const actions = !merge && !endedAt && (
    <>
      <ScopeButton of={of} />
      {brief && (
        <DialogButton
          icon={Expand}
          size="xs"
          needs="APPROVE"
          dialog={(close) => <Widen id={id} allowed={brief.allowances} close={close} />}
        >
          Widen
        </DialogButton>
      )}
    </>
  );
  if (!brief)
    return (
      <Section
        title="Brief"
        description="It has none. One gives the root cause, and what a fix may touch."
        actions={actions}
      />
    );
  const { method, commit, rootCause, files, testFile, doneWhen, notInScope, withheld, allowances } = brief;
  return (
    <Section
      title="Brief"
      description={`${method === 'AGENT' ? 'Written by a model' : 'Derived from the findings'}, at ${commit.slice(0, 7)}.`}
      actions={actions}
    >
      <Facts
        of={{
          'Root cause': <Prose>{rootCause}</Prose>,
          'Done when': <Prose>{doneWhen}</Prose>,
          'May touch': files.length > 0 && (
            <Group gap={4}>
              {files.map((path) => (
                <Code key={path}>{path}</Code>
              ))}
            </Group>
          ),
          'New test': testFile && <Code>{testFile}</Code>,
          'Not in scope': notInScope.length > 0 && notInScope.map((line, at) => <div key={at}>{line}</div>),
          Withheld:
            withheld.length > 0 &&
            withheld.map(({ path, needs }) => (
              <div key={path}>
                <Code>{path}</Code> until a person allows “{ALLOWANCES[needs]}”
              </div>
            )),
          'Widened to': allowances.map((it) => ALLOWANCES[it]).join(', '),
        }}
      />
    </Section>
  );
}

function Prose({ children }: { readonly children: string }): ReactNode {
  return (
    <Text size="sm" style={{ whiteSpace: 'pre-wrap' }}>
      {children}
    </Text>
  );
}

function Widen({
  id,
  allowed,
  close,
}: {
  readonly id: string;
  readonly allowed: Allowance[];
  readonly close: () => void;
}): ReactNode {
  const { values, isChanged, text, field } = useDraft({ allow: allowed, paths: '' });
  const widen = useAction(WidenBriefDocument, { inline: true, onDone: close });
  const paths = values.paths.split('\n').flatMap((line) => line.trim() || []);
  return (
    <Dialog
      title="Widen the brief"
      confirm="Widen it"
      obstacle={!isChanged && 'Nothing has changed.'}
      action={widen}
      onConfirm={() => widen.run({ input: { id, allow: values.allow, paths } })}
      onClose={close}
    >
      <Checkbox.Group label="The next build may also change" {...field('allow')}>
        <Stack gap={8} mt={8}>
          {Object.entries(ALLOWANCES).map(([value, label]) => (
            <Checkbox
              key={value}
              radius={4}
              value={value}
              label={label}
              disabled={allowed.includes(value as Allowance)}
            />
          ))}
        </Stack>
      </Checkbox.Group>
      <Textarea label="More files" description="One path on each line, up to 20." rows={3} {...text('paths')} />
    </Dialog>
  );
}
