import { Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { type LessonRow, type Page, queries, type Reader, type RecurrenceRow, type WindowRow } from '#read-models';
import { allByKey } from '../by-key.js';
import { Lesson } from '../prevention/lessons.js';
import { Recurrence } from '../prevention/recurrences.js';
import { RecoveryWindow } from '../recovery/windows.js';
import { CurrentSession, type Session } from '../session.js';
import { Case } from './types.js';

const MAX_SHOWN = 20;
const description = `The last ${MAX_SHOWN}, newest first. The query of the same name has all.`;

type Find<Row> = (reader: Reader, filter: { caseId: readonly string[] }) => Promise<Page<Row>>;

function byCase<Row extends { caseId: string }>(find: Find<Row>): ReturnType<typeof allByKey<Row>> {
  const all = async (reader: Reader, caseId: readonly string[]): Promise<Row[]> =>
    (await find(reader, { caseId })).nodes;
  return allByKey(all, ({ caseId }) => caseId);
}

const windowsByCase = byCase<WindowRow>(queries.windows);
const lessonsByCase = byCase<LessonRow>(queries.lessons);
const recurrencesByCase = byCase<RecurrenceRow>(queries.recurrences);

/** What follows a case's merge. */
@Resolver(() => Case)
export class CaseAftermathResolver {
  @ResolveField(() => [RecoveryWindow], { description })
  async windows(@CurrentSession() session: Session, @Parent() { id }: Case): Promise<WindowRow[]> {
    return (await session.batched(windowsByCase, id)).slice(0, MAX_SHOWN);
  }

  @ResolveField(() => [Lesson], { description })
  async lessons(@CurrentSession() session: Session, @Parent() { id }: Case): Promise<LessonRow[]> {
    return (await session.batched(lessonsByCase, id)).slice(0, MAX_SHOWN);
  }

  @ResolveField(() => [Recurrence], { description })
  async recurrences(@CurrentSession() session: Session, @Parent() { id }: Case): Promise<RecurrenceRow[]> {
    return (await session.batched(recurrencesByCase, id)).slice(0, MAX_SHOWN);
  }
}
