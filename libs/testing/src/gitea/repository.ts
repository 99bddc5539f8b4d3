import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../eventually.js';
import { type Files, GitRepository } from '../git-repository.js';
import type { PullRequestRow } from '../pull-request-row.js';
import { GiteaPullRequest } from './pull-request.js';
import type { GiteaSite } from './site.js';

export type Permission = 'admin' | 'write' | 'read';

/** Who opens the pull requests. */
const AUTHOR = 'author';

interface Pull extends Pick<PullRequestRow, 'number' | 'title' | 'body' | 'draft' | 'state'> {
  readonly merged: boolean;
  readonly user: { readonly login: string };
  readonly head: { readonly label: string };
  readonly base: { readonly label: string };
  readonly labels: readonly { readonly name: string }[];
  readonly requested_reviewers: readonly { readonly login: string }[] | null;
}

export class GiteaRepository {
  private fork?: Promise<string>;

  static async create(
    site: GiteaSite,
    { owner, name, files }: { owner: string; name: string; files: Files },
    collaborators: Readonly<Record<string, Permission>>,
  ): Promise<GiteaRepository> {
    await site.call('POST', `/orgs/${owner}/repos`, { name, private: true, default_branch: 'main' });
    const repository = new GiteaRepository(site, `${owner}/${name}`);
    await Promise.all([
      repository.commitOnto(undefined, repository.fullName, 'main', files),
      ...Object.entries({ [AUTHOR]: 'write', ...collaborators }).map(async ([login, permission]) => {
        await site.account(login);
        await site.call('PUT', `${repository.path}/collaborators/${login}`, { permission });
      }),
    ]);
    // Gitea takes a repository for empty until it has worked through the first push.
    await eventually(async () => {
      if ((await site.call<{ empty: boolean }>('GET', repository.path)).empty) throw new Error('It is still empty.');
    });
    return repository;
  }

  private constructor(
    readonly site: GiteaSite,
    public fullName: string,
  ) {}

  get url(): string {
    return `${this.site.server.url}/${this.fullName}`;
  }

  /** In the API. */
  get path(): string {
    return `/repos/${this.fullName}`;
  }

  /** The branch starts at `main`. */
  async openPullRequest(request: { branch: string; files: Files; fork?: boolean }): Promise<GiteaPullRequest> {
    const { branch, files, fork } = request;
    const source = fork ? await (this.fork ??= this.makeFork()) : this.fullName;
    await this.commitOnto([this.fullName, 'main'], source, branch, files);
    const pull = { title: branch, base: 'main', head: fork ? `${AUTHOR}:${branch}` : branch };
    const { number } = await this.site.call<{ number: number }>('POST', `${this.path}/pulls`, pull, AUTHOR);
    return new GiteaPullRequest(this, number, AUTHOR, source, branch);
  }

  /** Adds one commit to `main`, and returns its id. */
  push(files: Files): Promise<string> {
    return this.commitOnto([this.fullName, 'main'], this.fullName, 'main', files);
  }

  /** Adds a commit. A new branch starts at `main`. */
  async pushTo(branch: string, files: Files): Promise<string> {
    const parent = (await this.branches()).includes(branch) ? branch : 'main';
    return this.commitOnto([this.fullName, parent], this.fullName, branch, files);
  }

  async branches(): Promise<string[]> {
    const refs = await this.site.call<{ ref: string }[]>('GET', `${this.path}/git/refs/heads`);
    return refs.map(({ ref }) => ref.replace('refs/heads/', '')).sort();
  }

  async deleteBranch(branch: string): Promise<void> {
    // Gitea learns of a new branch some time after the push.
    await eventually(() => this.site.call('DELETE', `${this.path}/branches/${branch}`));
  }

  /** Oldest first. */
  async listPullRequests(): Promise<PullRequestRow[]> {
    const pulls = await this.site.list<Pull>(`${this.path}/pulls`, 'state=all');
    return pulls
      .toSorted((a, b) => a.number - b.number)
      .map(({ number, title, body, draft, state, merged, user, head, base, ...lists }) => ({
        number,
        title,
        body,
        draft,
        state: merged ? 'merged' : state,
        branch: head.label,
        base: base.label,
        author: user.login,
        labels: lists.labels.map(({ name }) => name),
        requestedReviewers: lists.requested_reviewers?.map(({ login }) => login) ?? [],
      }));
  }

  /** One whose branch is in this repository. */
  async pullRequest(number: number): Promise<GiteaPullRequest> {
    const { user, head, base } = await this.site.call<Pull>('GET', `${this.path}/pulls/${number}`);
    return new GiteaPullRequest(this, number, user.login, this.fullName, head.label, base.label);
  }

  /** Gitea has no webhook for this, nor for a transfer, a new default branch or archiving. */
  rename(name: string): Promise<void> {
    return this.change('PATCH', '', { name });
  }

  /** To an organisation, which is made first. */
  async transfer(owner: string): Promise<void> {
    await this.site.call('POST', '/orgs', { username: owner });
    await this.change('POST', '/transfer', { new_owner: owner });
  }

  setDefaultBranch(branch: string): Promise<void> {
    return this.change('PATCH', '', { default_branch: branch });
  }

  archive(archived = true): Promise<void> {
    return this.change('PATCH', '', { archived });
  }

  async delete(): Promise<void> {
    await this.site.call('DELETE', this.path);
  }

  /** From now on, on every branch. The tests' own commits are not signed, so push them first. */
  async requireSignedCommits(): Promise<void> {
    const rule = { rule_name: '**', enable_push: true, require_signed_commits: true };
    await this.site.call('POST', `${this.path}/branch_protections`, rule);
  }

  /** From now on a pull request into `main` needs an approval. */
  async requireReview(): Promise<void> {
    await this.site.call('POST', `${this.path}/branch_protections`, {
      rule_name: 'main',
      enable_push: true,
      required_approvals: 1,
    });
  }

  allowOnlySquash(): Promise<void> {
    const others = ['merge_commits', 'fast_forward_only_merge', 'rebase', 'rebase_explicit'];
    const allowed = Object.fromEntries(others.map((method) => [`allow_${method}`, false]));
    return this.change('PATCH', '', { has_pull_requests: true, ...allowed, default_merge_style: 'squash' });
  }

  /** Posts a commit status. Gitea sends the webhook a moment later. */
  async setCi(commit: string, state: string, context = 'ci'): Promise<void> {
    await this.site.call('POST', `${this.path}/statuses/${commit}`, { state, context });
  }

  async webhooks(): Promise<{ id: number; url: string; active: boolean; events: string[] }[]> {
    type Hook = { id: number; config: { url: string }; active: boolean; events: string[] };
    const hooks = await this.site.list<Hook>(`${this.path}/hooks`);
    return hooks.map(({ id, config, active, events }) => ({ id, url: config.url, active, events }));
  }

  /** Makes one commit on the head of `parent`, and forces the branch of the `target` repository to it. */
  async commitOnto(
    parent: readonly [repository: string, branch: string] | undefined,
    target: string,
    branch: string,
    files: Files,
  ): Promise<string> {
    const { url, dir } = this.site.server;
    const clone = GitRepository.create(undefined, mkdtempSync(join(dir, 'clone-')));
    if (parent) await this.site.git(clone, 'pull', `${url}/${parent[0]}.git`, parent[1]);
    const commit = clone.commit(files);
    await this.site.git(clone, 'push', `${url}/${target}.git`, `+HEAD:refs/heads/${branch}`);
    return commit;
  }

  private async change(method: string, below: string, body: object): Promise<void> {
    this.fullName = (await this.site.call<{ full_name: string }>(method, this.path + below, body)).full_name;
  }

  private async makeFork(): Promise<string> {
    return (await this.site.call<{ full_name: string }>('POST', `${this.path}/forks`, {}, AUTHOR)).full_name;
  }
}
