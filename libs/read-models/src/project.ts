import type { MikroORM } from '@mikro-orm/postgresql';
import type { Blobs } from '#domain';
import { eventSchemas, present } from '#events';
import type { Batch } from '#log';
import { auditProjection } from './audit/projection.js';
import { migrate } from './database.js';
import { readingAhead } from './blobs-ahead.js';
import { CheckpointTable, TABLES } from './entities.js';
import { FindingWrites } from './finding-writes.js';
import { actionProjections } from './projections/actions.js';
import { backlogProjections } from './projections/backlog.js';
import { approvalProjections } from './projections/approvals.js';
import { caseProjections } from './projections/cases.js';
import { caseAttemptProjections } from './projections/case-attempts.js';
import { connectionProjections } from './projections/connections.js';
import { enteredAdvisoryProjections } from './projections/entered-advisories.js';
import { exploitationProjections } from './projections/exploitation.js';
import { feedProjections } from './projections/feeds.js';
import { firingProjections } from './projections/firings.js';
import { fixRequestProjections } from './projections/fix-requests.js';
import { fixProjections } from './projections/fixes.js';
import { historyProjections } from './projections/history.js';
import { inventoryProjections } from './projections/inventory.js';
import { memoryProjections } from './projections/memories.js';
import { meterProjections } from './projections/meters.js';
import { notificationProjections } from './projections/notifications.js';
import { operationProjections } from './projections/operations.js';
import { publicPageProjections } from './projections/public-pages.js';
import { repositoryProjections } from './projections/repositories.js';
import { runProjections } from './projections/runs.js';
import { teamProjections } from './projections/teams.js';
import { tokenProjections } from './projections/tokens.js';
import { trackerProjections } from './projections/trackers.js';
import { preventionProjections } from './projections/prevention.js';
import { windowProjections } from './projections/windows.js';
import { Rows } from './rows.js';
import { SpanWrites } from './span-writes.js';

const PROJECTIONS = [
  ...repositoryProjections,
  ...connectionProjections,
  ...trackerProjections,
  ...tokenProjections,
  ...runProjections,
  ...backlogProjections,
  ...historyProjections,
  auditProjection,
  ...teamProjections,
  ...fixProjections,
  ...meterProjections,
  ...publicPageProjections,
  ...feedProjections,
  ...exploitationProjections,
  ...enteredAdvisoryProjections,
  ...inventoryProjections,
  ...actionProjections,
  ...memoryProjections,
  ...windowProjections,
  ...preventionProjections,
  ...notificationProjections,
  ...operationProjections,
  ...fixRequestProjections,
  ...firingProjections,
  ...caseProjections,
  ...caseAttemptProjections,
  ...approvalProjections,
];

const BY_TYPE = new Map(
  eventSchemas.keys().map((type) => [type, PROJECTIONS.filter(({ typeName = type }) => typeName === type)]),
);

export interface Checkpoint {
  readonly id: string;
  readonly sequence: number;
  /** Set for the tables of a rebuild. */
  readonly schema?: string;
}

/** Migrates, and says where to go on from. Tables built from another log are emptied. */
export async function resume(orm: MikroORM, logId: string): Promise<Checkpoint> {
  await migrate(orm);
  return orm.em.fork().transactional(async (em) => {
    // Two replicas that start on an empty database would both make the checkpoint.
    await em.execute("select pg_advisory_xact_lock(hashtext('suture checkpoint'))");
    const checkpoint = await em.findOne(CheckpointTable, { id: logId });
    if (checkpoint) return checkpoint;
    for (const table of TABLES) await em.nativeDelete(table, {});
    await em.insert(CheckpointTable, { id: logId, sequence: 0 });
    return { id: logId, sequence: 0 };
  });
}

/** What a batch of events comes to. */
export interface Projected {
  readonly rows: Rows;
  /** Resolves once `write` has given Postgres most of its work. */
  readonly sent: Promise<void>;
  /** Writes it and its checkpoint in one transaction. False if another replica has moved the checkpoint. */
  write(): Promise<boolean>;
}

export async function project(orm: MikroORM, blobs: Blobs, from: Checkpoint, batch: Batch): Promise<boolean> {
  return (await prepare(orm, blobs, from, batch)).write();
}

/** The batch `before` this one may still be being written. All before that must have been. */
export async function prepare(
  orm: MikroORM,
  blobs: Blobs,
  from: Checkpoint,
  batch: Batch,
  before?: Projected,
): Promise<Projected> {
  const rows = new Rows(orm.em.fork({ schema: from.schema }), before?.rows);
  const findings = new FindingWrites();
  const spans = new SpanWrites();
  const context = { rows, findings, spans, blobs: readingAhead(blobs, batch.events) };
  const byType = Map.groupBy(batch.events, ({ typeName }) => typeName);
  const idsByType = new Map(
    [...byType].map(([type, all]) => [
      type,
      new Set(all.flatMap(({ aggregateId, runId }) => [aggregateId, runId ?? aggregateId])),
    ]),
  );
  for (const stored of batch.events) {
    rows.expect(present(idsByType.get(stored.typeName)));
    for (const projection of present(BY_TYPE.get(stored.typeName))) {
      const projected = projection(stored, context);
      if (projected) await projected;
    }
  }
  const { promise: sent, resolve: markSent } = Promise.withResolvers<void>();
  const write = (): Promise<boolean> =>
    orm.em.fork().transactional(async (em) => {
      const { id, sequence, schema } = from;
      if (schema) await em.execute(`set local search_path to ${schema}`);
      if ((await em.nativeUpdate(CheckpointTable, { id, sequence }, { sequence: batch.sequence })) === 0) return false;
      setImmediate(markSent);
      await rows.writeTo(em);
      await findings.writeTo(em);
      await spans.writeTo(em);
      return true;
    });
  return { rows, sent, write };
}
