import type { OpenedPullRequest, PullRequestContent, PullRequests } from '../forge.js';
import { type Failure, hasStatus, nothingOn } from './failures.js';
import { type Api, PAGE_SIZE, type Permissions, type Session } from './session.js';

const MAX_TITLE_LENGTH = 256;
const MAX_BODY_LENGTH = 65_536;
const LABEL_COLOUR = 'ededed';

/** GitHub asks for Contents too, although nothing is committed. */
const DRAFT_PERMISSIONS: Permissions = { contents: 'write', metadata: 'read', pull_requests: 'write' };
const TO_DRAFT =
  'mutation ($id: ID!) { convertPullRequestToDraft(input: { pullRequestId: $id }) { clientMutationId } }';
const TO_READY = `mutation ($id: ID!) {
  markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId }
}`;

type Operations = Pick<
  PullRequests,
  'maxBodyLength' | 'open' | 'findByBranch' | 'edit' | 'close' | 'addLabels' | 'standing'
>;

export function ownPullRequests(session: Session): Operations {
  const standing: Operations['standing'] = (number) =>
    session.on(async ({ octokit, repository }) => {
      const { data } = await octokit.rest.pulls.get({ ...repository, pull_number: number });
      const content = { title: data.title, body: data.body ?? '', draft: data.draft ?? false };
      const place = { headCommit: data.head.sha, base: data.base.ref };
      if (!data.merged) return { ...content, ...place, state: data.state };
      const by = data.merged_by?.login ?? '';
      const merge = { commit: data.merge_commit_sha ?? '', by, bySuture: by === (await session.identity()).login };
      return { ...content, ...place, state: 'merged', merge };
    });

  return {
    maxBodyLength: MAX_BODY_LENGTH,

    open: ({ branch, base, ...content }) =>
      session.on(async ({ octokit, repository }) => {
        const request = { ...repository, head: branch, base, ...fieldsOf(content) };
        const { data } = await octokit.rest.pulls
          .create({ ...request, draft: content.draft })
          .catch((error: Failure) => {
            if (hasStatus(error, 422) && /draft pull requests are not supported/i.test(error.message)) {
              return octokit.rest.pulls.create(request);
            }
            throw error;
          });
        return opened(data);
      }),

    async findByBranch(branch) {
      const { login } = await session.identity();
      return session.on(async ({ octokit, repository }) => {
        const query = { ...repository, head: `${repository.owner}:${branch}`, per_page: PAGE_SIZE };
        const newestFirst = await octokit.paginate(octokit.rest.pulls.list, { ...query, state: 'all' });
        const own = newestFirst.find(({ user, head }) => user?.login === login && head.ref === branch);
        return own && opened(own);
      });
    },

    async edit(number, content) {
      const { data } = await session.on(({ octokit, repository }) =>
        octokit.rest.pulls.update({ ...repository, pull_number: number, ...fieldsOf(content) }),
      );
      const pull = opened(data);
      if (pull.draft === content.draft || data.state !== 'open') return pull;
      const draft = await session.on((api) => setDraft(api, data.node_id, content.draft), DRAFT_PERMISSIONS);
      return { ...pull, draft };
    },

    async close(number) {
      if ((await standing(number))?.state !== 'open') return;
      await session.on(({ octokit, repository }) =>
        octokit.rest.pulls.update({ ...repository, pull_number: number, state: 'closed' }),
      );
    },

    async addLabels(number, names) {
      if (names.length > 0) await session.on((api) => addLabels(api, number, names));
    },

    standing,
  };
}

/** Returns whether it is now a draft. */
async function setDraft({ octokit }: Api, id: string, draft: boolean): Promise<boolean> {
  try {
    await octokit.graphql(draft ? TO_DRAFT : TO_READY, { id });
    return draft;
  } catch (error) {
    const isDeclined = (error as Failure).errors?.some(({ type }) => type === 'FORBIDDEN' || type === 'UNPROCESSABLE');
    if (isDeclined) return !draft;
    throw error;
  }
}

async function addLabels({ octokit, repository }: Api, number: number, names: readonly string[]): Promise<void> {
  const { issues } = octokit.rest;
  for (const name of names) {
    if (await issues.getLabel({ ...repository, name }).catch(nothingOn(404))) continue;
    // Another pull request may have been quicker.
    await issues.createLabel({ ...repository, name, color: LABEL_COLOUR }).catch(nothingOn(422));
  }
  await issues.addLabels({ ...repository, issue_number: number, labels: [...names] });
}

function fieldsOf({ title, body }: PullRequestContent): { title: string; body: string } {
  const clipped = `${title.slice(0, MAX_TITLE_LENGTH - 1).toWellFormed()}…`;
  return { title: title.length > MAX_TITLE_LENGTH ? clipped : title, body };
}

function opened(pull: { number: number; html_url: string; draft?: boolean }): OpenedPullRequest {
  return { number: pull.number, url: pull.html_url, draft: pull.draft ?? false };
}
