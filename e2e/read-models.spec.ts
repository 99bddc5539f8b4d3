import { create, BranchMovedSchema, BranchTrackedSchema } from '#events';
import { keepUp, needsUpkeep, openDatabase, project, resume } from '#read-models';
import { startDatabase } from './fixtures/database.js';

let database, orm;
beforeAll(async () => {
  database = await startDatabase();
  orm = openDatabase(database.url);
});
afterAll(() => orm.close().then(database.stop));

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
