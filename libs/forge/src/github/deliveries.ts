import type { Activity, Deployment } from '../forge.js';
import { field, id, malformed, pushedBranch, text } from '../payload.js';
import { type CommentKind, commentIdOf } from './comment-id.js';
import type { Identity } from './session.js';

/** A re-run on a fork's commit. GitHub does not say which pull request it is in. */
interface RerunOfCommit extends Omit<Extract<Activity, { type: 'rerun' }>, 'pullRequest'> {
  readonly commit: string;
}

type Reader = (payload: unknown, app: Identity) => (Activity | RerunOfCommit)[];

const pushIn: Reader = (payload) => [{ type: 'push', pullRequest: id(payload, 'pull_request.number') }];

/** By event and action. */
const READERS: Readonly<Record<string, Reader>> = {
  'issue_comment.created'(payload, app) {
    const pullRequest = id(payload, 'issue.number');
    return field(payload, 'issue.pull_request') ? commentIn(payload, app, 'conversation', pullRequest) : [];
  },
  'pull_request_review_comment.created': (payload, app) =>
    commentIn(payload, app, 'inline', id(payload, 'pull_request.number')),
  'pull_request_review.submitted': (payload, app) =>
    field(payload, 'review.body') ? commentIn(payload, app, 'review', id(payload, 'pull_request.number')) : [],
  'pull_request.opened': pushIn,
  'pull_request.reopened': pushIn,
  'pull_request.synchronize': pushIn,
  'pull_request.closed': (payload) => [{ type: 'closed', pullRequest: id(payload, 'pull_request.number') }],
  'pull_request.edited': (payload, app) => (field(payload, 'changes.base') ? pushIn(payload, app) : []),
  'check_run.rerequested': (payload, app) => rerunsIn(payload, app, 'check_run'),
  'check_suite.rerequested': (payload, app) => rerunsIn(payload, app, 'check_suite'),
};

const LISTING_EVENTS = ['installation', 'installation_repositories', 'installation_target', 'repository'];

export function canAsk(event: string, action: string | null): boolean {
  return event === 'push' || event === 'deployment_status' || changesListing(event) || `${event}.${action}` in READERS;
}

export function changesListing(event: string): boolean {
  return LISTING_EVENTS.includes(event);
}

export function branchIn(event: string, payload: unknown): string | undefined {
  return event === 'push' ? pushedBranch(payload) : undefined;
}

export function ciCommitIn(event: string, payload: unknown): string | undefined {
  if (event === 'status') return text(payload, 'sha');
  if (event !== 'check_run' && event !== 'check_suite') return undefined;
  return ['created', 'completed'].includes(text(payload, 'action')) ? text(payload, `${event}.head_sha`) : undefined;
}

export function deploymentIn(event: string, payload: unknown): Deployment | undefined {
  if (event !== 'deployment_status' || text(payload, 'deployment_status.state') !== 'success') return undefined;
  const told = (...paths: string[]): string =>
    paths
      .map((path) => field(payload, path))
      .find((value): value is string => typeof value === 'string' && value !== '') ?? '';
  const deployedAtMs = Date.parse(text(payload, 'deployment_status.created_at'));
  if (Number.isNaN(deployedAtMs)) throw malformed('deployment_status.created_at', 'a time');
  const url = told('deployment_status.log_url', 'deployment_status.target_url', 'deployment_status.environment_url');
  return {
    id: String(id(payload, 'deployment_status.id')),
    // A status can move its deployment to another environment.
    environment: told('deployment_status.environment') || text(payload, 'deployment.environment'),
    commit: text(payload, 'deployment.sha'),
    url: /^https?:\/\/\S{1,2000}$/i.test(url) ? url : '',
    by: told('deployment_status.creator.login'),
    deployedAtMs,
  };
}

export function repositoryKeyOf(event: string, payload: unknown): string | undefined {
  const isRead =
    event === 'push' || (readerOf(event, payload) ?? ciCommitIn(event, payload) ?? deploymentIn(event, payload));
  return isRead ? String(id(payload, 'repository.id')) : undefined;
}

export function readDelivery(event: string, payload: unknown, app: Identity): ReturnType<Reader> {
  return readerOf(event, payload)?.(payload, app) ?? [];
}

function readerOf(event: string, payload: unknown): Reader | undefined {
  const isRead = Object.keys(READERS).some((name) => name.startsWith(`${event}.`));
  return isRead ? READERS[`${event}.${text(payload, 'action')}`] : undefined;
}

function commentIn(payload: unknown, app: Identity, kind: CommentKind, pullRequest: number): Activity[] {
  const part = kind === 'review' ? 'review' : 'comment';
  // The user is null once the account has been deleted.
  if (field(payload, `${part}.user`) === null) return [];
  const author = text(payload, `${part}.user.login`);
  const commentId = commentIdOf(kind, id(payload, `${part}.id`));
  if (author === app.login) return [];
  const place = kind === 'inline' && {
    file: text(payload, 'comment.path'),
    line: Number(field(payload, 'comment.line')) || undefined,
  };
  return [{ type: 'comment', pullRequest, commentId, author, body: text(payload, `${part}.body`), ...place }];
}

function rerunsIn(payload: unknown, app: Identity, part: 'check_run' | 'check_suite'): ReturnType<Reader> {
  if (id(payload, `${part}.app.id`) !== app.appId) return [];
  const rerun = {
    type: 'rerun' as const,
    author: text(payload, 'sender.login'),
    ...(part === 'check_run' && { externalId: text(payload, 'check_run.external_id') }),
  };
  const listed = field(payload, `${part}.pull_requests`);
  if (!Array.isArray(listed)) throw malformed(`${part}.pull_requests`, 'a list');
  // The list also has the branch's pull requests into other repositories.
  const here = listed.filter((pull) => field(pull, 'base.repo.id') === id(payload, 'repository.id'));
  if (here.length === 0) return [{ ...rerun, commit: text(payload, `${part}.head_sha`) }];
  return here.map((pull) => ({ ...rerun, pullRequest: id(pull, 'number') }));
}
