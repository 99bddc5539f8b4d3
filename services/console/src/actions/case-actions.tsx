import { Button, Group, Text } from '@mantine/core';
import { Plus, Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../api/use-action.js';
import { usePages } from '../api/use-pages.js';
import { useRead } from '../api/use-read.js';
import { DialogButton } from '../ui/dialog.js';
import { ActionButton } from '../ui/guarded.js';
import { To } from '../ui/links.js';
import { Section } from '../ui/page.js';
import { Loaded, Notice } from '../ui/states.js';
import { ActionCard } from './action-card.js';
import { PROPOSERS } from './decisions.js';
import {
  ActionCatalogDocument,
  CaseActionsDocument,
  MissedActionDocument,
  SuggestActionDocument,
} from './operations.generated.js';
import { ProposeDialog } from './propose-dialog.js';

export function CaseActions({ caseId, ended }: { readonly caseId: string; readonly ended: boolean }): ReactNode {
  const { read, next, previous } = usePages(CaseActionsDocument, { caseId }, { on: ['ACTION', 'RUNNER'], size: 10 });
  const missed = useRead(MissedActionDocument, { caseId }, { on: ['SUGGESTION'] }).data?.case?.missedAction;
  const lacksCatalog = useRead(ActionCatalogDocument, { first: 1 }, { on: ['RUNNER'] }).data?.page.nodes.length === 0;
  const suggest = useAction(SuggestActionDocument, { done: 'The model proposed an action.' });
  const newest = read.data?.page.nodes[0];
  if (ended && read.data && !newest) return null;
  const guard = {
    needs: PROPOSERS,
    obstacle: lacksCatalog && "No runner's catalog has an action.",
    size: 'xs',
  } as const;
  return (
    <Section
      title="Actions"
      actions={
        !ended && (
          <>
            <ActionButton {...guard} icon={Sparkles} loading={suggest.pending} onClick={() => suggest.run({ caseId })}>
              Ask the model
            </ActionButton>
            <DialogButton {...guard} icon={Plus} dialog={(close) => <ProposeDialog caseId={caseId} close={close} />}>
              Propose an action
            </DialogButton>
          </>
        )
      }
    >
      {missed && !previous && missed.at > (newest?.proposedAt ?? '') && (
        <Notice title="Suture proposed no action">{missed.message}</Notice>
      )}
      <Loaded read={read} rows={1}>
        {({ page: { nodes } }) =>
          nodes.length > 0 ? (
            nodes.map((action) => <ActionCard key={action.id} action={action} />)
          ) : (
            <Text size="sm" c="dimmed">
              None yet. An action is one command from a runner's <To to="/settings/runners">catalog</To>, such as a
              restart or a rollback.
            </Text>
          )
        }
      </Loaded>
      {(next ?? previous) && (
        <Group component="nav" aria-label="Pages of actions" justify="end" gap="xs">
          <Button variant="default" size="xs" disabled={!previous} onClick={previous}>
            Newer
          </Button>
          <Button variant="default" size="xs" disabled={!next} onClick={next}>
            Older
          </Button>
        </Group>
      )}
    </Section>
  );
}
