import type { Reader } from '../queries.js';
import { type CaseAttemptRow, CaseAttemptTable } from '../tables/case-attempts.js';

/** Takes cases that the reader was given. Oldest first. */
export function caseAttempts({ em }: Reader, caseIds: readonly string[]): Promise<CaseAttemptRow[]> {
  return em.find(CaseAttemptTable, { caseId: [...caseIds] }, { orderBy: { sequence: 'asc' } });
}
