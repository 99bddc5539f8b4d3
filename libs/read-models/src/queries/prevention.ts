import type { Page, PageRequest } from '../paging.js';
import type { Reader } from '../queries.js';
import {
  type GuardRunRow,
  GuardRunTable,
  type LessonRow,
  LessonTable,
  type RecurrenceRow,
  RecurrenceTable,
} from '../tables/prevention.js';
import { inScope, newestFirst, type OneOf, whereOf } from './fix-requests.js';

type Filter = Pick<OneOf<LessonRow>, 'id' | 'caseId' | 'repositoryId' | 'status'>;

export function lessons({ em, scope }: Reader, filter: Filter, page: PageRequest = {}): Promise<Page<LessonRow>> {
  return newestFirst<LessonRow>(page, [inScope(scope), whereOf(filter)], (where, options) =>
    em.find(LessonTable, where, options),
  );
}

export function recurrences(
  { em, scope }: Reader,
  filter: Filter,
  page: PageRequest = {},
): Promise<Page<RecurrenceRow>> {
  return newestFirst<RecurrenceRow>(page, [inScope(scope), whereOf(filter)], (where, options) =>
    em.find(RecurrenceTable, where, options),
  );
}

export function guardRuns(
  { em, scope }: Reader,
  filter: Pick<Filter, 'id' | 'repositoryId'>,
  page: PageRequest = {},
): Promise<Page<GuardRunRow>> {
  return newestFirst<GuardRunRow>(page, [inScope(scope), whereOf(filter)], (where, options) =>
    em.find(GuardRunTable, where, options),
  );
}
