import type { Page, PageRequest } from '../paging.js';
import type { Reader } from '../queries.js';
import {
  type ProbeReadingRow,
  ProbeReadingTable,
  type WindowEntryRow,
  WindowEntryTable,
  type WindowRow,
  WindowTable,
} from '../tables/windows.js';
import { inScope, newestFirst, type OneOf, whereOf } from './fix-requests.js';

export function windows(
  { em, scope }: Reader,
  filter: Pick<OneOf<WindowRow>, 'id' | 'caseId' | 'repositoryId' | 'state'>,
  page: PageRequest = {},
): Promise<Page<WindowRow>> {
  return newestFirst<WindowRow>(page, [inScope(scope), whereOf(filter)], (where, options) =>
    em.find(WindowTable, where, options),
  );
}

/** A window's entries and readings are for whoever sees the window, wherever its case has taken it. */
async function inWindowSeenBy({ em, scope }: Reader, id: string): Promise<object> {
  const isSeen = (await em.count(WindowTable, { $and: [inScope(scope), { id }] })) > 0;
  return { windowId: { $in: isSeen ? [id] : [] } };
}

export async function windowEntries(
  reader: Reader,
  windowId: string,
  page: PageRequest,
): Promise<Page<WindowEntryRow>> {
  return newestFirst<WindowEntryRow>(page, [await inWindowSeenBy(reader, windowId)], (where, options) =>
    reader.em.find(WindowEntryTable, where, options),
  );
}

export async function probeReadings(
  reader: Reader,
  { windowId, probeId }: { windowId: string; probeId?: string | null },
  page: PageRequest,
): Promise<Page<ProbeReadingRow>> {
  const conditions = [await inWindowSeenBy(reader, windowId), whereOf({ probeId })];
  return newestFirst<ProbeReadingRow>(page, conditions, (where, options) =>
    reader.em.find(ProbeReadingTable, where, options),
  );
}

export interface ProbeSpan {
  readonly probeId: string;
  readonly probeName: string;
  /** Which of the window's equal parts it is, from 0. */
  readonly part: number;
  readonly lowest: number | null;
  readonly highest: number | null;
  readonly passCount: number;
  readonly failCount: number;
  readonly inconclusiveCount: number;
  readonly uncountedCount: number;
}

/** Takes a window that the reader was given. A part with no reading has no row. */
export function probeSpans({ em }: Reader, window: WindowRow, partMs: number): Promise<ProbeSpan[]> {
  return em.execute<ProbeSpan[]>(
    `select probe_id as "probeId", (array_agg(probe_name order by sequence desc))[1] as "probeName",
        floor(extract(epoch from at - ?::timestamptz) * 1000 / ?)::int as part,
        min(value) as lowest, max(value) as highest,
        count(*) filter (where status = 'pass')::int as "passCount",
        count(*) filter (where status = 'fail')::int as "failCount",
        count(*) filter (where status = 'inconclusive')::int as "inconclusiveCount",
        count(*) filter (where not counts)::int as "uncountedCount"
      from probe_reading where window_id = ? group by 1, 3 order by 1, 3`,
    [window.opensAt, partMs, window.id],
  );
}
