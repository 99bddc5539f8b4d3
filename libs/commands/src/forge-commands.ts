import { IsInt, IsString, Matches } from 'class-validator';
import type { Connection, StandingFix } from '#domain';
import type { CommandType } from '#log';
import { IsId } from './is-id.js';

export class InspectRepositoryInput {
  @IsString()
  address!: string;
}

export class RefreshBranchInput {
  @IsId()
  repositoryId!: string;

  @IsString()
  branch!: string;
}

export class OpenMirrorInput {
  @IsId()
  repositoryId!: string;

  @IsId()
  runId!: string;

  @Matches(/^[0-9a-f]{40,64}$/, { each: true })
  commits!: string[];
}

export class ContainsCommitInput {
  @IsId()
  repositoryId!: string;

  @Matches(/^[0-9a-f]{40}$/)
  commit!: string;

  @Matches(/^[0-9a-f]{40}$/)
  ancestor!: string;
}

export class WatchRepositoryInput {
  @IsId()
  repositoryId!: string;
}

export class ReadStandingFixInput {
  @IsId()
  repositoryId!: string;

  @IsInt()
  pullRequest!: number;
}

export class ReadDependencyAlertsInput {
  @IsId()
  runId!: string;
}

export class DiscoverRepositoriesInput {}

/** What one listing of a forge found. */
export interface Discovered {
  readonly forge: string;
  readonly listed: number;
  readonly added: number;
  readonly changed: number;
  readonly gone: number;
  readonly faults: readonly string[];
  /** A read model that has reached this sequence shows the result. */
  readonly sequence: number;
}

export const DiscoverRepositories: CommandType<DiscoverRepositoriesInput, Discovered[]> = {
  name: 'DiscoverRepositories',
  owner: 'forges',
  senders: ['gateway'],
  authority: { permission: ['change-settings', 'manage-connections'], repositoryOf: () => null },
  input: DiscoverRepositoriesInput,
};

/** Sets up the repository's webhook, where it needs one. */
export const WatchRepository: CommandType<WatchRepositoryInput, { warning: string | null }> = {
  name: 'WatchRepository',
  owner: 'forges',
  senders: ['settings'],
  authority: null,
  input: WatchRepositoryInput,
};

/** The reply is a blob, since the alerts can be more than a message holds. */
export const ReadDependencyAlerts: CommandType<ReadDependencyAlertsInput, { blob: string }> = {
  name: 'ReadDependencyAlerts',
  owner: 'forges',
  senders: ['scanner'],
  authority: null,
  input: ReadDependencyAlertsInput,
};

export const InspectRepository: CommandType<InspectRepositoryInput, Connection & { key: string }> = {
  name: 'InspectRepository',
  owner: 'forges',
  senders: ['settings'],
  authority: null,
  input: InspectRepositoryInput,
};

/** Asks the forge for a branch's head, and records it if the branch is tracked. Refused when there is no such branch. */
export const RefreshBranch: CommandType<RefreshBranchInput, { commit: string }> = {
  name: 'RefreshBranch',
  owner: 'forges',
  senders: ['triggers', 'backlog', 'verifier'],
  authority: null,
  input: RefreshBranchInput,
};

/** The reply is a read-only git remote that has those commits, or null while they are still being fetched. */
export const OpenMirror: CommandType<OpenMirrorInput, { url: string; authorization: string } | null> = {
  name: 'OpenMirror',
  owner: 'forges',
  senders: ['scanner', 'fixer', 'verifier'],
  authority: null,
  input: OpenMirrorInput,
};

/** For one of Suture's own pull requests, that comments ask to change. */
export const ReadStandingFix: CommandType<ReadStandingFixInput, StandingFix> = {
  name: 'ReadStandingFix',
  owner: 'forges',
  senders: ['triggers'],
  authority: null,
  input: ReadStandingFixInput,
};

/** Whether the history of a commit, such as one that was deployed, holds another. Refused if either is unknown. */
export const ContainsCommit: CommandType<ContainsCommitInput, { contains: boolean }> = {
  name: 'ContainsCommit',
  owner: 'forges',
  senders: ['recovery'],
  authority: null,
  input: ContainsCommitInput,
};
