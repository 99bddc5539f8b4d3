import pLimit from 'p-limit';
import type { OpenedPullRequest, PullRequestContent, PullRequests } from '../forge.js';
import { ignoring } from './api.js';
import type { Connection, Pull } from './connection.js';

/** The first of Gitea's default `WORK_IN_PROGRESS_PREFIXES`. */
const DRAFT_PREFIX = 'WIP: ';
/** Gitea sets no limit. This is GitHub's. */
const MAX_BODY_LENGTH = 65_536;
const LABEL_COLOUR = '#ededed';

/** Gitea lets two labels have one name, so pull requests that open at once must not each make it. */
const oneAtATime = pLimit(1);

type Operations = Pick<
  PullRequests,
  'maxBodyLength' | 'open' | 'findByBranch' | 'edit' | 'close' | 'addLabels' | 'standing'
>;

export function ownPullRequests({ api, path, bot }: Connection): Operations {
  const get = (number: number): Promise<Pull> => api.call('GET', `${path}/pulls/${number}`);

  /** Returns the names that neither the repository nor its organisation has. */
  async function label(number: number, labels: readonly string[]): Promise<string[]> {
    if (labels.length === 0) return [];
    const worn = await api.call<{ name: string }[]>('POST', `${path}/issues/${number}/labels`, { labels });
    return [...new Set(labels).difference(new Set(worn.map(({ name }) => name)))];
  }

  return {
    maxBodyLength: MAX_BODY_LENGTH,

    open: async ({ branch, base, ...content }) =>
      opened(await api.call('POST', `${path}/pulls`, { head: branch, base, ...fieldsOf(content) })),

    async findByBranch(branch) {
      const { id, login } = await bot();
      const pulls = await api.list<Pull>(`${path}/pulls`, { state: 'all', poster: login, sort: 'oldest' });
      const own = pulls.filter(
        ({ user, head, base }) => user?.id === id && head.label === branch && head.repo_id === base.repo_id,
      );
      const [latest] = own.toSorted((a, b) => b.number - a.number);
      return latest && opened(latest);
    },

    edit: async (number, content) => opened(await api.call('PATCH', `${path}/pulls/${number}`, fieldsOf(content))),

    async close(number) {
      if ((await get(number)).state === 'open') await api.call('PATCH', `${path}/pulls/${number}`, { state: 'closed' });
    },

    async addLabels(number, names) {
      const unknown = await label(number, names);
      if (unknown.length === 0) return;
      await oneAtATime(async () => {
        const missing = await label(number, unknown);
        for (const name of missing) await api.call('POST', `${path}/labels`, { name, color: LABEL_COLOUR });
        await label(number, missing);
      });
    },

    async standing(number) {
      const pull = await get(number).catch(ignoring(404));
      // A repository that Suture may no longer see answers 404 too, and this throws for it.
      if (!pull) return api.call('GET', path).then(() => undefined);
      const { state, merged, merged_by: merger, head, base, title, body, draft } = pull;
      const content = { title: draft ? title.replace(/^(WIP:|\[WIP\]) */i, '') : title, body, draft };
      const place = { headCommit: head.sha, base: base.label };
      if (!merged) return { ...content, ...place, state };
      const by = { by: merger?.login ?? '', bySuture: merger?.id === (await bot()).id };
      return { ...content, ...place, state: 'merged', merge: { commit: pull.merge_commit_sha ?? '', ...by } };
    },
  };
}

function fieldsOf({ title, body, draft }: PullRequestContent): object {
  return { title: draft ? DRAFT_PREFIX + title : title, body };
}

function opened({ number, html_url: url, draft }: Pull): OpenedPullRequest {
  return { number, url, draft };
}
