import 'reflect-metadata';
import type { CommandType } from '#log';
import { ACTION_COMMANDS } from './action-commands.js';
import { CATALOG_COMMANDS } from './catalog-commands.js';
import { RUNNER_COMMANDS } from './runner-commands.js';
import { DismissFindings, RestoreFindings } from './backlog-commands.js';
import { GrantApproval, DiscardApproval } from './approval-commands.js';
import {
  CancelBatch,
  FixNow,
  FollowPullRequests,
  PreviewBatch,
  ReadPullRequest,
  Rerun,
  StartBatch,
} from './fix-commands.js';
import { EnterAdvisory, RefreshFeeds, WithdrawAdvisory } from './feed-commands.js';
import {
  ContainsCommit,
  DiscoverRepositories,
  InspectRepository,
  OpenMirror,
  ReadDependencyAlerts,
  ReadStandingFix,
  RefreshBranch,
  WatchRepository,
} from './forge-commands.js';
import {
  AddMemory,
  DeleteAgentMemory,
  DeleteMemory,
  EditMemory,
  ReadMemories,
  RecallMemories,
  SaveAgentMemory,
} from './memory-commands.js';
import { NOTIFICATION_COMMANDS } from './notification-commands.js';
import { CheckReleases, ListReleases, PlanFindings } from './release-commands.js';
import { ORGANISATION_COMMANDS } from './organisation-commands.js';
import { TakeWidening, WidenBrief } from './brief-commands.js';
import { DescribeFix } from './description-commands.js';
import { ConfigureRepository, ConnectRepository, RecordRepositories } from './repository-commands.js';
import { PREVENTION_COMMANDS } from './prevention-commands.js';
import { PROBE_COMMANDS } from './probe-commands.js';
import { WINDOW_COMMANDS } from './window-commands.js';
import { PEOPLE_COMMANDS } from './people-commands.js';
import { FollowLink, IssueToken, OfferLink, RevokeToken } from './token-commands.js';
import { RebuildReadModels } from './rebuild-command.js';
import { ReadReceiptKey, SignRollback } from './receipt-commands.js';
import { CancelRun, StartRun } from './run-commands.js';
import { TestForges, TestModel, TestRegistry, TestSandbox, TestSnyk } from './connection-commands.js';
import { ConnectSnyk, DisconnectSnyk, LendSnykCredentials } from './snyk-commands.js';
import { TICKET_COMMANDS } from './ticket-commands.js';
import { ReserveBudget, SettleBudget } from './budget-commands.js';
import { CASE_COMMANDS } from './case-commands.js';
import { CASE_POLICY_COMMANDS } from './case-policy-commands.js';
import { DECIDING_COMMANDS } from './deciding-commands.js';
import { WORKFLOW_COMMANDS } from './workflow-commands.js';

export * from './brief-commands.js';
export * from './action-commands.js';
export * from './catalog-commands.js';
export * from './runner-commands.js';
export * from './description-commands.js';
export * from './backlog-commands.js';
export * from './approval-commands.js';
export * from './fix-commands.js';
export * from './feed-commands.js';
export * from './connection-commands.js';
export * from './forge-commands.js';
export * from './is-id.js';
export * from './memory-commands.js';
export * from './notification-commands.js';
export * from './rebuild-command.js';
export * from './receipt-commands.js';
export * from './release-commands.js';
export * from './organisation-commands.js';
export * from './repository-commands.js';
export * from './prevention-commands.js';
export * from './probe-commands.js';
export * from './window-commands.js';
export * from './people-commands.js';
export * from './token-commands.js';
export * from './run-commands.js';
export { changingRecipe, settingsChangeOf } from './setting-rules/settings-change.js';
export { type RecipeInput, type ScannerInput, SETTING_NAMES, type SettingsInput } from './settings-input.js';
export * from './snyk-commands.js';
export * from './ticket-commands.js';
export * from './word-enum.js';
export { Optional } from './optional-fields.js';
export * from './budget-commands.js';
export * from './case-commands.js';
export * from './case-policy-commands.js';
export * from './deciding-commands.js';
export { timesOf } from './schedule.js';
export * from './workflow-commands.js';

/** NATS permissions are generated from this list. */
export const COMMANDS: readonly CommandType[] = [
  ...ORGANISATION_COMMANDS,
  ConnectRepository,
  ConfigureRepository,
  RecordRepositories,
  ConnectSnyk,
  DisconnectSnyk,
  LendSnykCredentials,
  TestForges,
  TestModel,
  TestSandbox,
  TestRegistry,
  TestSnyk,
  RebuildReadModels,
  ...PEOPLE_COMMANDS,
  IssueToken,
  RevokeToken,
  OfferLink,
  FollowLink,
  StartRun,
  CancelRun,
  DismissFindings,
  RestoreFindings,
  ...TICKET_COMMANDS,
  CancelBatch,
  FixNow,
  FollowPullRequests,
  PreviewBatch,
  ReadPullRequest,
  Rerun,
  StartBatch,
  ...WORKFLOW_COMMANDS,
  ReserveBudget,
  SettleBudget,
  ...CASE_COMMANDS,
  ...CASE_POLICY_COMMANDS,
  ...DECIDING_COMMANDS,
  GrantApproval,
  DiscardApproval,
  ...CATALOG_COMMANDS,
  ...RUNNER_COMMANDS,
  ...ACTION_COMMANDS,
  InspectRepository,
  RefreshBranch,
  OpenMirror,
  ContainsCommit,
  DescribeFix,
  WidenBrief,
  TakeWidening,
  WatchRepository,
  DiscoverRepositories,
  ReadDependencyAlerts,
  ReadStandingFix,
  ReadReceiptKey,
  SignRollback,
  CheckReleases,
  ListReleases,
  PlanFindings,
  RefreshFeeds,
  EnterAdvisory,
  WithdrawAdvisory,
  ...WINDOW_COMMANDS,
  ...PROBE_COMMANDS,
  ...PREVENTION_COMMANDS,
  AddMemory,
  EditMemory,
  DeleteMemory,
  ReadMemories,
  RecallMemories,
  SaveAgentMemory,
  DeleteAgentMemory,
  ...NOTIFICATION_COMMANDS,
];
