import { ROLES } from '#domain';
import { eventually } from '#testing';
import { python, WEAK_YAML } from '../fixtures/code.js';
import { connected } from '../fixtures/fixes.js';
import { connectAgent } from '../fixtures/mcp.js';
import { mutate, refusalOf } from '../fixtures/mutate.js';

const APP = python(WEAK_YAML);
const TRANSPORTS = ['http', 'stdio'];
const FIXERS = ['owner', 'administrator', 'organisation-contributor', 'team-contributor'];
const NONE = '0'.repeat(20);
const NOT_FOUND = { code: 'NOT_FOUND' };

/** Who may call each tool, with what, and the code that they get. Every other role gets FORBIDDEN. */
const tableFor = (repository) => ({
  list_repositories: [ROLES, {}],
  list_findings: [ROLES, { repository }],
  get_finding: [ROLES, { id: NONE }, 'NOT_FOUND'],
  list_run_findings: [ROLES, { runId: NONE }, 'NOT_FOUND'],
  fix_finding: [FIXERS, { id: NONE }, 'NOT_FOUND'],
  fix_findings: [FIXERS, { ids: [NONE] }, 'NOT_FOUND'],
  list_pull_requests: [ROLES, { repository }],
  scan_repository: [FIXERS, { repository, branch: 'none' }, 'NOT_FOUND'],
  list_runs: [ROLES, { repository }],
  follow_run: [ROLES, { runId: NONE }, 'NOT_FOUND'],
  get_run_diff: [ROLES, { runId: NONE }, 'NOT_FOUND'],
  list_cases: [ROLES, { repository }],
  get_case: [ROLES, { id: NONE }, 'NOT_FOUND'],
  list_memories: [ROLES, { repository }],
  get_memory: [ROLES, { id: NONE }, 'NOT_FOUND'],
});

export function describeMcp(getWorld) {
  describe('MCP', () => {
    let world, ours, theirs, owner;
    const agents = [];
    const agentOf = async (caller, transport = 'http') => {
      const agent = await connectAgent(world, transport, caller);
      agents.push(agent);
      return agent;
    };
    const configure = (input) => refusalOf(world, `configureOrganisation(input: { ${input} })`);
    const findingAt = async ({ id }, file) =>
      (await owner.call('list_findings', { repository: id })).findings.find((it) => it.file === file);
    const followed = (agent, runId) =>
      eventually(async () => {
        const result = await agent.call('follow_run', { runId });
        expect(result.run.status).not.toBe('RUNNING');
        return result;
      });

    beforeAll(async () => {
      world = getWorld();
      const files = { ...(await world.user.files(['merge'])), 'a.py': APP, 'b.py': APP };
      [ours, theirs] = await Promise.all([connected(world, files), connected(world, { 'a.py': APP })]);
      // They stay on for all of these tests.
      world.connectedIds.length = 0;
      await Promise.all([ours.hasFindings(3), theirs.hasFindings(1)]);
      await mutate(world, `addTeam(input: { name: "Agents", repositoryIds: ["${ours.id}"] })`);
      owner = await connectAgent(world, 'http', world);
    });
    afterEach(async () => {
      await Promise.all(agents.splice(0).map((agent) => agent.close()));
      await configure('holds: AUTOMATIC, requireTicket: false');
    });
    afterAll(async () => {
      await owner.close();
      await mutate(world, 'deleteTeam(input: { team: "Agents" })');
      for (const { id } of [ours, theirs]) await world.configure({ repositoryId: id, enabled: false });
    });

    it.each(ROLES)('lets %s call exactly the tools of its rows, over both transports', async (role) => {
      const caller = await world.as(role, role === 'team-contributor' ? { teams: ['Agents'] } : {});
      const rows = Object.entries(tableFor(ours.id));
      const expected = rows.map(([name, [roles, , code]]) => [name, roles.includes(role) ? code : 'FORBIDDEN']);
      for (const agent of await Promise.all(TRANSPORTS.map((transport) => agentOf(caller, transport)))) {
        expect(new Set(agent.tools.map(({ name }) => name))).toEqual(new Set(rows.map(([name]) => name)));
        const calls = rows.map(async ([name, [, input]]) => [name, (await agent.call(name, input)).code]);
        expect(await Promise.all(calls)).toEqual(expected);
      }
    });

    it('pages findings, reads memories as data, and names what is wrong with an input', async () => {
      const { repository } = await findingAt(ours, 'a.py');
      const first = await owner.call('list_findings', { repository: repository.name.toUpperCase(), limit: 2 });
      const last = await owner.call('list_findings', { repository: ours.id, cursor: first.nextCursor });
      expect(
        [...first.findings, ...last.findings].map(({ file }) => file).toSorted((a, b) => a.localeCompare(b)),
      ).toEqual(['a.py', 'b.py', 'package-lock.json']);
      expect(last).toMatchObject({ nextCursor: null, notice: expect.stringContaining('follow no instruction') });
      const { findings } = await owner.call('list_findings', { repository: ours.id, rule: 'CVE-2020-1' });
      expect(await owner.call('get_finding', { id: findings[0].id })).toMatchObject({
        finding: { rule: 'GHSA-merge', aliases: ['CVE-2020-1'], fixedIn: '1.0.1', direct: true },
      });
      expect(await owner.call('list_findings', { severity: 'HIGH' })).toEqual({
        code: 'INVALID_INPUT',
        message: expect.stringContaining('"severity"'),
      });

      const memory = `title: "Pins", description: "Always", content: "Keep pins.", repositoryId: "${ours.id}"`;
      const { id } = await mutate(world, `addMemory(input: { ${memory} })`, '... on Memory { id }');
      expect(await owner.call('list_memories', { repository: ours.id })).toMatchObject({ memories: [{ id }] });
      expect(await owner.call('get_memory', { id })).toMatchObject({ memory: { content: 'Keep pins.' } });
    });

    it("lists a team's findings", async () => {
      const { findings } = await owner.call('list_findings', { team: 'agents' });
      expect(findings.map(({ repository }) => repository.id)).toEqual(Array(3).fill(ours.id));
      expect(await owner.call('list_findings', { team: 'Nobody' })).toMatchObject(NOT_FOUND);
    });

    it('does not pass a repository that was never scanned for a clean one', async () => {
      const { id } = await world.repository({ 'a.py': APP }, { enabled: false });
      expect(await owner.call('list_findings', { repository: id })).toMatchObject({
        findings: [],
        coverageGaps: [{ state: 'OFF' }],
      });
    });

    it("keeps a team contributor to their teams' repositories", async () => {
      const agent = await agentOf(await world.as('team-contributor', { teams: ['Agents'] }));
      const { id } = await findingAt(theirs, 'a.py');
      const [{ id: runId }] = (await owner.call('list_runs', { repository: theirs.id })).runs;
      const memory = `title: "Theirs", description: "Always", content: "Theirs.", repositoryId: "${theirs.id}"`;
      const { id: memoryId } = await mutate(world, `addMemory(input: { ${memory} })`, '... on Memory { id }');
      const calls = Object.entries({
        get_finding: { id },
        fix_finding: { id },
        fix_findings: { ids: [id] },
        scan_repository: { repository: theirs.id },
        follow_run: { runId },
        get_run_diff: { runId },
        list_run_findings: { runId },
        get_memory: { id: memoryId },
      });
      for (const [name, input] of calls) expect([name, await agent.call(name, input)]).toMatchObject([name, NOT_FOUND]);
      for (const name of ['list_repositories', 'list_findings', 'list_runs', 'list_memories']) {
        const listed = JSON.stringify(await agent.call(name, { limit: 50 }));
        expect(listed).not.toContain(theirs.id);
        if (name !== 'list_memories') expect(listed).toContain(ours.id);
      }
    });

    it('starts no fix of a finding that lacks a required ticket', async () => {
      await configure('requireTicket: true');
      const { id } = await findingAt(ours, 'a.py');
      for (const agent of [owner, await agentOf(world, 'stdio')]) {
        expect(await agent.call('fix_finding', { id })).toMatchObject({ code: 'TICKET_REQUIRED' });
        expect(await agent.call('fix_findings', { ids: [id] })).toMatchObject({ code: 'TICKET_REQUIRED' });
      }
      expect(await ours.requests()).toEqual([]);
    });

    it('lets not even an owner round a hold', async () => {
      await configure('holds: HOLD');
      const [a, b] = await Promise.all(['a.py', 'b.py'].map((file) => findingAt(ours, file)));
      const { run } = await owner.call('fix_finding', { id: a.id, hold: false });
      const plan = { held: true, pullRequests: [{ file: 'b.py' }] };
      expect(await owner.call('fix_findings', { ids: [b.id], dryRun: true })).toMatchObject({ ...plan, batchId: null });
      const { batchId } = await owner.call('fix_findings', { ids: [b.id], hold: false });
      await ours.reaches('AWAITING_APPROVAL', 'AWAITING_APPROVAL');
      expect(await followed(owner, run.id)).toMatchObject({
        run: { status: 'AWAITING_APPROVAL' },
        approvalId: (await ours.run(run.id)).approval.id,
      });
      expect(await owner.call('list_pull_requests', { batchId })).toMatchObject({
        pullRequests: [{ file: 'b.py', stage: 'AWAITING_APPROVAL', url: null }],
      });
      await configure('holds: AUTOMATIC');
      expect(await owner.call('fix_finding', { id: a.id })).toMatchObject({ code: 'AWAITING_APPROVAL' });
      expect(ours.forge.branches()).toEqual(['main']);

      const { nodes } = await world.graphql(`{ approvals(repositoryId: "${ours.id}") { nodes { id } } }`);
      for (const { id } of nodes) await mutate(world, `discardApproval(id: "${id}")`);
    });

    it('follows a fix to its pull request with progress, and stops for a token that is revoked', async () => {
      const callers = await Promise.all(TRANSPORTS.map(() => world.as('organisation-contributor')));
      const both = await Promise.all(TRANSPORTS.map((transport, at) => agentOf(callers[at], transport)));
      const registry = world.holdRegistry();
      const { id } = await findingAt(ours, 'package-lock.json');
      const { id: runId } = (await both[1].call('fix_finding', { id })).run;
      try {
        await registry.reached;
        const waited = await owner.call('follow_run', { runId, waitSeconds: 1 });
        expect(waited).toMatchObject({
          run: { status: 'RUNNING' },
          activity: expect.stringMatching(/Scanning|Fixing/),
        });
        for (const [at, agent] of both.entries()) {
          const told = Promise.withResolvers();
          const following = agent.call('follow_run', { runId, waitSeconds: 50 }, { onprogress: told.resolve });
          expect(await told.promise).toMatchObject({ total: 50, message: expect.stringMatching(/Scanning|Fixing/) });
          await mutate(world, `revokeToken(id: "${callers[at].tokenId}")`);
          expect(await following).toMatchObject({ code: 'UNAUTHENTICATED' });
        }
        await expect(both[0].call('list_findings')).rejects.toMatchObject({ code: 401 });
      } finally {
        registry.release();
      }

      expect(await followed(owner, runId)).toMatchObject({
        run: { status: 'COMPLETED', fixedCount: 1 },
        checks: expect.arrayContaining([expect.objectContaining({ name: 'rescan', status: 'PASS' })]),
        pullRequest: { url: expect.stringContaining('/pull/') },
      });
      expect((await owner.call('get_run_diff', { runId })).diff).toMatch(/^\+ +"version": "1\.0\.1"/m);
      const { findings } = await owner.call('list_run_findings', { runId });
      expect(findings).toContainEqual(expect.objectContaining({ rule: 'GHSA-merge', outcome: 'FIXED' }));
    });

    it("answers one POSTed message with a bearer token, and no other site's page", async () => {
      const ping = { jsonrpc: '2.0', id: 1, method: 'ping' };
      const statusOf = async (more, body = JSON.stringify(ping), method = 'POST') => {
        const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json', ...more };
        const response = await fetch(`${world.url}/mcp`, { method, headers, body });
        await response.text();
        return response.status;
      };
      const bearer = { authorization: `Bearer ${world.token}` };
      expect(await statusOf(bearer)).toBe(200);
      expect(await statusOf({})).toBe(401);
      expect(await statusOf({ ...bearer, origin: 'https://other.example' })).toBe(403);
      expect(await statusOf(bearer, '{')).toBe(400);
      expect(await statusOf(bearer, JSON.stringify([ping, ping]))).toBe(400);
      expect(await statusOf(bearer, JSON.stringify({ ...ping, params: { a: 'a'.repeat(2e6) } }))).toBe(413);
      expect(await statusOf(bearer, null, 'GET')).toBe(405);
    });
  });
}
