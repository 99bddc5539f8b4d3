import { buildClientSchema, getIntrospectionQuery, getNamedType, isObjectType, isRequiredArgument } from 'graphql';
import { eventually, startReceiver } from '#testing';
import { openCase } from '../fixtures/cases.js';
import { withDatabase } from '../fixtures/database.js';
import { connected } from '../fixtures/fixes.js';
import { mutate } from '../fixtures/mutate.js';
import { replicaOf } from '../fixtures/replica.js';
import { workflowsIn } from '../fixtures/workflows.js';

const ROWS = 4;
const NAMES = Array.from({ length: ROWS }, (_, index) => `Listed ${index}`);
/** These are asked for as a team contributor, who sees only what the set-up below fills. */
const IN_REPOSITORIES =
  'approvals batches coverage findings fixRequests fixes inventory memories remediations repositories runs'.split(' ');
/** Each row of these takes a merge or a running runner, so their growth is not measured. */
const UNFILLED = ['actions', 'guardRuns', 'lessons'];

/** Rows that would take long to bring about, or could not be undone. One is made for each of some repositories. */
const WRITTEN_ROWS = {
  finding: `select copy.* from finding, jsonb_populate_record(finding, jsonb_build_object(
      'id', 'listed-' || id, 'rank', rank || '-',
      'blocked_by', jsonb_build_array(jsonb_build_object('ecosystem', 'npm', 'name', id, 'waitsFor', 'fix'))
    )) copy where finding.repository_id in (?)`,
  parked_message: `(id, service, subject, error, parked_at)
    select 'listed-' || id, 'runs', id, 'A fault', now() from repository where id in (?)`,
  recurrence: `(id, sequence, case_id, repository_id, watch_id, commit, summary, status, firing, found_at)
    select 'listed-' || id, sequence, id, repository_id, id, 'a', 'It is back', 'waiting', true, now()
    from case_file where repository_id in (?)`,
  probe_reading: `(id, sequence, window_id, probe_id, probe_name, status, summary, counts, at)
    select 'listed-' || case_file.id || watched.id, case_file.sequence, watched.id, case_file.id, 'Health', 'pass', 'Up', true, now()
    from case_file, recovery_window watched where case_file.repository_id in (?)`,
  entered_advisory: `(id, title, severity, aliases, packages, record_blob, entered_by, entered_at)
    select 'listed-' || id, 'A flaw', 'high', '[]', '[]', coverage_blob, 'owner', now()
    from branch where run_id in (select id from run where repository_id in (?))`,
};

/** Every field that takes no argument, down to where a type comes again. */
function everythingOf(type, above = []) {
  const fields = Object.values(type.getFields()).flatMap(({ name, args, type: wrapped }) => {
    const inner = getNamedType(wrapped);
    if (args.some(isRequiredArgument) || [type, ...above].includes(inner)) return [];
    return isObjectType(inner) ? `${name} { ${everythingOf(inner, [type, ...above])} }` : name;
  });
  return fields.join(' ');
}

export function describeLists(getWorld) {
  describe('lists', () => {
    let world, replica, receiver, member, repositories, pages, windowId;
    const callerFor = (name) => (IN_REPOSITORIES.includes(name) ? member : world);
    const requiredOf = (name) =>
      ({
        inventory: 'package: "merge"',
        probeReadings: `windowId: "${windowId}"`,
        windowEntries: `windowId: "${windowId}"`,
      })[name];
    const callOf = (name, args) => `${name}(${args} ${requiredOf(name) ?? ''})`;
    const undo = [];
    const execute = (sql, values) => withDatabase(world.database.url, ({ em }) => em.execute(sql, values));

    async function seedCase(name, repositoryId) {
      const { id } = await openCase(world, `title: "${name}" repositoryId: "${repositoryId}"`);
      const window = await mutate(
        world,
        `openWindow(input: { caseId: "${id}" digest: "v1" })`,
        '... on RecoveryWindow { id }',
      );
      windowId ??= window.id;
      await mutate(world, `recordWindowCheck(input: { windowId: "${windowId}" name: "${name}" status: DID_NOT_RUN })`);
      const probe = await mutate(
        world,
        `saveProbe(input: { name: "${name}" kind: HTTP url: "${receiver.url}" service: "none" })`,
        '... on Probe { id }',
      );
      const runner = await mutate(world, `addRunner(name: "listed-${repositoryId}")`, '... on Runner { id }');
      await mutate(world, `defineAction(input: { runnerId: "${runner.id}" name: "look" command: "true" })`);
      undo.push(
        `closeCase(id: "${id}" reason: "Listed")`,
        `deleteProbe(id: "${probe.id}")`,
        `revokeRunner(id: "${runner.id}")`,
      );
    }

    beforeAll(async () => {
      world = getWorld();
      const files = await world.user.files(['merge']);
      receiver = await startReceiver();
      const workflows = workflowsIn(world);
      const seeding = NAMES.map(async (name) => {
        const repository = await connected(world, files, { enabled: false });
        const repositoryIds = [repository.id];
        // It is told of nothing that happens here, as a new message would cost a read while reads are counted.
        const quiet = `events: [RUN_FAILED], repositoryIds: ["${repository.id}"]`;
        const address = `name: "${name}", kind: WEBHOOK, url: "${receiver.url}", ${quiet}`;
        const channel = await mutate(
          world,
          `addNotificationChannel(input: { ${address} })`,
          '... on NotificationChannel { id }',
        );
        await mutate(world, `testNotificationChannel(id: "${channel.id}")`);
        const steps = { events: ['FINDING_APPEARS'], ticket: { tracker: 'forge' } };
        const workflow = await workflows.add({ name, enabled: true, filter: { repositoryIds }, ...steps });
        await world.configure({ repositoryId: repository.id, enabled: true });
        const filter = `{ ids: ["${await repository.findingIn('merge')}"] }`;
        const { id } = await world.graphql(`{ previewBatch(input: { filter: ${filter}, hold: true }) { id } }`);
        const batch = await mutate(world, `startBatch(previewId: "${id}")`, '... on Batch { id }');
        const text = `title: "${name}", description: "A rule", content: "Keep it", repositoryId: "${repository.id}"`;
        await mutate(world, `addMemory(input: { ${text} })`);
        await mutate(world, `addTeam(input: { name: "${name}", repositoryIds: ["${repository.id}"] })`);
        await mutate(world, `mapGroup(input: { group: "${name}", role: TEAM_CONTRIBUTOR, teams: ["${name}"] })`);
        await world.as('team-contributor', { teams: [name] });
        undo.push(
          `deleteWorkflow(id: "${workflow.id}")`,
          `deleteNotificationChannel(id: "${channel.id}")`,
          `cancelBatch(id: "${batch.id}")`,
          `unmapGroup(input: { group: "${name}" })`,
          `deleteTeam(input: { team: "${name}" })`,
        );
        await seedCase(name, repository.id);
        await repository.reaches('AWAITING_APPROVAL');
        await workflows.fired(workflow);
        return repository;
      });
      [replica, ...repositories] = await Promise.all([replicaOf(world), ...seeding]);
      // They must stay on until the last test here.
      world.connectedIds.length = 0;
      member = await world.as('team-contributor', { teams: NAMES });
      const { __schema } = (await (await world.post({ query: getIntrospectionQuery() })).json()).data;
      const queries = Object.values(buildClientSchema({ __schema }).getQueryType().getFields());
      pages = queries.filter(({ type }) => getNamedType(type).name.endsWith('Page'));
      await eventually(async () => expect(await member.list('approvals', 'id')).toHaveLength(ROWS));
    }, 120_000);

    afterAll(async () => {
      for (const call of undo) await mutate(world, call);
      for (const { id } of repositories) await world.configure({ repositoryId: id, enabled: false });
      for (const table of Object.keys(WRITTEN_ROWS)) await execute(`delete from ${table} where id like 'listed-%'`);
      await receiver[Symbol.asyncDispose]();
    });

    it('give each row once and in order, a page at a time', async () => {
      for (const name of ['runs', 'fixes', 'memories', 'repositories']) {
        const walked = [];
        for (let page; page?.hasNextPage ?? true;) {
          const call = callOf(name, `first: 3, after: ${JSON.stringify(page?.endCursor ?? null)}`);
          const { nodes, pageInfo } = await member.graphql(
            `{ ${call} { nodes { id } pageInfo { hasNextPage endCursor } } }`,
          );
          walked.push(...nodes);
          page = pageInfo;
        }
        expect(walked.length).toBeGreaterThan(3);
        expect([name, walked]).toEqual([name, await member.list(name, 'id')]);
      }
    });

    it('answer a cursor that is not theirs with a page or a refusal, never a fault', async () => {
      const cursors = [
        '?',
        ...['["x"]', '["-271821-04-20T00:00:00.000Z","\\ud800",""]'].map((key) =>
          Buffer.from(key).toString('base64url'),
        ),
      ];
      for (const { name } of pages) {
        const calls = cursors.map((cursor) =>
          world.post({ query: `{ ${callOf(name, `after: "${cursor}"`)} { __typename } }` }),
        );
        const codes = await Promise.all(
          calls.map(async (call) => (await (await call).json()).errors?.[0].extensions.code),
        );
        expect([name, ...new Set(codes.filter(Boolean))]).toEqual([name, 'INVALID_INPUT']);
      }
    });

    it('are filtered', async () => {
      const [{ id, forge }] = repositories;
      const counts = {
        'runs(statuses: [AWAITING_APPROVAL, FAILED])': ROWS,
        [`runs(goal: FIX, repositoryId: "${id}", branch: "main")`]: 1,
        'runs(goal: SCAN, statuses: AWAITING_APPROVAL)': 0,
        'runs(branch: "other")': 0,
        'runs(pullRequest: 1)': 0,
        'fixes(statuses: [PUBLISHED])': 0,
        'memories(scope: REPOSITORY)': ROWS,
        [`repositories(search: "${forge.fullName.slice(1).toUpperCase()}", named: "${id}", enabled: true, forge: GITHUB)`]: 1,
        'repositories(search: "%")': 0,
        'repositories(enabled: false)': 0,
        'repositories(forge: LOCAL)': 0,
      };
      for (const [call, count] of Object.entries(counts)) {
        expect([call, (await member.list(call, 'id')).length]).toEqual([call, count]);
      }
      const listed = await member.cliJson(
        'runs',
        'list',
        '--status',
        'awaiting-approval',
        '--goal',
        'fix',
        '--limit',
        '2',
      );
      expect(listed).toMatchObject([{ status: 'awaiting-approval' }, { status: 'awaiting-approval' }]);
    });

    // A blob is one row's alone, so it takes a read of its own. The first pass leaves those in the gateway's cache.
    it('take no more SQL statements or NATS messages for many rows than for one, with every nested field', async () => {
      // This stack has no model, and only an agent's run uses memories.
      const useMemories = `update run set usage = jsonb_set(usage, '{memoryIds}', jsonb_build_array(memory.id))
        from memory where memory.repository_id = run.repository_id and run.repository_id in (?)`;
      const ids = [repositories.map(({ id }) => id)];
      await execute(useMemories, ids);
      for (const [table, rows] of Object.entries(WRITTEN_ROWS)) await execute(`insert into ${table} ${rows}`, ids);
      const remembered = await member.list('runs(goal: FIX)', 'repository { id } memories { repositoryId }');
      expect(remembered.map(({ memories }) => memories)).toEqual(
        remembered.map((run) => [{ repositoryId: run.repository.id }]),
      );

      const [short, counts] = [[], {}];
      for (const { name, type } of pages) {
        const fields = everythingOf(getNamedType(getNamedType(type).getFields().nodes.type));
        const filter = name === 'runs' ? ', goal: FIX' : '';
        const list = (first) => replica.for(callerFor(name)).list(callOf(name, `first: ${first}${filter}`), fields);
        if ((await list(ROWS)).length < ROWS) short.push(name);
        counts[name] = [await replica.count(() => list(1)), await replica.count(() => list(ROWS))];
      }
      // A list that lacks rows would pass whatever it did.
      expect(short.filter((name) => !UNFILLED.includes(name))).toEqual([]);
      expect(counts.runs[0].sql).toBeGreaterThan(5);
      // One row may lack something that another has, and so save the one statement that reads it for all.
      const growing = Object.entries(counts).filter(
        ([, [one, all]]) => all.sql > one.sql + 1 || all.nats > one.nats + 1,
      );
      expect(growing).toEqual([]);
    });
  });
}
