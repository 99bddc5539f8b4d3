import type { CheckConclusion, Suggestion } from '#domain';
import type { PullRequests } from '../forge.js';
import { CHECK_NAME } from '../own-check.js';
import { activitiesIn, poll } from './activities.js';
import { ignoring } from './api.js';
import type { Connection, GiteaReview, Post, Status } from './connection.js';
import { ownPullRequests } from './own-pull-requests.js';
import { canWrite } from './permissions.js';
import { stateOf } from './state.js';

/** Whether `warning` and `skipped` pass a required check depends on the server's version. */
const STATES: Record<CheckConclusion, string> = {
  success: 'success',
  neutral: 'success',
  failure: 'failure',
  cancelled: 'error',
};

export function giteaPullRequests(connection: Connection): PullRequests {
  const { api, path, bot } = connection;
  const post = async (where: string, body: object): Promise<string> =>
    String((await api.call<{ id: number }>('POST', `${path}/${where}`, body)).id);
  const own = async <Item extends Post>(where: string): Promise<Item[]> => {
    const [{ id }, items] = await Promise.all([bot(), api.list<Item>(`${path}/${where}`)]);
    return items.filter(({ user }) => user?.id === id);
  };

  return {
    ...ownPullRequests(connection),
    activitiesIn: (event, payload) => activitiesIn(connection, event, payload),
    poll: (sinceMs) => poll(connection, sinceMs),
    get: (pullRequest) => stateOf(connection, pullRequest),
    canWrite: (login) => canWrite(connection, login),

    findComment: async (pullRequest, marker) =>
      (await own(`issues/${pullRequest}/comments`)).find(({ body }) => body.includes(marker))?.id.toString(),

    postComment: (pullRequest, body) => post(`issues/${pullRequest}/comments`, { body }),

    editComment: async (commentId, body) =>
      Boolean(await api.call('PATCH', `${path}/issues/comments/${commentId}`, { body }).catch(ignoring(404))),

    async writeCheck({ externalId, pullRequest, commit, conclusion, title }, { isRetry }) {
      const account = await bot();
      // A status has no field for an id, so its link carries it.
      const marker = `#suture-${encodeURIComponent(externalId)}`;
      const statuses = isRetry ? await api.list<Status>(`${path}/statuses/${commit}`, { sort: 'leastindex' }) : [];
      const earlier = statuses.find((it) => it.creator?.id === account.id && it.target_url.endsWith(marker));
      if (earlier) return String(earlier.id);
      // People may reach Gitea at another address than Suture does, and the account's page is at theirs.
      const page = `${connection.location}/pulls/${pullRequest}${marker}`;
      const link = new URL(page, account.html_url ?? `${connection.webUrl}/`).href;
      const status = { context: CHECK_NAME, state: STATES[conclusion], description: title, target_url: link };
      return post(`statuses/${commit}`, status);
    },

    findReview: async (pullRequest, marker) =>
      (await own<GiteaReview>(`pulls/${pullRequest}/reviews`))
        .find(({ state, body }) => state !== 'PENDING' && body.includes(marker))
        ?.id.toString(),

    async postReview(pullRequest, { commit, body, suggestions }) {
      const reviews = `pulls/${pullRequest}/reviews`;
      // A try that failed part-way leaves a draft, whose comments Gitea would publish with these.
      for (const { id, state } of await own<GiteaReview>(reviews)) {
        if (state === 'PENDING') await api.call('DELETE', `${path}/${reviews}/${id}`).catch(ignoring(404));
      }
      return post(reviews, { event: 'COMMENT', commit_id: commit, body, comments: suggestions.map(inlineComment) });
    },

    async requestReview(pullRequest, logins) {
      const asked = [];
      // One at a time, since Gitea stops at the first who cannot review.
      for (const login of logins) {
        const request = api.call('POST', `${path}/pulls/${pullRequest}/requested_reviewers`, { reviewers: [login] });
        if (await request.then(() => true, ignoring(404, 422))) asked.push(login);
      }
      return asked;
    },
  };
}

/** Gitea anchors a comment to one line, and shows those above it. */
function inlineComment({ file, line, endLine, body }: Suggestion): object {
  const range = line === endLine ? '' : `Replaces lines ${line} to ${endLine}.\n\n`;
  return { path: file, new_position: endLine, body: range + body };
}
