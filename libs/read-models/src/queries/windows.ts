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

export function windowEntries(
  { em, scope }: Reader,
  windowId: string,
  page: PageRequest,
): Promise<Page<WindowEntryRow>> {
  return newestFirst<WindowEntryRow>(page, [inScope(scope), { windowId }], (where, options) =>
    em.find(WindowEntryTable, where, options),
  );
}

export function probeReadings(
  { em, scope }: Reader,
  filter: Pick<OneOf<ProbeReadingRow>, 'windowId' | 'probeId'>,
  page: PageRequest,
): Promise<Page<ProbeReadingRow>> {
  return newestFirst<ProbeReadingRow>(page, [inScope(scope), whereOf(filter)], (where, options) =>
    em.find(ProbeReadingTable, where, options),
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
