import { create, BranchMovedSchema, BranchTrackedSchema } from '#events';
import {
  beginRebuild,
  finishRebuild,
  keepUp,
  needsUpkeep,
  openDatabase,
  prepare,
  project,
  resume,
  resumeRebuild,
} from '#read-models';
import { startDatabase } from './fixtures/database.js';

let database, orm;
beforeAll(async () => {
  database = await startDatabase();
  orm = openDatabase(database.url);
});
afterAll(() => orm.close().then(database.stop));

it('has the server watch each connection, so that a lost replica keeps no lock', async () => {
  const set = await orm.em.execute("select name from pg_settings where name like 'tcp%' and source = 'session'");
  expect(set.map(({ name }) => name)).toEqual(expect.arrayContaining(['tcp_keepalives_idle', 'tcp_user_timeout']));
});

it('reads the rows of a batch in a few queries, however many events it has', async () => {
  let checkpoint = await resume(orm, 'log');
  const projectAll = async (...events) => {
    let { sequence } = checkpoint;
    const stored = events.flatMap((event) =>
      Array.from({ length: 200 }, (_, n) => ({
        sequence: ++sequence,
        aggregate: 'branch',
        aggregateId: `b${n}`,
        atMs: 0,
        actor: 'test',
        event,
        typeName: event.$typeName,
        json: '{}',
      })),
    );
    await project(orm, {}, checkpoint, { events: stored, sequence });
    checkpoint = { id: 'log', sequence };
  };
  await projectAll(create(BranchMovedSchema, { commit: 'a' }));
  await orm.em.execute('update branch set scanned_commit = id');

  const selects: string[] = [];
  orm.config.getLogger().logQuery = ({ query }) => query.startsWith('select') && selects.push(query);
  await projectAll(create(BranchMovedSchema, { commit: 'b' }), create(BranchTrackedSchema, { tracked: true }));
  expect(selects.map((sql) => /from "(\w+)"/.exec(sql)[1]).sort()).toEqual(['audit_subject', 'branch', 'inventory']);
  expect(await orm.em.execute("select from branch where head_commit = 'b' and scanned_commit = id")).toHaveLength(200);
});

it('builds on the rows of a batch that has yet to be written', async () => {
  const { id } = await resume(orm, 'overlapping log');
  const next = (sequence, event, before) => {
    const stored = { sequence, aggregate: 'branch', aggregateId: 'b', atMs: 0, actor: 'test', event, json: '{}' };
    const batch = { events: [{ ...stored, typeName: event.$typeName }], sequence };
    return prepare(orm, {}, { id, sequence: sequence - 1 }, batch, before);
  };
  const first = await next(1, create(BranchMovedSchema, { commit: 'a' }));
  const second = await next(2, create(BranchTrackedSchema, { tracked: true }), first);
  expect([await second.write(), await first.write(), await second.write()]).toEqual([false, true, true]);
  expect(await orm.em.execute('select head_commit from branch')).toEqual([{ head_commit: 'a' }]);
});

it('puts rebuilt tables in the place of the others only once they are level', async () => {
  const { signal } = new AbortController();
  const heads = async () => (await orm.em.execute('select head_commit from branch')).map((row) => row.head_commit);
  const move = (from, sequence, commit) => {
    const event = create(BranchMovedSchema, { commit });
    const stored = { sequence, aggregate: 'branch', aggregateId: 'b', atMs: 0, actor: 'test', event, json: '{}' };
    return project(orm, {}, from, { events: [{ ...stored, typeName: event.$typeName }], sequence });
  };
  await move(await resume(orm, 'other log'), 2, 'old');
  expect(await resumeRebuild(orm, 'other log')).toBeUndefined();

  await beginRebuild(orm, 'other log');
  await move(await resumeRebuild(orm, 'other log'), 1, 'early');
  await beginRebuild(orm, 'other log');
  expect([await finishRebuild(orm, signal), await heads()]).toEqual([false, ['old']]);

  const checkpoint = await resumeRebuild(orm, 'other log');
  expect(checkpoint.sequence).toBe(1);
  await move(checkpoint, 2, 'with \0 and \ud800');
  expect([await finishRebuild(orm, signal), await heads()]).toEqual([true, ['with \ufffd and \ufffd']]);
  expect(await resumeRebuild(orm, 'other log')).toBeUndefined();
  expect(await orm.schema.getUpdateSchemaSQL({ wrap: false })).toBe('');
});

it('keeps the embedded Postgres from growing as rows are rewritten', async () => {
  const [{ embedded }] = await orm.em.execute(
    'select not exists (select from pg_stat_activity where pid <> pg_backend_pid()) as embedded',
  );
  expect(await needsUpkeep(orm)).toBe(embedded);
  await orm.em.execute(
    'create table score as select n as id, 0 as value from generate_series(1, 20000) n; create index on score (value)',
  );
  const sizes: number[] = [];
  for (let change = 0; change < 8; change++) {
    await orm.em.execute('update score set value = value + 1');
    await keepUp(orm, 2 ** 20);
    sizes.push(Number((await orm.em.execute("select pg_total_relation_size('score') as size"))[0].size));
  }
  expect(sizes[7]).toBeLessThan(sizes[2] * 1.2);
});
