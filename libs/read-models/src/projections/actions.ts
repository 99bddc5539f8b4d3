import { action, type ActionEvent, isOpenAction } from '#domain';
import { CaseEditedSchema, SuggestionAskedSchema, SuggestionEndedSchema } from '#events';
import type { StoredEvent } from '#log';
import { on, type Projection } from '../projection.js';
import type { Rows } from '../rows.js';
import { ActionTable, SuggestionTable } from '../tables/actions.js';
import { CaseMeterTable, CaseTable } from '../tables/cases.js';

export const actionProjections: Projection[] = [
  (stored, { rows }) => (stored.aggregate === 'action' ? putAction(stored, rows) : undefined),

  on(CaseEditedSchema, async ({ aggregateId: caseId, event: { repositoryId } }, { rows }) => {
    if (repositoryId === undefined) return;
    for (const row of await rows.find(ActionTable, { caseId })) {
      rows.put(ActionTable, { ...row, repositoryId: repositoryId || null });
    }
  }),

  on(SuggestionAskedSchema, ({ aggregateId: id, event: { caseId } }, { rows }) => {
    rows.put(CaseMeterTable, { id, caseId });
  }),

  on(SuggestionEndedSchema, ({ atMs, event: { caseId, code, message } }, { rows }) => {
    rows.put(SuggestionTable, { id: caseId, code, message, at: new Date(atMs) });
  }),
];

async function putAction({ aggregateId: id, sequence, atMs, event }: StoredEvent, rows: Rows): Promise<void> {
  const before = await rows.get(ActionTable, id);
  const state = action.evolve(before?.state, event as ActionEvent);
  if (!state) return;
  const { status, proposed } = state;
  const at = new Date(atMs);
  const { caseId, runnerId } = proposed;
  // The case may have moved while a model chose the action.
  const { repositoryId } = before ?? (await rows.get(CaseTable, caseId)) ?? proposed;
  const first = { id, sequence, caseId, runnerId, repositoryId: repositoryId || null, proposedAt: at };
  rows.put(ActionTable, {
    ...(before ?? first),
    status,
    state,
    approvedAt: before?.approvedAt ?? (state.approved ? at : null),
    endedAt: isOpenAction(state) ? null : status === before?.status ? before.endedAt : at,
  });
}
