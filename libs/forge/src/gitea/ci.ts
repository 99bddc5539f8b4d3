import type { CiJob } from '#domain';
import { CheckStatus } from '#events';
import { CHECK_NAME, unlessNamesake } from '../own-check.js';
import type { Connection, Status } from './connection.js';

/** Any other is a failure, as `warning` is to Gitea itself. */
const STATES: Partial<Record<string, CheckStatus>> = {
  success: CheckStatus.PASS,
  pending: CheckStatus.PENDING,
  skipped: CheckStatus.NOT_APPLICABLE,
};

/** Not from the combined status, in which Suture's own would hide another of its name. */
export async function ciOf({ api, path, bot, webUrl }: Connection, commit: string): Promise<CiJob[]> {
  const [own, statuses] = await Promise.all([
    bot(),
    api.list<Status>(`${path}/statuses/${commit}`, { sort: 'leastindex' }),
  ]);
  const others = statuses.filter(({ creator, context }) => creator?.id !== own.id || context !== CHECK_NAME);
  const latest = new Map(others.toSorted((a, b) => a.id - b.id).map((status) => [status.context, status]));
  return [...latest.values()].map(({ context: name, status, description, target_url: link }) => {
    // Gitea Actions gives a path.
    const url = (link && URL.parse(link, own.html_url ?? webUrl)?.href) ?? '';
    return unlessNamesake({ name, status: STATES[status] ?? CheckStatus.FAIL, detail: description || status, url });
  });
}
