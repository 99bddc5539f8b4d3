import { allows, APP } from '../app.js';
import { MERGE_METHODS, type MergeMethod } from '../repository.js';
import { failure, NOT_FOUND, onRepository } from './operation.js';

const NOT_MERGEABLE = failure(405, 'Pull Request is not mergeable');

export const MERGE_OPERATIONS = {
  'pulls/merge': onRepository<{ sha?: string; merge_method?: MergeMethod }>('contents', async (repository, call) => {
    const pullRequest = repository.pullRequests[Number(call.parameters.pull_number) - 1];
    if (!pullRequest) return NOT_FOUND;
    const { sha = pullRequest.head(), merge_method: method = 'merge' } = call.body;
    if (pullRequest.state !== 'open') return NOT_MERGEABLE;
    if (pullRequest.draft) return failure(405, 'Pull Request is still a draft');
    if (sha !== pullRequest.head()) return failure(409, 'Head branch was modified. Review and try the merge again.');
    if (!repository.mergeMethods.has(method) || (method === 'merge' && repository.requiresLinearHistory)) {
      return failure(405, `${MERGE_METHODS[method]} are not allowed on this repository.`);
    }
    pullRequest.mergeable = await repository.objects.merges(pullRequest.baseHead(), sha);
    if (!pullRequest.mergeable) return NOT_MERGEABLE;
    if (repository.requiresReview) {
      return failure(405, 'At least 1 approving review is required by reviewers with write access.');
    }
    const mayChangeWorkflows = allows(call.grant.permissions, 'workflows', 'write');
    if (!mayChangeWorkflows && (await repository.objects.changesUnder(sha, '.github/workflows'))) {
      return failure(403, 'refusing to allow a GitHub App to create or update workflow without `workflows` permission');
    }
    void pullRequest.merge(APP.login, method);
    return { status: 200, body: { sha: pullRequest.mergeCommit, merged: true } };
  }),
};
