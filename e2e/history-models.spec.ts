import * as fc from 'fast-check';
import { branchIdOf, DAY_MS, deriveId, SEVERITIES } from '#domain';
import { create, eventSchemas } from '#events';
import { openDatabase, project, queries, resume } from '#read-models';
import { startDatabase } from './fixtures/database.js';

const SCHEMAS = new Map(eventSchemas.values().map((schema) => [schema.name, schema]));
const START_MS = Date.UTC(2026, 0, 1);
const day = (days) => START_MS + days * DAY_MS;
const blobs = { get: async () => Buffer.from('{"findings":[]}') };

let database, orm, checkpoint;
let repositories = 0;
beforeAll(async () => {
  database = await startDatabase();
  orm = openDatabase(database.url);
  checkpoint = await resume(orm, 'log');
}, 120_000);
afterAll(() => orm.close().then(database.stop));

const reader = (scope = 'all') => ({ em: orm.em, scope, nowMs: day(20.5) });

/** Projects one batch of `[event name, content, envelope]`. */
async function record(entries) {
  const events = entries.map(([name, content, envelope], index) => ({
    sequence: checkpoint.sequence + index + 1,
    json: '{}',
    typeName: SCHEMAS.get(name).typeName,
    aggregate: 'branch',
    aggregateId: 'one',
    atMs: START_MS,
    actor: 'service:backlog',
    ...envelope,
    event: create(SCHEMAS.get(name), content),
  }));
  const sequence = checkpoint.sequence + events.length;
  await project(orm, blobs, checkpoint, { events, sequence });
  checkpoint = { id: 'log', sequence };
}

function newBranch() {
  const repositoryId = deriveId('repository', ++repositories);
  const place = { repositoryId, branch: 'main' };
  const on = (days, name, content) => [
    name,
    { ...place, ...content },
    { aggregateId: branchIdOf(repositoryId, 'main'), atMs: day(days) },
  ];
  const entry = (name, more) => ({
    findingId: deriveId('finding', repositoryId, name),
    rule: name,
    kind: 'code',
    severity: 'high',
    status: 'open',
    openedAtMs: START_MS,
    ...more,
  });
  return {
    repositoryId,
    on,
    told: (days, name, more) =>
      on(days, 'FindingsChanged', { findings: [entry(name, more)], details: { blob: 'details' } }),
    asOf: async (atMs, filter, page) =>
      queries.findings(reader(), { repositoryId, asOf: new Date(atMs), ...filter }, page),
  };
}

describe('the backlog of the past', () => {
  it('follows a finding through each change, and its branch in and out of tracking', async () => {
    const { on, told, asOf } = newBranch();
    const dismissal = { reason: 'Later', by: 'ada', untilMs: day(5) };
    await record([on(0, 'BranchTracked', { tracked: true }), told(1, 'a', { severity: 'low' })]);
    await record([
      told(2, 'a', { severity: 'critical', fixable: true }),
      told(3, 'a', { status: 'dismissed', dismissal }),
      // Suture was down when the dismissal ended.
      told(6, 'a', { severity: 'critical' }),
      told(9, 'a', { status: 'closed', closedAs: 'fixed', closedAtMs: day(9) }),
    ]);
    await record([told(10, 'a', { openedAtMs: day(10) }), on(11, 'BranchTracked', { tracked: false })]);
    const then = async (days, filter = { status: 'any' }) => (await asOf(day(days), filter)).nodes;

    expect(await then(0.5)).toEqual([]);
    expect(await then(1)).toMatchObject([{ status: 'open', severity: 'low', fixable: false, tracked: true }]);
    expect(await then(2, { severities: ['critical'], fixable: true })).toMatchObject([
      { rule: 'a', dueAt: new Date(day(7)), overdue: false },
    ]);
    expect(await then(2, { severities: ['high'] })).toEqual([]);
    expect(await then(4, {})).toEqual([]);
    expect(await then(4)).toMatchObject([{ status: 'dismissed', dismissal, dueAt: null }]);
    expect(await then(5, {})).toMatchObject([{ status: 'open', dismissal: null }]);
    expect(await then(8, { overdue: true })).toMatchObject([{ overdue: true }]);
    expect(await then(9)).toMatchObject([{ status: 'closed', closedAs: 'fixed', closedAt: new Date(day(9)) }]);
    expect(await then(10, {})).toMatchObject([{ openedAt: new Date(day(10)), closedAt: null }]);
    expect(await then(11)).toEqual([]);
    expect(await then(11, { tracked: false })).toHaveLength(1);
  });

  it('lists and counts what a replay gives, however events are batched and clocks differ', async () => {
    const step = fc.record({
      days: fc.integer({ min: 0, max: 16 }).map((halves) => halves / 2),
      name: fc.constantFrom('a', 'b', 'c', 'branch'),
      severity: fc.constantFrom('critical', 'low'),
      status: fc.constantFrom('open', 'open', 'closed', 'dismissed'),
      endsBatch: fc.boolean(),
    });
    const check = async (steps) => {
      const { repositoryId, on, told, asOf } = newBranch();
      const batch = [on(0, 'BranchTracked', { tracked: true })];
      for (const { days, name, severity, status, endsBatch } of steps) {
        const dismissal = status === 'dismissed' ? { untilMs: day(days + 2) } : undefined;
        const tracking = on(days, 'BranchTracked', { tracked: status !== 'closed' });
        batch.push(name === 'branch' ? tracking : told(days, name, { severity, status, dismissal }));
        if (endsBatch) await record(batch.splice(0));
      }
      await record(batch);

      const range = { from: new Date(day(1)), to: new Date(day(9)), repositoryId };
      const history = await queries.backlogHistory(reader(), range);
      expect(history).toHaveLength(9);
      for (const [nth, { counts }] of history.entries()) {
        const atMs = day(nth + 2) - 1;
        const latest = new Map(steps.filter(({ days }) => day(days) <= atMs).map((it) => [it.name, it]));
        const isOpen = ({ status, days }) => status === 'open' || (status === 'dismissed' && day(days + 2) <= atMs);
        const open = [...latest.values()].filter(
          (it) => it.name !== 'branch' && latest.get('branch')?.status !== 'closed' && isOpen(it),
        );
        const listed = (await asOf(atMs)).nodes.map(({ rule, severity }) => `${rule} ${severity}`);
        expect(listed).toHaveLength(open.length);
        expect(new Set(listed)).toEqual(new Set(open.map(({ name, severity }) => `${name} ${severity}`)));
        for (const each of SEVERITIES) expect(counts[each]).toBe(open.filter((it) => it.severity === each).length);
      }
    };
    await fc.assert(fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 14 }), check), { seed: 7, numRuns: 12 });
  });

  it('pages by severity and age, within the scope, and counts today as it is now', async () => {
    const { repositoryId, on, told, asOf } = newBranch();
    await record([
      on(0, 'BranchTracked', { tracked: true }),
      told(1, 'young', { openedAtMs: day(1) }),
      told(1, 'old'),
      told(1, 'worst', { severity: 'critical' }),
      told(2, 'worst', { severity: 'low', status: 'dismissed', dismissal: { untilMs: day(20.75) } }),
    ]);
    const first = await asOf(day(1), {}, { first: 2 });
    const second = await asOf(day(1), {}, { first: 2, after: first.pageInfo.endCursor });
    expect([...first.nodes, ...second.nodes].map(({ rule }) => rule)).toEqual(['worst', 'old', 'young']);

    const today = async (scope) => queries.backlogHistory(reader(scope), { from: new Date(day(20)) });
    expect(await today([repositoryId])).toMatchObject([{ day: '2026-01-21', counts: { high: 2, low: 0 } }]);
    expect(await today([])).toMatchObject([{ counts: { high: 0 } }]);
    expect((await queries.findings(reader([]), { asOf: new Date(day(1)) })).nodes).toEqual([]);
  });

  it('refuses what it cannot answer, in place of answering for today', async () => {
    const asOf = new Date(day(1));
    await expect(queries.remediations(reader(), { asOf })).rejects.toThrow('Only findings and exportFindings');
    await expect(queries.findings(reader(), { asOf: new Date(day(30)) })).rejects.toThrow('in the past');
    await expect(queries.backlogHistory(reader(), { from: new Date(0) })).rejects.toThrow('1100 days');
    await expect(queries.backlogHistory(reader(), { from: asOf, to: new Date(0) })).rejects.toThrow('after to');
  });
});

describe('the audit trail', () => {
  const trail = async (filter, page) => (await queries.auditTrail(reader(), filter, page)).nodes;

  it("takes every kind of event that somebody causes, and none of Suture's own", async () => {
    const names = [...SCHEMAS.keys()].filter((name) => /^(Feed|Check|Comment[IW]|Lease|TicketNoted)/.test(name));
    const by = (actor) => names.map((name) => [name, {}, { actor }]);
    await record([...by('forge-user:a:b'), ...by('service:forges')]);
    expect(await trail({ actor: 'FORGE-USER:A:B' })).toHaveLength(names.length - 1);
    expect(await trail({ actor: 'forges' })).toEqual([]);
    expect(await trail({ actor: 'a:b', kinds: ['ticket-noted'] })).toMatchObject([{ summary: 'Ticket noted' }]);
    await expect(trail({ kinds: ['ticket'] })).rejects.toThrow('There is no kind ticket.');
  });

  it('says what changed, with values that were cleared or turned off, and no key to any content', async () => {
    const by = { actor: 'member:ada', aggregateId: 'two' };
    const defaults = { mode: 2, labels: { items: [] }, commitPrefix: '', dropped: ['signOff'] };
    await record([
      ['OrganisationConfigured', { requireTicket: false, defaults }, by],
      ['CommentTriggerSet', { id: 'rule', kind: 'contains', text: 'please\0' }, by],
      ['CommentTriggerDeleted', { id: 'rule' }, by],
      ['MemorySaved', { memoryId: 'note', repositoryId: 'shop', textId: 'KEY' }, by],
      ['MemoryDeleted', { memoryId: 'note', erasedTextId: 'KEY' }, by],
      ['TokenIssued', { hash: 'KEY', label: 'ci', holder: { id: 'ada' }, expiresAtMs: day(1) }, by],
      ['SutureAsked', { commentBlob: 'KEY', wish: 6 }, { ...by, aggregateId: 'three' }],
    ]);
    const entries = (await trail({ actor: 'ada' })).reverse();
    expect(entries.map(({ summary }) => summary)).toEqual([
      'Organisation configured: defaults.mode = "advisory", defaults.commitPrefix = "", defaults.labels = [], ' +
        'defaults.signOff inherited, requireTicket = false',
      'Comment trigger added or changed: please\uFFFD',
      'Comment trigger deleted: please\uFFFD',
      'Memory saved',
      'Memory deleted',
      'Token issued: ci',
      'Asked on a pull request for: revise',
    ]);
    expect(JSON.parse(entries[1].values)).toMatchObject({ enabled: false });
    expect(JSON.parse(entries[5].values)).toMatchObject({ expiresAt: '2026-01-02T00:00:00.000Z' });
    expect(JSON.stringify(entries)).not.toContain('KEY');
    expect(await trail({ repositoryId: 'shop' })).toHaveLength(2);
  });
});
