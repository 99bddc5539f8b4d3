import type { Files } from '../git-repository.js';
import type { Check, MergeMethod, PushOptions, SimulatedRepository } from './repository.js';
import { checkJson, checkSuiteJson, commentJson, inlineCommentJson, pullRequestJson, reviewJson } from './resources.js';
import type { Delivery } from './webhooks.js';

export interface Post {
  /** Its type in GraphQL. */
  readonly kind: 'IssueComment' | 'PullRequestReviewComment' | 'PullRequestReview';
  readonly id: number;
  readonly pullRequestUrl: string;
  readonly author: string;
  body: string;
  edits: number;
  readonly createdAtMs: number;
  updatedAtMs: number;
}

interface Anchored {
  readonly path: string;
  /** The last, where it is on several. */
  readonly line: number;
  readonly startLine?: number;
  body: string;
}

export type InlineComment = Post & Anchored;

export interface Review extends Post {
  readonly commit: string;
  comments: InlineComment[];
}

export class SimulatedPullRequest {
  readonly id: number;
  readonly ref: string;
  readonly createdAtMs = Date.now();
  updatedAtMs = this.createdAtMs;
  state: 'open' | 'closed' = 'open';
  merged = false;
  mergedBy = '';
  mergeCommit: string | null = null;
  /** Null until a merge has been tried. */
  mergeable: boolean | null = null;
  title = '';
  body = '';
  draft = false;
  readonly labels = new Set<string>();
  /** Its commits when it was closed, which outlive its branch. */
  private lastRange?: { readonly base: string; readonly head: string };
  /** Where the base was at the last force-push. GitHub's `base.sha` does not follow the branch either. */
  baseCommit = '';
  private thread: Post[] = [];
  private readonly submitted: Review[] = [];
  private readonly reviewers = new Set<string>();

  constructor(
    readonly repository: SimulatedRepository,
    readonly number: number,
    readonly branch: string,
    public base: string,
    readonly fork: boolean,
    readonly author: string,
  ) {
    this.ref = fork ? `refs/pull/${number}/head` : `refs/heads/${branch}`;
    this.id = repository.host.nextId();
  }

  get url(): string {
    return `${this.repository.url}/pull/${this.number}`;
  }

  /** Stores the comment and sends its webhook. */
  comment(login: string, body: string): Promise<Delivery> {
    return this.announce(this.store(login, body));
  }

  /** As on GitHub, it makes a review with no body. The delivery is the comment's. */
  commentInline(login: string, path: string, line: number, body: string): Promise<Delivery> {
    return this.announceReview(this.storeReview(login, '', this.head(), [{ path, line, body }]));
  }

  /** Submits a review that has only a body. */
  review(login: string, body: string): Promise<Delivery> {
    return this.announceReview(this.storeReview(login, body, this.head(), []));
  }

  /** Of one in the conversation or inline. Sends the webhook. */
  editComment(id: number, body: string): Promise<Delivery> {
    const comment = [...this.thread, ...this.inlineComments()].find((candidate) => candidate.id === id);
    if (!comment) throw new Error(`There is no comment ${id}.`);
    const changes = { body: { from: comment.body } };
    Object.assign(comment, { body, edits: comment.edits + 1, updatedAtMs: this.touch() });
    return this.announce(comment, { action: 'edited', changes });
  }

  deleteComment(id: number): void {
    this.thread = this.thread.filter((comment) => comment.id !== id);
    for (const review of this.submitted) review.comments = review.comments.filter((comment) => comment.id !== id);
  }

  /** Those in the conversation: everyone's, or one author's. Suture's is `botLogin`. */
  comments(author?: string): Post[] {
    return this.thread.filter((comment) => author === undefined || comment.author === author);
  }

  inlineComments(): InlineComment[] {
    return this.submitted.flatMap(({ comments }) => comments);
  }

  reviews(author?: string): Review[] {
    return this.submitted.filter((review) => author === undefined || review.author === author);
  }

  requestedReviewers(): string[] {
    return [...this.reviewers];
  }

  /** Adds a commit, and sends no webhook. */
  push(files: Files, options?: PushOptions): string {
    const commit = this.repository.push(files, this.ref, options);
    this.touch();
    return commit;
  }

  /** Adds a commit, and sends its webhooks. */
  pushAsPerson(files: Files): Promise<string> {
    return this.repository.pushTo(this.branch, files);
  }

  /** Replaces all its commits with one on its base, and sends no webhook. */
  forcePush(files: Files): string {
    const commit = this.repository.push(files, this.ref, { onto: this.base });
    this.baseCommit = this.baseHead();
    this.touch();
    return commit;
  }

  announcePush(
    action: 'opened' | 'reopened' | 'synchronize' | 'closed' = 'synchronize',
    login = this.author,
  ): Promise<Delivery> {
    this.touch();
    return this.send('pull_request', login, { action, number: this.number, pull_request: pullRequestJson(this) });
  }

  rerunCheck(login: string, check: Check): Promise<Delivery> {
    const suite = checkSuiteJson(this, check.commit);
    const checkRun = { ...checkJson(check), pull_requests: suite.pull_requests, check_suite: suite };
    return this.send('check_run', login, { action: 'rerequested', check_run: checkRun });
  }

  rerunAllChecks(login: string): Promise<Delivery> {
    return this.send('check_suite', login, { action: 'rerequested', check_suite: checkSuiteJson(this, this.head()) });
  }

  head(): string {
    return this.lastRange?.head ?? this.repository.objects.at(this.ref) ?? '';
  }

  baseHead(): string {
    return this.lastRange?.base ?? this.repository.objects.at(`refs/heads/${this.base}`) ?? '';
  }

  /** Those that are not on its base, oldest first. */
  commits(): { id: string; author: string; message: string; signed: boolean }[] {
    const range = `${this.baseHead()}..${this.head()}`;
    const log = this.repository.git.git('log', '--reverse', '-z', '--format=%H%n%an%n%B', range);
    return [...log.matchAll(/(.+)\n(.+)\n([^\0]*)\0/g)].map(([, id = '', author = '', message = '']) => ({
      id,
      author,
      message: message.trimEnd(),
      signed: this.repository.objects.signed.has(id),
    }));
  }

  /** Those on any of its commits. */
  checks(): Check[] {
    const commits = this.commits().map(({ id }) => id);
    return this.repository.checks.filter(({ commit }) => commits.includes(commit));
  }

  read(path: string): string {
    return this.repository.git.read(this.head(), path);
  }

  /** Sends the webhook, as `reopen` and `merge` do. */
  close(login = 'maintainer', head = this.head()): Promise<Delivery> {
    this.lastRange = { base: this.baseHead(), head };
    this.state = 'closed';
    this.repository.git.git('update-ref', '--no-deref', `refs/pull/${this.number}/head`, head);
    return this.announcePush('closed', login);
  }

  reopen(login = 'maintainer'): Promise<Delivery> {
    if (this.merged || !this.repository.objects.at(this.ref)) throw new Error('It is merged, or its branch is gone.');
    this.lastRange = undefined;
    this.state = 'open';
    if (!this.fork) this.repository.git.git('symbolic-ref', `refs/pull/${this.number}/head`, this.ref);
    return this.announcePush('reopened', login);
  }

  /** A rebase is made as a squash. Throws on a conflict. */
  async merge(login = 'maintainer', method: MergeMethod = 'merge'): Promise<void> {
    if (this.draft || this.state !== 'open') throw new Error('It is a draft, or closed.');
    const { git } = this.repository;
    const [base, head, ref] = [this.baseHead(), this.head(), `refs/heads/${this.base}`];
    const tree = git.git('merge-tree', '--write-tree', base, head);
    const parents = method === 'merge' ? ['-p', base, '-p', head] : ['-p', base];
    const commit = git.git('commit-tree', ...parents, '-m', `Merge pull request #${this.number}`, tree);
    Object.assign(this, { merged: true, mergedBy: login, mergeCommit: commit });
    const closed = this.close(login);
    git.git('update-ref', ref, commit, base);
    await Promise.all([closed, this.repository.announceMove(ref, base, login)]);
  }

  store(author: string, body: string): Post {
    const comment = this.post('IssueComment', author, body);
    this.thread.push(comment);
    return comment;
  }

  storeReview(author: string, body: string, commit: string, anchored: readonly Anchored[]): Review {
    const comments = anchored.map((it) => ({ ...this.post('PullRequestReviewComment', author, it.body), ...it }));
    const review = { ...this.post('PullRequestReview', author, body), commit, comments };
    this.submitted.push(review);
    return review;
  }

  requestReviewers(logins: readonly string[]): void {
    for (const login of logins) this.reviewers.add(login);
  }

  announce(
    comment: Post | InlineComment,
    change: { action: string; changes?: object } = { action: 'created' },
  ): Promise<Delivery> {
    if ('path' in comment) {
      const fields = { ...change, pull_request: pullRequestJson(this), comment: inlineCommentJson(comment) };
      return this.send('pull_request_review_comment', comment.author, fields);
    }
    const issue = { number: this.number, state: this.state, pull_request: { html_url: this.url } };
    return this.send('issue_comment', comment.author, { ...change, issue, comment: commentJson(comment) });
  }

  /** The review's webhook, and then each of its comments'. Resolves to the last. */
  async announceReview(review: Review): Promise<Delivery> {
    let delivery = await this.send('pull_request_review', review.author, {
      action: 'submitted',
      pull_request: pullRequestJson(this),
      review: { ...reviewJson(review), body: review.body || null, state: 'commented' },
    });
    for (const comment of review.comments) delivery = await this.announce(comment);
    return delivery;
  }

  private post(kind: Post['kind'], author: string, body: string): Post {
    const times = { createdAtMs: this.touch(), updatedAtMs: this.updatedAtMs };
    return { kind, id: this.repository.host.nextId(), pullRequestUrl: this.url, author, body, edits: 0, ...times };
  }

  private touch(): number {
    return (this.updatedAtMs = Date.now());
  }

  private send<Fields extends { action: string }>(event: string, login: string, fields: Fields): Promise<Delivery> {
    return this.repository.send(event, login, fields);
  }
}
