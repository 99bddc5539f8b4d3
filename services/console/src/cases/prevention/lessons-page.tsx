import { NativeSelect, Text } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { GitPullRequest, GraduationCap } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../../api/use-action.js';
import { usePages } from '../../api/use-pages.js';
import { Dialog, DialogButton } from '../../ui/dialog.js';
import { FilterRow, useFilters } from '../../ui/filters.js';
import { Outside } from '../../ui/links.js';
import { Page } from '../../ui/page.js';
import { RepositoryName, RepositorySelect } from '../../ui/repository-select.js';
import { ACTIONS } from '../../ui/row-actions.js';
import { Empty } from '../../ui/states.js';
import { PagedTable, RowLink } from '../../ui/table.js';
import { Time } from '../../ui/time.js';
import { useDraft } from '../../ui/use-draft.js';
import { CASE_TABS } from '../labels.js';
import { LessonActions, LessonStatus } from './lesson.js';
import { LessonsDocument, ProposeLessonsDocument } from '../operations.generated.js';

const CHOICES = { status: ['WAITING', 'ACCEPTED', 'DISCARDED', 'DRAFT'] } as const;

export function Component(): ReactNode {
  const { repositoryId, status, isFiltered } = useFilters(CHOICES);
  const pages = usePages(LessonsDocument, { repositoryId, status }, { on: ['LESSON', 'MEMORY'] });
  return (
    <Page
      title="Cases"
      tabs={CASE_TABS}
      actions={
        <DialogButton
          icon={GitPullRequest}
          needs="MANAGE_MEMORIES"
          dialog={(close) => <Propose repositoryId={repositoryId} close={close} />}
        >
          Propose to a repository
        </DialogButton>
      }
    >
      <FilterRow label="Lessons" choices={CHOICES} />
      <PagedTable
        label="Lessons"
        pages={pages}
        empty={
          <Empty icon={GraduationCap} title={isFiltered ? 'No lesson matches' : 'No lesson yet'}>
            Each merged fix leaves one. Agents see it only after a person's review.
          </Empty>
        }
        columns={[
          { title: 'Status', cell: (lesson) => <LessonStatus of={lesson} /> },
          {
            title: 'Lesson',
            main: true,
            cell: ({ caseId, memory, written }) => (
              <RowLink to={`/cases/${caseId}`} detail={(memory ?? written).description}>
                {(memory ?? written).title}
              </RowLink>
            ),
          },
          { title: 'Repository', cell: (lesson) => <RepositoryName id={lesson.repositoryId} /> },
          { title: 'Written', end: true, cell: ({ writtenAt }) => <Time at={writtenAt} /> },
          { ...ACTIONS, cell: (lesson) => <LessonActions of={lesson} /> },
        ]}
      />
    </Page>
  );
}

function Propose({
  close,
  ...chosen
}: {
  readonly repositoryId: string | null;
  readonly close: () => void;
}): ReactNode {
  const { values, text, field } = useDraft({ ...chosen, file: '' });
  const { repositoryId, file } = values;
  const propose = useAction(ProposeLessonsDocument, {
    inline: true,
    onDone(proposal) {
      const where = proposal.pullRequest ? `pull request #${proposal.pullRequest}` : `the branch ${proposal.branch}`;
      const message = <Outside href={proposal.url}>{`${proposal.file} is proposed in ${where}`}</Outside>;
      notifications.show({ message, role: 'status', autoClose: 15_000 });
      close();
    },
  });
  return (
    <Dialog
      title="Propose the accepted lessons"
      confirm="Open the pull request"
      obstacle={!repositoryId && 'Choose a repository.'}
      action={propose}
      onConfirm={() => repositoryId && propose.run({ input: { repositoryId, file: file || undefined } })}
      onClose={close}
    >
      <Text size="sm">
        They go into a managed block of the file that coding agents read. The rest of it stays as it is.
      </Text>
      <RepositorySelect label="Repository" placeholder="Choose one" {...field('repositoryId')} />
      <NativeSelect
        label="File"
        data={[{ value: '', label: 'The one that it has' }, 'AGENTS.md', 'CLAUDE.md']}
        {...text('file')}
      />
    </Dialog>
  );
}
