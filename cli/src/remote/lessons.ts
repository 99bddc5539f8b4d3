import { type LessonReview, type MemoryText, unknownLesson } from '#domain';
import { accepted, allNodes, type Client } from './client.js';
import { enumValue } from './filter.js';
import {
  AcceptLessonDocument,
  DiscardLessonDocument,
  LessonDocument,
  type LessonFieldsFragment,
  LessonsDocument,
  ProposeLessonsDocument,
} from './operations.generated.js';
import { type Columns, type FormatOptions, printDetails, printRow, printRows, word } from './output.js';
import { repositoryIdOf } from './repositories.js';

const COLUMNS: Columns<LessonFieldsFragment> = {
  ID: ({ id }) => id,
  CASE: ({ caseId }) => caseId,
  STATUS: ({ status }) => word(status),
  TITLE: (lesson) => textOf(lesson).title,
};

const DETAILS: Columns<LessonFieldsFragment> = {
  Lesson: ({ id }) => id,
  Case: ({ caseId }) => caseId,
  Status: ({ status, reviewedBy }) => (reviewedBy ? `${word(status)} by ${reviewedBy}` : word(status)),
  Memory: ({ memoryId, memory }) => memory?.id ?? (memoryId ? 'deleted' : 'none'),
  Title: (lesson) => textOf(lesson).title,
  Description: (lesson) => textOf(lesson).description,
  Content: (lesson) => textOf(lesson).content,
};

export async function list(
  client: Client,
  options: FormatOptions & { repo?: string; case?: string; status?: LessonReview['status']; limit: number },
): Promise<void> {
  const repositoryId = await repositoryIdOf(client, options.repo);
  const filter = { repositoryId, caseId: options.case, status: options.status && enumValue(options.status) };
  const rows = await allNodes(
    async ({ after }) => (await client.request(LessonsDocument, { ...filter, after })).lessons,
    options.limit,
  );
  printRows(
    rows.slice(0, options.limit),
    COLUMNS,
    options,
    "There is no such lesson. One is offered when a case's fix is merged.",
  );
}

export async function show(client: Client, id: string, options: FormatOptions): Promise<void> {
  const { lesson } = await client.request(LessonDocument, { id });
  if (!lesson) throw unknownLesson();
  printDetails(lesson, DETAILS, options);
}

export async function accept(
  client: Client,
  id: string,
  { format, ...edits }: FormatOptions & Partial<MemoryText> & { persistent?: boolean },
): Promise<void> {
  const { acceptLesson } = await client.request(AcceptLessonDocument, { input: { id, ...edits } });
  printRow(accepted(acceptLesson), COLUMNS, { format });
}

export async function discard(client: Client, id: string, options: FormatOptions): Promise<void> {
  printRow(accepted((await client.request(DiscardLessonDocument, { id })).discardLesson), COLUMNS, options);
}

export async function propose(
  client: Client,
  options: FormatOptions & { repo: string; lesson?: string[]; file?: string },
): Promise<void> {
  const repositoryId = await repositoryIdOf(client, options.repo);
  const input = { repositoryId, lessonIds: options.lesson, file: options.file };
  const proposal = accepted((await client.request(ProposeLessonsDocument, { input })).proposeLessons);
  printRow(
    proposal,
    { FILE: (it) => it.file, LESSONS: (it) => it.lessonIds.length, AT: (it) => it.url ?? it.branch },
    options,
  );
}

function textOf({ memory, written }: LessonFieldsFragment): MemoryText {
  return memory ?? written;
}
