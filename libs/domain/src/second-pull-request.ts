import { FixStage } from '#events';
import { type FixRequest, type OpenRemediations, standsFor } from './fix-request.js';

/**
 * Reopening can give a remediation a second pull request without asking the queue. This says whether a request is to end
 * for the sake of another, whose pull request is open.
 */
export function givesWay(request: FixRequest, other: FixRequest, open: OpenRemediations): boolean {
  if (request.id === other.id || request.reopenings + other.reopenings === 0) return false;
  const fixes = (one: FixRequest, id: string): boolean => standsFor(one, open.get(id) ?? []);
  if (request.stage !== FixStage.OPEN) return request.remediationIds.some((id) => fixes(other, id));

  const aimsOf = (one: FixRequest): string[] => one.remediationIds.filter((id) => fixes(one, id));
  const [own, others] = [aimsOf(request), aimsOf(other)];
  const isCovered = own.length > 0 && own.every((id) => fixes(other, id));
  const isCovering = others.length > 0 && others.every((id) => fixes(request, id));
  // The newer knows the later advisories.
  const isOlder = request.pullRequest < other.pullRequest;
  if (isCovered || isCovering) return isCovered && (!isCovering || isOlder);
  return own.some((id) => others.includes(id)) && request.reopenings > 0 && (other.reopenings === 0 || isOlder);
}
