import { defineEntity, type EntitySchema, type InferEntity, p } from '@mikro-orm/postgresql';
import type { AdvisoryAge, FileNote, NotScanned, RepositorySettings, ScannerUse, Usage } from '#domain';
import { ApprovalTable, BatchTable, FixRequestTable } from './tables/fix-requests.js';
import { FiringTable } from './tables/firings.js';
import { CodeOwnerTable, TeamTable } from './tables/teams.js';
import { GuardRunTable, LessonTable, RecurrenceTable } from './tables/prevention.js';
import { ProbeReadingTable, WindowEntryTable, WindowTable } from './tables/windows.js';
import { TokenTable } from './tables/tokens.js';
import { TrackersTable } from './tables/trackers.js';
import { HISTORY_TABLES } from './tables/history.js';
import { ChannelTable, NotificationTable } from './tables/notifications.js';
import { OrganisationTable } from './tables/organisation.js';
import { PublicPageTable } from './tables/public-pages.js';
import { FINDING_TABLES } from './tables/findings.js';
import { CASE_TABLES } from './tables/cases.js';
import { CaseAttemptTable } from './tables/case-attempts.js';
import { ActionTable, SuggestionTable } from './tables/actions.js';
import { FEED_TABLES } from './tables/feeds.js';

export const CheckpointTable = defineEntity({
  name: 'Checkpoint',
  properties: {
    /** The identity of the log that the tables were built from. */
    id: p.text().primary(),
    sequence: p.bigint('number'),
  },
});

export const RepositoryTable = defineEntity({
  name: 'Repository',
  properties: {
    id: p.text().primary(),
    forge: p.text(),
    name: p.text(),
    location: p.text(),
    defaultBranch: p.text(),
    archived: p.boolean().default(false),
    gone: p.boolean().default(false),
    /** Whether it is on, by its own choice or by a pattern. */
    enabled: p.boolean().default(false),
    /** The settings that were given a value. The rest are inherited. */
    chosen: p.json<Partial<RepositorySettings>>(),
  },
});

export const SnykConnectionTable = defineEntity({
  name: 'SnykConnection',
  properties: {
    id: p.text().primary(),
    organisationId: p.text(),
    organisationName: p.text(),
    apiUrl: p.text(),
    connectedBy: p.text(),
    connectedAt: p.datetime(),
    disconnectedAt: p.datetime().nullable(),
  },
});

export const RunTable = defineEntity({
  name: 'Run',
  properties: {
    id: p.text().primary(),
    sequence: p.bigint('number').index(),
    repositoryId: p.text(),
    goal: p.text(),
    requiredChecks: p.json<readonly string[]>(),
    status: p.text(),
    reason: p.text().nullable(),
    commit: p.text(),
    branch: p.text(),
    pullRequest: p.integer().nullable(),
    fixRequestId: p.text().nullable(),
    continuedAs: p.text().nullable(),
    requester: p.text(),
    startedAt: p.datetime(),
    endedAt: p.datetime().nullable(),
    traceId: p.text().nullable(),
    resultBlob: p.text().nullable(),
    /** That of the fix which the run came to. */
    diffBlob: p.text().nullable(),
    findingCount: p.integer(),
    fixedCount: p.integer(),
    verifiedCount: p.integer(),
    verifiedSubjects: p.json<readonly string[]>(),
    iterations: p.integer(),
    scanners: p.json<readonly ScannerUse[]>(),
    notScanned: p.json<readonly NotScanned[]>(),
    warnings: p.json<readonly FileNote[]>(),
    advisories: p.json<readonly AdvisoryAge[]>(),
    usage: p.json<Usage>(),
  },
  indexes: [{ properties: ['repositoryId', 'sequence'] }, { properties: ['status', 'sequence'] }],
});

export const AttemptTable = defineEntity({
  name: 'Attempt',
  properties: {
    /** The step's. */
    id: p.text().primary(),
    sequence: p.bigint('number'),
    runId: p.text().index(),
    target: p.text(),
    number: p.integer(),
    turns: p.json<readonly { model: string; costUsd: number; transcriptBlob: string }[]>(),
  },
});

/** Where each memory is. Its text never comes here. */
export const MemoryTable = defineEntity({
  name: 'Memory',
  properties: {
    id: p.text().primary(),
    repositoryId: p.text().nullable().index(),
    createdAt: p.datetime(),
    updatedAt: p.datetime(),
    updatedBy: p.text(),
    deleted: p.boolean(),
  },
});

export const FixTable = defineEntity({
  name: 'Fix',
  properties: {
    id: p.text().primary(),
    sequence: p.bigint('number').index(),
    runId: p.text().index(),
    repositoryId: p.text().index(),
    digest: p.text(),
    status: p.text(),
    checks: p.json<readonly { name: string; status: string; summary: string }[]>(),
    checkedAt: p.datetime(),
    diffBlob: p.text().nullable(),
    branch: p.text().nullable(),
    commit: p.text().nullable(),
    reviewId: p.text().nullable(),
    revertCommit: p.text().nullable(),
  },
});

/** Every event with its headers: a run's history, and the audit trail. */
export const EventTable = defineEntity({
  name: 'Event',
  properties: {
    id: p.bigint('number').primary().autoincrement(false),
    runId: p.text().nullable().index(),
    aggregate: p.text(),
    aggregateId: p.text(),
    type: p.text(),
    at: p.datetime(),
    actor: p.text(),
    traceId: p.text().nullable(),
    json: p.text(),
  },
});

export const ParkedMessageTable = defineEntity({
  name: 'ParkedMessage',
  properties: {
    id: p.text().primary(),
    service: p.text(),
    subject: p.text(),
    error: p.text(),
    runId: p.text().nullable(),
    parkedAt: p.datetime(),
    replayedAt: p.datetime().nullable(),
  },
});

export const TABLES: EntitySchema[] = [
  CheckpointTable,
  OrganisationTable,
  RepositoryTable,
  SnykConnectionTable,
  TrackersTable,
  TokenTable,
  RunTable,
  AttemptTable,
  MemoryTable,
  ...FINDING_TABLES,
  FixTable,
  PublicPageTable,
  WindowTable,
  WindowEntryTable,
  ProbeReadingTable,
  LessonTable,
  RecurrenceTable,
  GuardRunTable,
  ChannelTable,
  NotificationTable,
  EventTable,
  ...HISTORY_TABLES,
  ParkedMessageTable,
  ...FEED_TABLES,
  FixRequestTable,
  BatchTable,
  FiringTable,
  ...CASE_TABLES,
  CaseAttemptTable,
  TeamTable,
  CodeOwnerTable,
  ApprovalTable,
  ActionTable,
  SuggestionTable,
];

export type RepositoryRow = InferEntity<typeof RepositoryTable>;
export type SnykConnectionRow = InferEntity<typeof SnykConnectionTable>;
export type RunRow = InferEntity<typeof RunTable>;
export type AttemptRow = InferEntity<typeof AttemptTable>;
export type MemoryRow = InferEntity<typeof MemoryTable>;
export type FixRow = InferEntity<typeof FixTable>;
export type EventRow = InferEntity<typeof EventTable>;
export type ParkedMessageRow = InferEntity<typeof ParkedMessageTable>;
