import { hash } from 'node:crypto';
import { allows, reaches } from './app.js';
import { jsonOf, type Route } from './conformance.js';
import type { Reply } from './holds.js';
import { FIRST_ISSUE } from './issue.js';
import { ALERT_OPERATIONS } from './operations/alerts.js';
import { APP_OPERATIONS } from './operations/apps.js';
import { CHECK_OPERATIONS } from './operations/checks.js';
import { COMMENT_OPERATIONS } from './operations/comments.js';
import { ISSUE_OPERATIONS } from './operations/issues.js';
import { LABEL_OPERATIONS } from './operations/labels.js';
import { MERGE_OPERATIONS } from './operations/merges.js';
import { failure, NOT_ALLOWED, NOT_FOUND, type Operation } from './operations/operation.js';
import { PULL_OPERATIONS } from './operations/pulls.js';
import { REPOSITORY_OPERATIONS } from './operations/repositories.js';
import { grantFor, type Request, type Site } from './site.js';

export const API_PATH = '/api/v3';

export const OPERATIONS = {
  ...ALERT_OPERATIONS,
  ...APP_OPERATIONS,
  ...CHECK_OPERATIONS,
  ...COMMENT_OPERATIONS,
  ...ISSUE_OPERATIONS,
  ...LABEL_OPERATIONS,
  ...MERGE_OPERATIONS,
  ...PULL_OPERATIONS,
  ...REPOSITORY_OPERATIONS,
};

export async function answerRest(site: Site, request: Request): Promise<Reply> {
  const { url, method, body } = request;
  const route = site.conformance.route(method, url.pathname.slice(API_PATH.length), url.searchParams);
  if (!route) return NOT_FOUND;
  const reply = await site.holds.around(
    route.operation.id,
    body,
    () => site.rateLimit.refusal('rest') ?? perform(site, request, route),
  );
  const etag = method === 'GET' && reply.status === 200 ? `W/"${hash('sha256', jsonOf(reply))}"` : undefined;
  if (etag && etag === request.headers['if-none-match']) {
    site.rateLimit.unchangedReplies++;
    return { status: 304, headers: { etag } };
  }
  return {
    status: reply.status,
    headers: { ...site.rateLimit.count(), ...reply.headers, ...(etag && { etag }) },
    body: site.conformance.reply(route.operation, reply.status, reply.body),
  };
}

function perform(site: Site, request: Request, route: Route): Reply | Promise<Reply> {
  const { parameters } = route;
  // Validation is what makes it the body that the operation expects.
  const body = JSON.parse(request.body.toString() || '{}') as never;
  if (!site.conformance.acceptsRequest(route, body)) return failure(422, 'Invalid request.');
  const call = { site, url: request.url, parameters, body };
  const operation: Operation = OPERATIONS[route.operation.id as keyof typeof OPERATIONS];

  if (operation.caller === 'anyone') return operation.answer(call);
  if (operation.caller === 'app') {
    const isApp = site.credentials.acceptsJwt(request.headers.authorization);
    return isApp ? operation.answer(call) : failure(401, 'A JSON web token could not be decoded');
  }
  const grant = grantFor(site, request);
  if (!grant) return failure(401, 'Bad credentials');
  if (operation.caller !== 'repository') return operation.answer({ ...call, grant });
  const repository = site.repositories.get(`${parameters.owner}/${parameters.repo}`.toLowerCase());
  if (!repository || !reaches(grant, repository.fullName)) return NOT_FOUND;
  const isIssue = Number(parameters.issue_number) >= FIRST_ISSUE;
  if (
    !allows(grant.permissions, isIssue ? 'issues' : operation.permission, request.method === 'GET' ? 'read' : 'write')
  )
    return NOT_ALLOWED;
  if (repository.archived && request.method !== 'GET') return failure(403, 'Repository was archived so is read-only.');
  return operation.answer(repository, { ...call, grant });
}
