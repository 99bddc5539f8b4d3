import { deriveId, type GuardPlace, statusOfRecurrence } from '#domain';
import {
  GuardFiredSchema,
  GuardQuietedSchema,
  GuardsReplayedSchema,
  LessonAcceptedSchema,
  LessonDiscardedSchema,
  LessonOfferedSchema,
  LessonWrittenSchema,
  RecurrenceDecidedSchema,
} from '#events';
import { on } from '../projection.js';
import { type GuardRunRow, GuardRunTable, LessonTable, RecurrenceTable } from '../tables/prevention.js';

export const preventionProjections = [
  on(LessonWrittenSchema, ({ aggregateId: id, sequence, atMs, event }, { rows }) => {
    const { caseId, repositoryId, lessonBlob } = event;
    const review = { status: 'draft', memoryId: null, edited: false, reviewedBy: null, reviewedAt: null };
    rows.put(LessonTable, { id, sequence, caseId, repositoryId, lessonBlob, writtenAt: new Date(atMs), ...review });
  }),
  on(LessonOfferedSchema, ({ aggregateId: id }, { rows }) => rows.update(LessonTable, id, { status: 'waiting' })),
  on(LessonAcceptedSchema, ({ aggregateId: id, atMs, event: { memoryId, edited, reviewedBy } }, { rows }) =>
    rows.update(LessonTable, id, { status: 'accepted', memoryId, edited, reviewedBy, reviewedAt: new Date(atMs) }),
  ),
  on(LessonDiscardedSchema, ({ aggregateId: id, atMs, event: { reviewedBy } }, { rows }) =>
    rows.update(LessonTable, id, { status: 'discarded', reviewedBy, reviewedAt: new Date(atMs) }),
  ),

  on(GuardsReplayedSchema, ({ sequence, atMs, event }, { rows }) => {
    const { commit, resultsBlob, quiet: quietCount, fired: firedCount, unexamined: unexaminedCount } = event;
    const found = { commit, resultsBlob, quietCount, firedCount, unexaminedCount, at: new Date(atMs) };
    rows.put(GuardRunTable, { id: deriveId('guard-run', sequence), sequence, ...placeOf(event), ...found });
  }),
  on(GuardFiredSchema, ({ aggregateId: watchId, sequence, atMs, event }, { rows }) => {
    const { recurrenceId: id, caseId, commit, summary } = event;
    const found = { commit, summary, firing: true, foundAt: new Date(atMs) };
    const decision = { status: 'waiting', reason: null, decidedBy: null, decidedAt: null };
    rows.put(RecurrenceTable, { id, sequence, caseId, watchId, ...placeOf(event), ...found, ...decision });
  }),
  on(GuardQuietedSchema, ({ event }, { rows }) => rows.update(RecurrenceTable, event.recurrenceId, { firing: false })),
  on(RecurrenceDecidedSchema, ({ aggregateId: id, atMs, event }, { rows }) => {
    const decision = { reason: event.reason || null, decidedBy: event.decidedBy, decidedAt: new Date(atMs) };
    return rows.update(RecurrenceTable, id, { status: statusOfRecurrence(event), ...decision });
  }),
];

function placeOf({ repositoryId, pullRequest, branch }: GuardPlace): Pick<GuardRunRow, keyof GuardPlace> {
  return { repositoryId, pullRequest: pullRequest || null, branch: branch || null };
}
