import { defineEntity, type InferEntity, p } from '@mikro-orm/postgresql';
import type { Action } from '#domain';

export const ActionTable = defineEntity({
  name: 'Action',
  properties: {
    id: p.text().primary(),
    sequence: p.bigint('number').index(),
    caseId: p.text().index(),
    /** Its case's, as that now stands. */
    repositoryId: p.text().nullable(),
    runnerId: p.text(),
    status: p.text(),
    state: p.json<Action>(),
    proposedAt: p.datetime(),
    approvedAt: p.datetime().nullable(),
    endedAt: p.datetime().nullable(),
  },
});

/** A case's latest, under the case's id. */
export const SuggestionTable = defineEntity({
  name: 'Suggestion',
  properties: {
    id: p.text().primary(),
    code: p.text(),
    message: p.text(),
    at: p.datetime(),
  },
});

export type ActionRow = InferEntity<typeof ActionTable>;
export type SuggestionRow = InferEntity<typeof SuggestionTable>;
