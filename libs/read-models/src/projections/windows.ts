import { deriveId, movesWithCase } from '#domain';
import {
  CaseEditedSchema,
  ProbeReadSchema,
  RollbackRecordedSchema,
  RollbackSignedSchema,
  type WindowCheckRecorded,
  WindowCheckRecordedSchema,
  WindowDeployedSchema,
  WindowElapsedSchema,
  WindowFailingSchema,
  WindowOpenedSchema,
} from '#events';
import type { StoredEvent } from '#log';
import { on } from '../projection.js';
import { CaseTable } from '../tables/cases.js';
import { ProbeReadingTable, type WindowEntryRow, WindowEntryTable, WindowTable } from '../tables/windows.js';

type Entry = Pick<WindowCheckRecorded, 'kind' | 'name' | 'status' | 'summary' | 'pointer'>;

export const windowProjections = [
  on(WindowOpenedSchema, async ({ aggregateId: id, sequence, event }, { rows }) => {
    const { caseId, environment, digest, source } = event;
    // The case may have moved while the window was being opened.
    const { repositoryId } = (movesWithCase(event) && (await rows.get(CaseTable, caseId))) || event;
    rows.put(WindowTable, {
      id,
      sequence,
      caseId,
      repositoryId: repositoryId || null,
      environment,
      service: event.service || null,
      digest,
      commit: event.commit || null,
      source,
      state: 'watching',
      outcome: null,
      reason: null,
      watched: false,
      opensAt: new Date(event.opensAtMs),
      closesAt: new Date(event.closesAtMs),
      deployedAt: null,
      rollback: null,
      receiptBlob: null,
    });
  }),
  on(CaseEditedSchema, async ({ aggregateId: caseId, event: { repositoryId } }, { rows }) => {
    if (repositoryId === undefined) return;
    for (const row of await rows.find(WindowTable, { caseId })) {
      if (movesWithCase(row)) rows.put(WindowTable, { ...row, repositoryId: repositoryId || null });
    }
  }),
  on(WindowDeployedSchema, async (stored, { rows }) => {
    const { holdsFix, commit, recordedAtMs } = stored.event;
    const what = commit ? `${commit.slice(0, 12)}, which ${holdsFix ? 'has' : 'lacks'} the fix,` : 'The fix';
    const entry = { kind: 'deployment', name: 'Deployment', status: holdsFix ? 'pass' : 'inconclusive' };
    rows.put(WindowEntryTable, entryOf(stored, { ...stored.event, ...entry, summary: `${what} was deployed.` }));
    await rows.update(WindowTable, stored.aggregateId, { deployedAt: holdsFix ? new Date(recordedAtMs) : null });
  }),
  on(WindowCheckRecordedSchema, async (stored, { rows }) => {
    rows.put(WindowEntryTable, entryOf(stored, stored.event));
    await rows.update(WindowTable, stored.aggregateId, { watched: true });
  }),
  on(WindowFailingSchema, ({ aggregateId, event: { reason } }, { rows }) =>
    rows.update(WindowTable, aggregateId, { outcome: 'failed', reason }),
  ),
  on(WindowElapsedSchema, ({ aggregateId, event: { outcome, summary } }, { rows }) =>
    rows.update(WindowTable, aggregateId, { state: 'elapsed', outcome, reason: summary }),
  ),
  on(RollbackRecordedSchema, ({ aggregateId, event }, { rows }) => {
    const { digest, reason, pointer, recordedBy, recordedAtMs } = event;
    const rollback = { digest, reason, pointer: pointer || null, recordedBy, recordedAtMs };
    return rows.update(WindowTable, aggregateId, { state: 'rolled-back', rollback });
  }),
  on(RollbackSignedSchema, ({ aggregateId, event: { receiptBlob } }, { rows }) =>
    rows.update(WindowTable, aggregateId, { receiptBlob }),
  ),

  on(ProbeReadSchema, async ({ sequence, event }, { rows }) => {
    const { windowId, probeId, probeName, status, value = null, summary } = event;
    const reading = { status, value, summary, counts: event.coverage !== undefined, at: new Date(event.readAtMs) };
    const place = { windowId, probeId, probeName };
    rows.put(ProbeReadingTable, { id: deriveId('reading', sequence), sequence, ...place, ...reading });
    if (!(await rows.get(WindowTable, windowId))?.watched) await rows.update(WindowTable, windowId, { watched: true });
  }),
];

function entryOf({ aggregateId: windowId, sequence, atMs, actor }: StoredEvent, entry: Entry): WindowEntryRow {
  const { kind, name, status, summary } = entry;
  const place = { id: deriveId('window-entry', sequence), sequence, windowId };
  const recordedBy = actor.startsWith('service:') ? 'Suture' : actor.replace(/^[^:]*:/, '');
  return { ...place, kind, name, status, summary, pointer: entry.pointer || null, recordedBy, at: new Date(atMs) };
}
