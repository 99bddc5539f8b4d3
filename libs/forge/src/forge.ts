import type { Annotation, CheckConclusion, CiJob, DependencyAlert, Suggestion } from '#domain';
import type { DeploymentSeen, Forge, ForgeMerge, PullRequestState } from '#events';
import type { Author, GitStore, Landed, Landing, Remote } from '#workspace';

/** A repository as its forge describes it. */
export interface ForgeRepository {
  readonly forge: Forge;
  /** Stays the same when the repository is renamed, where the forge has such an id. */
  readonly key: string;
  readonly name: string;
  /** What `open` takes to reach it. Never holds a credential. */
  readonly location: string;
  readonly defaultBranch: string;
  readonly archived?: boolean;
}

export interface RepositoryListing {
  readonly repositories: readonly ForgeRepository[];
  /** Why some could not be listed. Only when there is none is a repository that is left out gone. */
  readonly faults: readonly string[];
}

/** Something that happened on a pull request. A webhook and a poll tell of it in the same way. */
export type Activity = { readonly pullRequest: number } & (
  | {
      /** A new comment, in the conversation or on the diff, by anyone but Suture. */
      readonly type: 'comment';
      /** Unique in the repository, across all kinds of comment. */
      readonly commentId: string;
      readonly author: string;
      readonly body: string;
      /** Where on the diff it is. */
      readonly file?: string;
      readonly line?: number;
    }
  /** It was opened or reopened, or its head or base may have changed. */
  | { readonly type: 'push' }
  /** It was closed or merged. `standing` says which, and whether it still is. */
  | { readonly type: 'closed' }
  /** Someone re-ran the check with that external id, or, without one, all checks. */
  | { readonly type: 'rerun'; readonly author: string; readonly externalId?: string }
);

export interface CompletedCheck {
  /** Marks the check as that of one run, so that a retry can find it. */
  readonly externalId: string;
  readonly pullRequest: number;
  readonly commit: string;
  readonly conclusion: CheckConclusion;
  readonly title: string;
  readonly summary: string;
  readonly annotations: readonly Annotation[];
}

export interface Review {
  readonly commit: string;
  readonly body: string;
  readonly suggestions: readonly Suggestion[];
}

export interface PullRequestContent {
  readonly title: string;
  readonly body: string;
  readonly draft: boolean;
}

export interface OpenedPullRequest {
  readonly number: number;
  readonly url: string;
  /** False, whatever was asked for, where the repository has no drafts. */
  readonly draft: boolean;
}

export interface Standing extends PullRequestContent {
  readonly state: 'open' | 'merged' | 'closed';
  readonly headCommit: string;
  /** The branch that it is to be merged into, which a person can change. */
  readonly base: string;
  /** Set once it is merged. */
  readonly merge?: Merged;
}

export type Merged = Omit<ForgeMerge, '$typeName'>;

export interface MergeRequest {
  /** 0 where the forge has no pull requests. */
  readonly number: number;
  readonly branch: string;
  readonly base: string;
  /** The only commit that may be merged. */
  readonly head: string;
}

/** `later`: the forge is still working something out, and the same request may well succeed. */
export type MergeObstacle = 'moved' | 'retargeted' | 'closed' | 'draft' | 'conflict' | 'protected' | 'later';

export type MergeOutcome =
  /** Also when the forge's answer was lost, and the merge took effect. */
  | { readonly outcome: 'merged'; readonly merge: Merged }
  /** By an earlier try, or by someone else, who may have merged another head. */
  | { readonly outcome: 'already-merged'; readonly merge: Merged; readonly headCommit: string }
  | { readonly outcome: MergeObstacle; readonly reason: string };

export interface Deployment extends Omit<DeploymentSeen, '$typeName' | 'repositoryId'> {
  /** Unique in the repository. */
  readonly id: string;
}

/** The part of a forge that a bare git repository lacks. */
export interface PullRequests {
  /** Empty for a delivery that asks nothing of Suture. */
  activitiesIn(event: string, payload: unknown): Promise<Activity[]>;
  /** What happened from then on, perhaps with some repeats. `untilMs` is by the forge's clock, for the next poll. */
  poll(sinceMs: number): Promise<{ activities: Activity[]; untilMs: number }>;
  get(pullRequest: number): Promise<PullRequestState>;
  canWrite(login: string): Promise<boolean>;
  /** The id of Suture's own comment that contains the marker. Anyone else's does not count. */
  findComment(pullRequest: number, marker: string): Promise<string | undefined>;
  postComment(pullRequest: number, body: string): Promise<string>;
  /** False when the comment has been deleted. */
  editComment(commentId: string, body: string): Promise<boolean>;
  /** With `isRetry`, first looks for what an earlier try wrote, and writes only what is missing. */
  writeCheck(check: CompletedCheck, options: { readonly isRetry: boolean }): Promise<string>;
  /** The id of Suture's own review that contains the marker. */
  findReview(pullRequest: number, marker: string): Promise<string | undefined>;
  /** Neither approves nor blocks. Undefined, with nothing posted, when the forge rejects where a suggestion is put. */
  postReview(pullRequest: number, review: Review): Promise<string | undefined>;
  /** Returns those who were asked. One who cannot review, as the pull request's author, does not stop the rest. */
  requestReview(pullRequest: number, logins: readonly string[]): Promise<string[]>;
  readonly maxBodyLength: number;
  /** Refused when the branch already has an open one into that base. */
  open(
    pullRequest: PullRequestContent & { readonly branch: string; readonly base: string },
  ): Promise<OpenedPullRequest>;
  /** The latest that Suture opened from the branch, open or not. Anyone else's does not count. */
  findByBranch(branch: string): Promise<OpenedPullRequest | undefined>;
  edit(pullRequest: number, content: PullRequestContent): Promise<OpenedPullRequest>;
  /** Does nothing to one that is closed or merged. */
  close(pullRequest: number): Promise<void>;
  /** Makes those that the repository lacks. */
  addLabels(pullRequest: number, names: readonly string[]): Promise<void>;
  /** Undefined for one that was deleted, which Gitea allows. */
  standing(pullRequest: number): Promise<Standing | undefined>;
}

export interface Issue {
  readonly number: number;
  readonly url: string;
}

export interface Issues extends Pick<PullRequests, 'findComment' | 'postComment'> {
  /** Undefined for a number that no issue has, such as a pull request's. */
  get(issue: number): Promise<Issue | undefined>;
  open(content: { readonly title: string; readonly body: string }): Promise<Issue>;
  /** Suture's own that contains the marker, open or not, among those that have changed since then. */
  findOwn(marker: string, sinceMs: number): Promise<Issue | undefined>;
}

/** Suture's access to one repository. Nothing is asked of the forge until a method is called. */
export interface RepositoryAccess {
  /** Its credential is good for as little, and as briefly, as the forge allows. */
  remote(): Promise<Remote>;
  /** Who Suture's commits are by. */
  author(): Promise<Author>;
  /** As `GitStore.land`, but signed in the way that this forge accepts. */
  land(mirror: GitStore, landing: Landing): Promise<Landed>;
  /** Deletes the branch only from that commit, and says whether it is gone. That closes its open pull requests. */
  deleteBranch(mirror: GitStore, branch: string, expectedHead: string): Promise<boolean>;
  /** Where those branches are now, in their order; undefined for one that does not exist. Cheap enough to poll. */
  heads(branches: readonly string[]): Promise<(string | undefined)[]>;
  /** The latest of each status and check run on the commit, without Suture's own. Cheap enough to poll. */
  ci(commit: string): Promise<CiJob[]>;
  /** Merges exactly that head, by a method that the repository allows, and past no rule. Safe to repeat. */
  merge(mirror: GitStore, request: MergeRequest): Promise<MergeOutcome>;
  readonly pullRequests?: PullRequests;
  readonly issues?: Issues;
  /** Sets up the repository's webhook, once, on a forge where each repository needs its own. */
  watch?(webhookUrl: string): Promise<void>;
  /** The vulnerable dependencies that the head adds to the base, or, with no base, all that the forge knows of. */
  dependencyAlerts?(range: { readonly base?: string; readonly head: string }): Promise<DependencyAlert[]>;
}

export interface ForgeClient {
  /** Whether a path or URL, as a user would type it, names a repository on this forge. */
  claims(address: string): boolean;
  /** Throws a `Refusal` that names the cause when there is no such repository, or Suture cannot reach it. */
  inspect(address: string): Promise<ForgeRepository>;
  /** Where the forge mints tokens, each run has its own. */
  open(location: string, runId?: string): RepositoryAccess;
  /** The key of the repository that a delivery is about. Undefined for a delivery that cannot ask anything. */
  repositoryKeyOf?(event: string, payload: unknown): string | undefined;
  /** The branch that a delivery says was pushed to, made or deleted. */
  branchIn?(event: string, payload: unknown): string | undefined;
  /** The commit whose CI a delivery says has changed. */
  ciCommitIn?(event: string, payload: unknown): string | undefined;
  /** The deployment that a delivery says has succeeded. */
  deploymentIn?(event: string, payload: unknown): Deployment | undefined;
  /** Whether a delivery says that a listing of repositories may now differ. */
  changesListing?(event: string): boolean;
  /** All that Suture can work on. Pages shift while they are read, so it looks again for a known one that is absent. */
  listRepositories?(knownLocations: readonly string[]): Promise<RepositoryListing>;
  /** Has the forge send again each delivery since then that never arrived, and says how many. */
  redeliverFailed?(sinceMs: number): Promise<number>;
}
