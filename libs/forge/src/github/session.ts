import type { Octokit } from 'octokit';

export type Permissions = Readonly<
  Partial<
    Record<
      | 'checks'
      | 'contents'
      | 'issues'
      | 'metadata'
      | 'pull_requests'
      | 'statuses'
      | 'vulnerability_alerts'
      | 'workflows',
      'read' | 'write'
    >
  >
>;

export interface Identity {
  readonly appId: number;
  /** Of the App's bot account. */
  readonly login: string;
}

/** The App's access to one repository, with some permissions. */
export interface Api {
  readonly octokit: Octokit;
  readonly repository: { readonly owner: string; readonly repo: string };
  token(): Promise<string>;
}

/** One run's dealings with one repository. */
export interface Session {
  readonly location: string;
  identity(): Promise<Identity>;
  /** An answer that asking again will not change comes out as a `Refusal`. */
  on<Result>(work: (api: Api) => Promise<Result>, permissions?: Permissions): Promise<Result>;
}

export const PAGE_SIZE = 100;

/** Enough for all but landing a commit, merging, and reading CI, alerts and issues, which have tokens of their own. */
export const USUAL_PERMISSIONS: Permissions = {
  checks: 'write',
  contents: 'read',
  metadata: 'read',
  pull_requests: 'write',
};
