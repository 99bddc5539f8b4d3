import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { eventually, osvRecord, startJira, startReceiver } from '#testing';
import { python, WEAK_YAML } from '../fixtures/code.js';
import { connected, tested } from '../fixtures/fixes.js';
import { mutate } from '../fixtures/mutate.js';
import { STEPS, workflowsIn } from '../fixtures/workflows.js';

const HOUR_MS = 3_600_000;

export function describeWorkflows(getWorld) {
  describe('a workflow', () => {
    let world, workflows, jira, receiver, channel;
    const organisation = (input) => mutate(world, `configureOrganisation(input: { ${input} })`);
    const heard = (event, { id }) =>
      eventually(() => {
        const webhook = new Webhook(channel.secret);
        const items = receiver.requests.flatMap(({ body, headers }) => webhook.verify(body, headers).data.items);
        const told = items.filter((item) => item.event === event && item.repository.id === id);
        expect(told).toHaveLength(1);
        return told[0];
      });

    beforeAll(async () => {
      world = getWorld();
      workflows = workflowsIn(world);
      [jira, receiver] = await Promise.all([startJira('jira-cloud'), startReceiver()]);
      await world.graphql('mutation ($input: ConnectTrackerInput!) { connectTracker(input: $input) { __typename } }', {
        input: { ...jira.account, name: 'jira', kind: 'JIRA_CLOUD' },
      });
      const input = `name: "security", kind: WEBHOOK, url: "${receiver.url}", events: [FIX_WAITING]`;
      channel = await mutate(
        world,
        `addNotificationChannel(input: { ${input} })`,
        '... on NotificationChannel { id secret }',
      );
      await organisation('requireTicket: true');
    });
    afterEach(() => Promise.all([workflows.clear(), organisation('holds: AUTOMATIC')]));
    afterAll(async () => {
      await organisation('requireTicket: false');
      await mutate(world, 'disconnectTracker(id: "jira")');
      await mutate(world, `deleteNotificationChannel(id: "${channel.id}")`);
      await Promise.all([jira.close(), receiver[Symbol.asyncDispose]()]);
    });

    it('takes a new advisory to a ticket, a held fix and a notification, and one approval to a pull request', async () => {
      const repository = await connected(world, await tested(world, ['merge', 'parser']));
      await repository.hasFindings(2);
      const workflow = await workflows.add({
        name: 'New advisories',
        enabled: true,
        events: ['FINDING_APPEARS'],
        filter: { repositoryIds: [repository.id], severities: ['CRITICAL', 'LOW'] },
        ticket: {},
        fix: { hold: true },
        notify: { channelIds: [channel.id] },
      });

      const fields = 'id: "ACME-2030-7", title: "A flaw", severity: CRITICAL, ecosystem: "npm", package: "merge"';
      const advisory = await mutate(
        world,
        `enterAdvisory(input: { fields: { ${fields}, introduced: "0", fixed: "1.0.2" } })`,
        '... on EnteredAdvisory { id }',
      );
      try {
        const firing = await workflows.fired(workflow);
        const [{ key, title }, ...others] = jira.tickets;
        expect([title, others]).toEqual([expect.stringContaining('merge'), []]);
        expect(firing).toMatchObject({
          cause: 'FINDINGS',
          outcome: 'COMPLETED',
          findingIds: { length: 1 },
          steps: [{ ticketKeys: [key] }, { step: 'FIX', count: 1 }, { step: 'NOTIFY', count: 1 }],
        });
        await repository.reaches('AWAITING_APPROVAL');
        await world.pass(30_000);
        expect(await heard('workflow-finding', repository)).toMatchObject({
          text: `[New advisories] Critical: ACME-2030-7 in merge 1.0.0 (package-lock.json). Its ticket is ${key}. A fix was asked for.`,
          firingId: firing.id,
          ticket: key,
        });
        const { runId } = await heard('fix-waiting', repository);
        expect(repository.forge.branches()).toEqual(['main']);

        const { approval } = await repository.run(runId);
        await mutate(world, `grantApproval(id: "${approval.id}", digest: "${approval.digest}")`);
        await repository.reaches('OPEN');
        expect(repository.forge.pullRequest(1).title).toBe(`[Suture] ${key}: Upgrade merge from 1.0.0 to 1.0.2`);
        // The low finding passes the filter, and was there before the workflow.
        expect(await repository.locked(1, 'parser')).toBe('1.0.0');
        expect([(await workflows.firings(workflow)).length, jira.tickets.length]).toEqual([1, 1]);
        const filter = `actor: "workflow:New advisories", repositoryId: "${repository.id}"`;
        expect((await world.graphql(`{ auditTrail(filter: { ${filter} }) { nodes { kind } } }`)).nodes).toEqual(
          expect.arrayContaining([{ kind: 'ticket-requested' }, { kind: 'batch-started' }]),
        );
      } finally {
        await mutate(world, `withdrawAdvisory(id: "${advisory.id}")`);
      }
    }, 120_000);

    it('is previewed, fires on its schedule, and says that it skipped a fix with no ticket', async () => {
      const repository = await connected(world, { 'app.py': python(WEAK_YAML) });
      const findingId = await repository.findingIn(null);
      const hour = (new Date(world.nowMs()).getUTCHours() + 9 + 2) % 24;
      const when = ['--schedule', `0 ${hour} * * *`, '--time-zone', 'Asia/Tokyo'];
      const what = ['--repo', repository.id, '--kind', 'code', '--fix', '--notify', 'security'];
      const workflow = await world.cliJson('workflows', 'add', 'Nightly', ...when, ...what);
      expect(workflow).toMatchObject({ enabled: false, fix: { hold: null }, filter: { kinds: ['code'] } });
      expect(await workflows.add({ name: 'NIGHTLY', events: ['FINDING_APPEARS'], fix: {} })).toMatchObject({
        code: 'NAME_TAKEN',
      });

      expect((await world.cli('workflows', 'preview', 'nightly')).stdout).toMatch(
        /1 open finding in 1 repository.*fix: 0 pull requests\n {2}Skipped 1, TICKET_REQUIRED.*notify: 1 channel/s,
      );
      const draft = `name: "Draft", events: [FINDING_APPEARS], filter: { repositoryIds: ["${repository.id}"] }`;
      expect(
        await world.graphql(
          `{ previewWorkflow(draft: { ${draft}, ticket: {}, fix: {} }) { findings { id } ${STEPS} } }`,
        ),
      ).toMatchObject({ findings: [{ id: findingId }], steps: [{ count: 1 }, { count: 1, omissions: [] }] });

      await workflows.edit({ id: workflow.id, enabled: true });
      await world.pass(2 * HOUR_MS);
      const firing = await workflows.fired(workflow);
      expect(firing).toMatchObject({ cause: 'SCHEDULE', outcome: 'PARTIAL', findingIds: [findingId], batchId: null });
      expect((await world.cli('workflows', 'firing', firing.id)).stdout).toContain(
        `Skipped 1, TICKET_REQUIRED: A ticket is required, and finding ${findingId} has none.`,
      );
      await world.pass(30_000);
      expect((await heard('workflow-finding', repository)).text).toContain('The fix was skipped: A ticket is required');
      expect(await repository.requests()).toEqual([]);

      expect(await world.cliJson('workflows', 'edit', 'nightly', '--no-fix', '--ticket', '--kev')).toMatchObject({
        schedule: workflow.schedule,
        filter: { ...workflow.filter, kev: true },
        ticket: { tracker: null },
        fix: null,
      });
    }, 120_000);

    it('fires for a finding in KEV when that becomes fixable, and for no other', async () => {
      const cveID = 'CVE-2031-0200';
      const catalog = join(world.env.SUTURE_ADVISORIES, 'known_exploited_vulnerabilities.json');
      writeFileSync(catalog, JSON.stringify({ vulnerabilities: [{ cveID }] }));
      await mutate(world, 'refreshFeeds(input: { names: ["KEV"] })');
      const repository = await connected(world, await world.user.files(['parser']));
      await repository.hasFindings(1);
      const workflow = await workflows.add({
        name: 'Exploited',
        enabled: true,
        events: ['FINDING_BECOMES_FIXABLE'],
        filter: { repositoryIds: [repository.id], kev: true },
        notify: { channelIds: [channel.id] },
      });
      const aliasesOf = { 'ACME-QUIET': [], 'ACME-USED': [cveID] };
      const enter = async (id, range, outcome) => {
        await world.graphql(
          'mutation ($osv: String) { enterAdvisory(input: { osv: $osv, replace: true }) { __typename } }',
          { osv: JSON.stringify(osvRecord({ id, aliases: aliasesOf[id], name: 'parser', ...range })) },
        );
        return eventually(async () => {
          const filter = `repositoryId: "${repository.id}", rule: "${id}"`;
          const { nodes } = await world.graphql(`{ findings(filter: { ${filter} }) { nodes { id outcome } } }`);
          expect(nodes).toMatchObject([{ outcome }]);
          return nodes[0].id;
        });
      };

      try {
        for (const id of Object.keys(aliasesOf)) await enter(id, {}, 'NO_AUTOMATIC_FIX');
        await enter('ACME-QUIET', { fixed: '1.0.1' }, 'FIXABLE');
        expect(await workflows.firings(workflow)).toEqual([]);
        const findingId = await enter('ACME-USED', { fixed: '1.0.1' }, 'FIXABLE');
        expect(await workflows.fired(workflow)).toMatchObject({ outcome: 'COMPLETED', findingIds: [findingId] });
      } finally {
        for (const id of Object.keys(aliasesOf)) await mutate(world, `withdrawAdvisory(id: "${id}")`);
      }
    }, 120_000);

    it('keeps to five pull requests, is held by default unless it says otherwise, and does not ask again for a discarded fix', async () => {
      const sources = (...names) => Object.fromEntries(names.map((name) => [`${name}.py`, python(WEAK_YAML)]));
      const repository = await connected(world, sources(...'abcdef'), { enabled: false });
      const { id: repositoryId, forge } = repository;
      const counts = (expected) =>
        eventually(async () => {
          const byStage = Map.groupBy(await repository.requests(), ({ stage }) => stage);
          expect(Object.fromEntries([...byStage].map(([stage, { length }]) => [stage, length]))).toEqual(expected);
        });
      await organisation('holds: HOLD');
      const steps = { filter: { repositoryIds: [repositoryId] }, ticket: {}, fix: {} };
      const { id } = await workflows.add({ name: 'Held', enabled: true, events: ['FINDING_APPEARS'], ...steps });
      await world.configure({ repositoryId, enabled: true });
      await counts({ AWAITING_APPROVAL: 5, WAITING: 1 });

      const { runId } = (await repository.requests()).find(({ stage }) => stage === 'AWAITING_APPROVAL');
      await mutate(world, `discardApproval(id: "${(await repository.awaited(runId)).id}")`);
      await counts({ AWAITING_APPROVAL: 5, ENDED: 1 });
      expect((await world.graphql(`{ previewWorkflow(id: "${id}") { ${STEPS} } }`)).steps[1]).toMatchObject({
        count: 0,
        omissions: expect.arrayContaining([expect.objectContaining({ code: 'DISCARDED', count: 1 })]),
      });

      await world.configure({ repositoryId, maxOpenPullRequests: 7 });
      await workflows.edit({ id, fix: { hold: false } });
      await forge.pushTo('main', sources('opened'));
      await counts({ AWAITING_APPROVAL: 5, ENDED: 1, OPEN: 1 });
      await organisation('holds: BINDING');
      await forge.pushTo('main', sources('bound'));
      await counts({ AWAITING_APPROVAL: 6, ENDED: 1, OPEN: 1 });
      expect(forge.listPullRequests()).toMatchObject([
        { title: expect.stringContaining('opened.py'), body: expect.not.stringContaining('Requested by') },
      ]);
    }, 120_000);
  });
}
