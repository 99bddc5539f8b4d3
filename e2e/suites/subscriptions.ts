import { eventually } from '#testing';
import { python, WEAK_YAML } from '../fixtures/code.js';
import { connected } from '../fixtures/fixes.js';
import { mutate } from '../fixtures/mutate.js';
import { replicaOf } from '../fixtures/replica.js';
import { CHANGES, closeSockets, connect } from '../fixtures/socket.js';

const FINDINGS = 'subscription { findingsChanged { happened findings { id status repository { id } } } }';
const APPROVALS = 'subscription { approvalChanged { id repositoryId status run { id } } }';

export function describeSubscriptions(getWorld) {
  describe('subscriptions', () => {
    let world, replica;
    beforeAll(async () => void (replica = await replicaOf((world = getWorld()))));

    async function memberOfTeam(name, repositoryIds) {
      await mutate(world, `addTeam(input: { name: "${name}", repositoryIds: ${JSON.stringify(repositoryIds)} })`);
      return world.as('team-contributor', { teams: [name] });
    }

    async function listen(caller) {
      const socket = connect(replica.url, caller);
      const [findings, approvals] = [socket.subscribe(FINDINGS), socket.subscribe(APPROVALS)];
      return { socket, findings, approvals, changes: await socket.changes() };
    }

    it('follow a finding to its held fix at another replica, each within the scope and role of its caller', async () => {
      const [ours, theirs] = await Promise.all([1, 2].map(() => connected(world, { 'a.py': 'pass\n' })));
      const [member, owner] = await Promise.all([memberOfTeam('Live', [ours.id]).then(listen), listen(world)]);

      // Theirs goes first throughout, so by the time that ours is heard of, theirs would have been.
      const held = [];
      for (const repository of [theirs, ours]) {
        await repository.forge.pushTo('main', { 'a.py': python(WEAK_YAML) });
        const id = await repository.findingIn(null);
        const findings = [{ id, status: 'OPEN', repository: { id: repository.id } }];
        await owner.findings.hears({ happened: 'OPENED', findings });
        const run = await mutate(world, `fixNow(input: { id: "${id}", hold: true })`, '... on Run { id }');
        held.push({ id, runId: run.id });
      }
      const [foreign, { id, runId }] = held;
      const followed = `subscription ($id: ID!) { runChanged(id: $id) { status approval { id } } }`;
      const run = member.socket.subscribe(followed, { id: runId });
      expect(await member.socket.refusalOf(followed, { id: foreign.runId })).toBe('NOT_FOUND');
      await owner.approvals.hears({ status: 'WAITING', run: { id: foreign.runId } });
      await member.approvals.hears({ status: 'WAITING', run: { id: runId } });
      await run.hears({ status: 'AWAITING_APPROVAL' });

      await world.as('viewer');
      for (const each of held)
        await mutate(world, `discardApproval(id: "${(await ours.run(each.runId)).approval.id}")`);
      await member.approvals.hears({ status: 'DISCARDED' });
      await eventually(() => expect(run.heard.at(-1).status).toBe('CANCELLED'));
      await ours.forge.pushTo('main', { 'a.py': 'pass\n' });
      await member.findings.hears({
        happened: 'CLOSED',
        findings: [expect.objectContaining({ id, status: 'CLOSED' })],
      });

      await member.changes.hears({ kind: 'RUN', id: runId, repositoryId: ours.id });
      await member.changes.hears({ kind: 'APPROVAL', id: run.heard.at(-1).approval.id, repositoryId: ours.id });
      for (const kind of ['FINDING', 'COVERAGE', 'FIX_REQUEST'])
        await member.changes.hears({ kind, repositoryId: ours.id });
      await owner.changes.hears({ kind: 'RUN', id: foreign.runId, repositoryId: theirs.id });
      for (const kind of ['PEOPLE', 'AUDIT_ENTRY']) await owner.changes.hears({ kind });
      const told = JSON.stringify([member.changes, member.findings, member.approvals].map(({ heard }) => heard));
      for (const hidden of [theirs.id, foreign.id, foreign.runId, 'PEOPLE', 'TOKEN', 'AUDIT_ENTRY'])
        expect(told).not.toContain(hidden);

      await mutate(world, `editTeam(input: { team: "Live", removedRepositoryIds: ["${ours.id}"] })`);
      expect(await member.socket.closed).toBe('4403 ACCESS_CHANGED');
      await mutate(world, 'deleteTeam(input: { team: "Live" })');
    });

    it.each([
      ['its token is revoked', ({ tokenId }) => `revokeToken(id: "${tokenId}")`, '4401 UNAUTHENTICATED'],
      ['its member is removed', ({ id }) => `removeMember(input: { member: "${id}" })`, '4401 UNAUTHENTICATED'],
      [
        'its member is demoted',
        ({ id }) => `editMember(input: { member: "${id}", role: VIEWER })`,
        '4403 ACCESS_CHANGED',
      ],
    ])('close a connection when %s, and do not even tell it of that', async (_case, mutation, closed) => {
      const bystander = await connect(replica.url, world).changes();
      const member = await world.as('administrator');
      await bystander.hears({ kind: 'TOKEN' });
      bystander.heard.length = 0;
      const socket = connect(replica.url, member);
      const changes = await socket.changes();
      await mutate(world, mutation(member));
      const late = socket.subscribe('{ me { id } }');
      expect([await socket.closed, late.heard]).toEqual([closed, []]);
      const ofAccess = ({ heard }) => heard.filter(({ kind }) => ['PEOPLE', 'TOKEN'].includes(kind));
      await eventually(() => expect(ofAccess(bystander)).not.toEqual([]));
      expect(ofAccess(changes)).toEqual([]);
    });

    it('close an idle connection when its token expires, and admit none without a token', async () => {
      const brief = await mutate(
        world,
        'createToken(input: { role: VIEWER, lifetimeSeconds: 60 })',
        '... on ApiToken { token }',
      );
      const socket = connect(world.url, { headers: { authorization: `Bearer ${brief.token}` } });
      (await socket.changes()).stop();
      await world.pass(60_000);
      const closed = [socket, connect(world.url, brief), connect(world.url, {})].map((each) => each.closed);
      expect(new Set(await Promise.all(closed))).toEqual(new Set(['4401 UNAUTHENTICATED']));
    });

    it('are limited for each connection, and connections for each member', async () => {
      const member = await world.as('viewer');
      const sockets = Array.from({ length: 50 }, () => connect(replica.url, member));
      await Promise.all(sockets.map((socket) => socket.changes()));
      expect(await connect(replica.url, member).closed).toBe('1013 TOO_MANY');

      const [socket] = sockets;
      const [first] = await Promise.all(Array.from({ length: 49 }, () => socket.changes()));
      expect(await socket.refusalOf(CHANGES)).toBe('TOO_MANY');
      first.stop();
      await socket.changes();
    });

    it('cost nothing once the last has gone', async () => {
      const change = () => world.as('viewer');
      const changes = await connect(replica.url, world).changes();
      const busy = await replica.count(() => change().then(() => changes.hears({ kind: 'TOKEN' })));
      expect(Math.min(busy.sql, busy.nats)).toBeGreaterThan(0);
      await closeSockets();
      const window = () => change().then(change).then(change);
      await eventually(async () => expect(await replica.count(window)).toEqual({ sql: 0, nats: 0 }));
    });
  });
}
