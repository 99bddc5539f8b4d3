import { appendFileSync, chmodSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, GitRepository } from '../git-repository.js';
import type { PullRequestRow } from '../pull-request-row.js';
import { PROTECTED, UNSIGNED } from './branch-rules.js';
import { type CiState, SimulatedCi } from './ci.js';
import type { Advisory } from './dependency-graph.js';
import { GitObjects, NO_COMMIT } from './git-objects.js';
import type { Installations } from './installations.js';
import { SimulatedIssue } from './issue.js';
import { SimulatedPullRequest } from './pull-request.js';
import { installationJson, repositoryJson, timeJson, userJson } from './resources.js';
import type { Delivery, Webhooks } from './webhooks.js';

export type Permission = 'admin' | 'write' | 'read';

export const MERGE_METHODS = { merge: 'Merge commits', squash: 'Squash merges', rebase: 'Rebase merges' };
export type MergeMethod = keyof typeof MERGE_METHODS;

export interface Host {
  readonly dir: string;
  readonly webUrl: string;
  readonly webhooks: Webhooks;
  readonly installations: Installations;
  /** By `owner/name` in lower case. */
  readonly repositories: Map<string, SimulatedRepository>;
  nextId(): number;
}

export interface Annotation {
  readonly file: string;
  readonly line: number;
  readonly endLine: number;
  readonly level: string;
  readonly title: string;
  readonly message: string;
}

export interface Check {
  readonly id: number;
  readonly name: string;
  readonly commit: string;
  readonly externalId: string;
  status: string;
  conclusion: string | null;
  title: string | null;
  summary: string | null;
  readonly annotations: Annotation[];
}

export interface PushOptions {
  /** Those of the files that get mode 100755. */
  readonly executable?: readonly string[];
}

export class SimulatedRepository {
  readonly id: number;
  defaultBranch = 'main';
  archived = false;
  /** False on some of GitHub's plans. */
  offersDrafts = true;
  /** By their names in lower case. */
  readonly labels = new Map<string, string>();
  /** The repository that is served. */
  readonly git: GitRepository;
  readonly objects: GitObjects;
  readonly pullRequests: SimulatedPullRequest[] = [];
  readonly issues: SimulatedIssue[] = [];
  readonly checks: Check[] = [];
  readonly ci = new SimulatedCi(this);
  mergeMethods = new Set<MergeMethod>(['merge', 'squash', 'rebase']);
  requiresLinearHistory = false;
  requiresReview = false;
  /** Each by what GitHub says when it is broken. */
  readonly rules = new Set<string>();
  advisories: readonly Advisory[] | undefined;
  private readonly clone: GitRepository;

  constructor(
    readonly host: Host,
    public fullName: string,
    files: Files,
    readonly collaborators: Map<string, Permission>,
  ) {
    this.id = host.nextId();
    this.clone = GitRepository.create(undefined, join(host.dir, String(this.id)));
    this.git = new GitRepository(`${this.clone.dir}.git`);
    this.objects = new GitObjects(this.git.dir, new URL(host.webUrl).hostname);
    this.clone.git('init', '--quiet', '--bare', '--initial-branch=main', '--template=', this.git.dir);
    appendFileSync(join(this.git.dir, 'config'), '[receive]\n\tautoGc = false\n');
    this.clone.commit(files);
    this.git.git('fetch', '--quiet', this.clone.dir, 'main:main');
    this.moveTo(fullName);
  }

  get url(): string {
    return `${this.host.webUrl}/${this.fullName}`;
  }

  /** The branch starts at `main`. A fork's is here only as `refs/pull/<number>/head`, as on GitHub. No webhook is sent. */
  openPullRequest({
    branch,
    files,
    fork = false,
    author = 'contributor',
  }: {
    branch: string;
    files: Files;
    fork?: boolean;
    author?: string;
  }): SimulatedPullRequest {
    const pullRequest = this.addPullRequest({ branch, base: 'main', fork, author });
    pullRequest.forcePush(files);
    return pullRequest;
  }

  /** No webhook is sent. */
  openIssue(title: string, body: string, author: string): SimulatedIssue {
    const issue = new SimulatedIssue(this, author, title, body);
    this.issues.push(issue);
    return issue;
  }

  addPullRequest(opening: { branch: string; base: string; fork?: boolean; author: string }): SimulatedPullRequest {
    const { branch, base, fork = false, author } = opening;
    const pullRequest = new SimulatedPullRequest(this, this.pullRequests.length + 1, branch, base, fork, author);
    Object.assign(pullRequest, { title: branch, baseCommit: pullRequest.baseHead() });
    if (!fork) this.git.git('symbolic-ref', `refs/pull/${pullRequest.number}/head`, pullRequest.ref);
    this.pullRequests.push(pullRequest);
    return pullRequest;
  }

  /** Oldest first. */
  listPullRequests(): PullRequestRow[] {
    return this.pullRequests.map((pullRequest) => {
      const { number, title, body, draft, merged, state, labels, branch, base, author } = pullRequest;
      const lists = { labels: [...labels], requestedReviewers: pullRequest.requestedReviewers() };
      return { number, title, body, draft, state: merged ? 'merged' : state, branch, base, author, ...lists };
    });
  }

  pullRequest(number: number): SimulatedPullRequest {
    const pullRequest = this.pullRequests[number - 1];
    if (!pullRequest) throw new Error(`There is no pull request ${number}.`);
    return pullRequest;
  }

  openFrom(ref: string): SimulatedPullRequest[] {
    return this.pullRequests.filter((pullRequest) => pullRequest.ref === ref && pullRequest.state === 'open');
  }

  branches(): string[] {
    return this.objects.branches();
  }

  /** Adds a commit, and sends its webhooks. A new branch starts at the default one. */
  async pushTo(branch: string, files: Files): Promise<string> {
    const ref = `refs/heads/${branch}`;
    const before = this.objects.at(ref);
    const commit = this.push(files, ref, { onto: before ? ref : this.defaultBranch });
    await this.announceMove(ref, before, 'maintainer');
    return commit;
  }

  async deleteBranch(branch: string): Promise<void> {
    const ref = `refs/heads/${branch}`;
    const before = this.objects.at(ref);
    this.git.git('update-ref', '-d', ref);
    await this.announceMove(ref, before, 'maintainer');
  }

  /** GitHub closes a pull request whose branch is deleted, or is left with no commit of its own. */
  async announceMove(ref: string, before: string | undefined, login: string): Promise<void> {
    const after = this.objects.at(ref);
    const pullRequests = this.openFrom(ref).map((pullRequest) =>
      after && after !== pullRequest.baseHead()
        ? pullRequest.announcePush('synchronize', login)
        : pullRequest.close(login, after ?? before),
    );
    const move = { ref, before: before ?? NO_COMMIT, after: after ?? NO_COMMIT, created: !before, deleted: !after };
    await Promise.all([...pullRequests, this.send('push', login, move)]);
  }

  announceCreation(): Promise<Delivery> {
    return this.announceChange('created');
  }

  /** Unlike GitHub, the simulator does not redirect from a former name. */
  rename(name: string): Promise<Delivery> {
    const [owner, from] = this.fullName.split('/');
    this.moveTo(`${owner}/${name}`);
    return this.announceChange('renamed', { repository: { name: { from } } });
  }

  transfer(owner: string): Promise<Delivery> {
    const [from = '', name] = this.fullName.split('/');
    this.moveTo(`${owner}/${name}`);
    return this.announceChange('transferred', { owner: { from: { organization: { login: from } } } });
  }

  setDefaultBranch(branch: string): Promise<Delivery> {
    const from = this.defaultBranch;
    this.defaultBranch = branch;
    this.git.git('symbolic-ref', 'HEAD', `refs/heads/${branch}`);
    return this.announceChange('edited', { default_branch: { from } });
  }

  archive(archived = true): Promise<Delivery> {
    this.archived = archived;
    return this.announceChange(archived ? 'archived' : 'unarchived');
  }

  /** An App is not sent `repository.deleted`. */
  delete(): Promise<Delivery> {
    this.host.repositories.delete(this.fullName.toLowerCase());
    return this.host.webhooks.send('installation_repositories', {
      action: 'removed',
      installation: installationJson(this.host.installations.of(this)),
      repositories_removed: [{ id: this.id, full_name: this.fullName }],
    });
  }

  send(event: string, login: string, fields: object): Promise<Delivery> {
    const installation = { id: this.host.installations.of(this).id };
    const payload = { ...fields, repository: repositoryJson(this), sender: userJson(login), installation };
    return this.host.webhooks.send<object>(event, payload);
  }

  /** Puts `ref` on a new commit, whose parent is at `onto`, and returns its id. */
  push(
    files: Files,
    ref = 'refs/heads/main',
    { onto = ref, executable = [] }: PushOptions & { onto?: string } = {},
  ): string {
    this.clone.git('fetch', '--quiet', this.git.dir, onto);
    this.clone.git('switch', '--quiet', '--detach', 'FETCH_HEAD');
    this.clone.write(files);
    for (const path of executable) chmodSync(join(this.clone.dir, path), 0o755);
    // The message keeps two branches with the same files from having the same commit.
    const commit = this.clone.commit({}, `Change files on ${ref}`);
    this.git.git('fetch', '--quiet', this.clone.dir, `+HEAD:${ref}`);
    return commit;
  }

  /** Posts a commit status, and sends its webhook. */
  setCi(commit: string, state: CiState, context = 'ci'): Promise<void> {
    return this.ci.announce(this.ci.addStatus(commit, context, state));
  }

  announceDeployment(commit: string, environment: string, state = 'success'): Promise<Delivery> {
    const id = this.host.nextId();
    const told = { id, state, environment, creator: userJson('deployer'), log_url: `https://ci.example.com/${id}` };
    return this.send('deployment_status', 'deployer', {
      action: 'created',
      deployment: { sha: commit, environment },
      deployment_status: { ...told, created_at: timeJson(Date.now()) },
    });
  }

  /** From now on the App can merge no pull request. */
  requireReview(): void {
    this.requiresReview = true;
  }

  allowOnlySquash(): void {
    this.mergeMethods = new Set(['squash']);
  }

  /** From now on the App can move no branch. */
  protectBranches(): void {
    this.addRule(PROTECTED);
  }

  /** From now on the App can move a branch only to a commit that GitHub has signed. */
  requireSignedCommits(): void {
    this.addRule(UNSIGNED);
  }

  /** Turns on dependency review and Dependabot alerts, which until then answer 403. */
  setDependencyAlerts(advisories: readonly (Pick<Advisory, 'id' | 'name' | 'range'> & Partial<Advisory>)[]): void {
    this.advisories = advisories.map((advisory) => ({
      summary: `Flaw in ${advisory.name}`,
      severity: 'high',
      ...advisory,
    }));
  }

  private moveTo(fullName: string): void {
    this.host.repositories.delete(this.fullName.toLowerCase());
    this.fullName = fullName;
    this.host.repositories.set(fullName.toLowerCase(), this);
    this.host.installations.of(this);
  }

  private announceChange(action: string, changes?: object): Promise<Delivery> {
    return this.send('repository', 'maintainer', { action, ...(changes && { changes }) });
  }

  /** No push over HTTP meets either rule. */
  private addRule(complaint: string): void {
    this.rules.add(complaint);
    this.git.write({ 'hooks/pre-receive': `#!/bin/sh\necho "error: ${complaint}"\nexit 1\n` });
    chmodSync(join(this.git.dir, 'hooks/pre-receive'), 0o755);
  }
}
