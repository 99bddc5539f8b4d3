import type { Page, PageRequest } from '../paging.js';
import type { Reader } from '../queries.js';
import { type ActionRow, ActionTable, type SuggestionRow, SuggestionTable } from '../tables/actions.js';
import { inScope, newestFirst, type OneOf, whereOf } from './fix-requests.js';

/** Newest first. */
export function actions(
  { em, scope }: Reader,
  filter: Pick<OneOf<ActionRow>, 'id' | 'caseId' | 'repositoryId' | 'runnerId' | 'status'>,
  page: PageRequest = {},
): Promise<Page<ActionRow>> {
  return newestFirst<ActionRow>(page, [inScope(scope), whereOf(filter)], (where, options) =>
    em.find(ActionTable, where, options),
  );
}

/** For cases that the reader has been given, and so that are in its scope. */
export function missedSuggestions({ em }: Reader, caseIds: readonly string[]): Promise<SuggestionRow[]> {
  return em.find(SuggestionTable, { id: { $in: caseIds }, code: { $ne: '' } });
}
