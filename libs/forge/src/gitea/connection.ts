import type { GiteaApi } from './api.js';

export interface User {
  readonly id: number;
  readonly login: string;
}

export interface Bot extends User {
  readonly full_name: string;
  readonly email: string;
  readonly html_url?: string;
}

/** A comment or a review. A review that was asked of a team has no user. */
export interface Post {
  readonly id: number;
  readonly user: User | null;
  readonly body: string;
  readonly updated_at: string;
}

export interface GiteaReview extends Post {
  readonly state: 'APPROVED' | 'COMMENT' | 'REQUEST_CHANGES' | 'PENDING' | 'REQUEST_REVIEW';
  readonly dismissed: boolean;
  readonly comments_count: number;
}

export interface Status {
  readonly id: number;
  readonly creator: User | null;
  readonly context: string;
  readonly status: string;
  readonly description: string;
  readonly target_url: string;
}

interface Branch {
  /** The branch's name. Empty for a pull request that was pushed with no branch (AGit). */
  readonly label: string;
  readonly sha: string;
  readonly repo_id: number;
}

export interface Pull {
  readonly number: number;
  readonly html_url: string;
  readonly user: User | null;
  readonly state: 'open' | 'closed';
  readonly title: string;
  readonly body: string;
  readonly draft: boolean;
  readonly merged: boolean;
  readonly merge_commit_sha: string | null;
  readonly merged_by: User | null;
  readonly head: Branch;
  readonly base: Branch;
  readonly merge_base: string;
}

/** Suture's account at work on one repository. */
export interface Connection {
  readonly api: GiteaApi;
  readonly webUrl: string;
  /** `owner/name`. */
  readonly location: string;
  /** The repository's, in the API. */
  readonly path: string;
  readonly bot: () => Promise<Bot>;
}
