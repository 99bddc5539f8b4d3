import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MINUTE_MS } from '#domain';
import { queries } from '#read-models';
import { eventually, osvRecord, startReceiver, writeOsvExport } from '#testing';
import { caseNamed, caseOfFinding, openCase, QUICK, statusesOf } from '../fixtures/cases.js';
import { python, WEAK_YAML } from '../fixtures/code.js';
import { withDatabase } from '../fixtures/database.js';
import { conflicting, connected, tested } from '../fixtures/fixes.js';
import { mutate, refusalOf } from '../fixtures/mutate.js';
import { actionsIn } from '../fixtures/runner.js';

export function describeCases(getWorld) {
  describe('a case', () => {
    let world;
    const policy = (input) => refusalOf(world, `configureCasePolicy(input: { ${input} })`);
    const organisation = (input) => refusalOf(world, `configureOrganisation(input: { ${input} })`);
    beforeAll(() => void (world = getWorld()));

    it('opens from Alertmanager in the repository of its service, where a repeat joins it', async () => {
      const { id, forge } = await world.repository({ 'a.txt': 'a' });
      const labels = { alertname: 'Down', service: forge.fullName.split('/')[1], env: 'Staging', severity: 'critical' };
      const send = (startsAt, { token } = world) =>
        fetch(`${world.url}/alertmanager`, {
          method: 'POST',
          headers: { 'content-type': 'application/json', authorization: `Bearer ${token}` },
          body: JSON.stringify({ version: '4', alerts: [{ status: 'firing', labels, startsAt }] }),
        });
      const times = ['2027-01-04T09:00:00Z', '2027-01-04T09:00:00Z', '2027-01-04T10:00:00Z'];
      const caseIds = [];
      for (const time of times) caseIds.push(...(await (await send(time)).json()).caseIds);
      expect(caseIds).toEqual([caseIds[0], caseIds[0], caseIds[0]]);
      const incident = caseNamed(world, caseIds[0]);
      await incident.until({ source: 'INCIDENT', repositoryId: id, severity: 'CRITICAL', repeatCount: 1 });
      const refused = [
        send('soon'),
        send(times[0], { token: 'none' }),
        send(times[0], await world.as('read-only-administrator')),
      ];
      expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([400, 401, 403]);

      await incident.ask('scope');
      await incident.until({ band: 'NEEDS_ATTENTION', setback: { code: 'NOT_CONFIGURED' } });
      expect(await world.cliJson('cases', 'list', '--environment', 'staging', '--repo', id)).toMatchObject([
        { id: incident.id },
      ]);
      const check = (more) =>
        refusalOf(world, `recordCaseCheck(input: { id: "${incident.id}" name: REPRODUCTION status: PASS ${more} })`);
      expect([await check(''), await check('evidence: "https://logs.example/1"')]).toEqual([
        'EVIDENCE_REQUIRED',
        undefined,
      ]);
      await incident.ask('close', 'reason: "A false alarm"');
      expect(await incident.ask('scope')).toBe('CASE_ENDED');
      expect((await (await send('2027-01-04T11:00:00Z')).json()).caseIds).not.toContain(incident.id);
    });

    it('meets policy, tickets and holds when it is built by hand', async () => {
      const own = await caseOfFinding(world);
      const narrow = (input) =>
        refusalOf(world, `narrowRepository(input: { repositoryId: "${own.repository.id}" ${input} })`);
      expect(await narrow('floor: LOW')).toBe('WOULD_LOOSEN');
      await narrow('floor: CRITICAL');
      await own.until({ band: 'HELD_BY_POLICY', hold: { reason: 'BELOW_FLOOR' } });
      expect(await own.ask('build')).toBe('BELOW_FLOOR');
      await narrow('floor: null watchOnly: true');
      expect(await own.ask('build')).toBe('WATCH_ONLY');
      await narrow('watchOnly: false capPercent: 0');
      const incident = await openCase(world, `title: "Slow" repositoryId: "${own.repository.id}"`);
      expect([await incident.ask('build'), (await incident.read()).hold]).toEqual([
        'CAP_REACHED',
        { reason: 'CAP_REACHED' },
      ]);

      await own.ask('scope');
      await own.until({ phase: 'SCOPED', brief: { method: 'UPGRADE', files: ['package-lock.json', 'package.json'] } });
      await policy('levels: [{ fixClass: DEPENDENCY_UPGRADE, level: NEVER }]');
      expect(await own.ask('build')).toBe('CLASS_MANUAL');
      await policy('levels: [{ fixClass: DEPENDENCY_UPGRADE, level: BUILD }]');
      await organisation('requireTicket: true');
      expect(await own.ask('build')).toBe('TICKET_REQUIRED');
      await organisation('requireTicket: false');
      const [, , , attention] = await world.graphql(
        `{ caseBands(filter: { repositoryId: "${own.repository.id}" }) { band refusalCount failureCount } }`,
      );
      expect(attention).toEqual({ band: 'NEEDS_ATTENTION', refusalCount: 1, failureCount: 0 });

      await own.ask('build', 'hold: true');
      await own.until({ band: 'WAITING_FOR_YOU', build: { awaitsApproval: true } });
      expect(own.forge.branches()).toEqual(['main']);
      await own.ask('close', 'reason: "Not now"');
      await narrow('capPercent: null');
    });

    it('has its running build cancelled when it is closed', async () => {
      const recipe = { install: 'true', test: 'sleep 100' };
      const repository = await connected(world, await tested(world, ['merge']), { recipe });
      const own = await openCase(world, `findingId: "${await repository.findingIn('merge')}"`);
      await own.ask('build');
      await repository.reaches('RUNNING');
      await own.ask('close', 'reason: "Not now"');
      await repository.reaches('ENDED');
      const [{ runId }] = await repository.requests();
      expect(await repository.ended(runId)).toMatchObject({ status: 'CANCELLED', reason: 'Its case was closed.' });
      expect(repository.forge.branches()).toEqual(['main']);
    });

    it('is built once more after CI fails, reaches the queue with its miss, and stays as it is once watch only', async () => {
      const own = await caseOfFinding(world);
      await own.ask('build');
      const { pullRequest } = await own.until({ phase: 'PROPOSED' });
      await own.forge.pushTo('main', { 'later.txt': 'a' });
      await own.forge.setCi(pullRequest.head, 'failure');
      const retried = await own.until({
        phase: 'PROPOSED',
        attempts: [{}, {}],
        build: { retriedFor: 'CI failed: ci.' },
      });
      await own.forge.setCi(retried.pullRequest.head, 'failure');
      await eventually(async () => expect(statusesOf(await own.read())).toMatch(/guard PASS, ci FAIL$/));
      await own.until({ band: 'UNVERIFIED', attempts: [{}, {}], decision: { stage: 'WAITING' } });
      await own.approve();
      await own.until({ merge: null, setback: { kind: 'FAILURE', code: 'CHECKS_FAILED' } });

      const [{ runId }] = await own.repository.requests();
      const files = { 'package-lock.json': own.forge.git.read('main', 'package-lock.json') };
      await mutate(world, `narrowRepository(input: { repositoryId: "${own.repository.id}" watchOnly: true })`);
      await own.forge.pushTo('main', conflicting(files, 'MIT'));
      await eventually(async () =>
        expect(await own.repository.requests()).toMatchObject([
          { runId, reason: expect.stringContaining('watch only') },
        ]),
      );
    });

    it("is built unattended only while its repository's cap on open pull requests has room, or for KEV", async () => {
      const cveID = 'CVE-2031-0200';
      const catalog = join(world.env.SUTURE_ADVISORIES, 'known_exploited_vulnerabilities.json');
      writeFileSync(catalog, JSON.stringify({ vulnerabilities: [{ cveID }] }));
      await mutate(world, 'refreshFeeds(input: { names: ["KEV"] })');
      const advisorySource = writeOsvExport(world.user.folder().dir, [
        osvRecord({ id: 'GHSA-merge', name: 'merge', fixed: '1.0.1' }),
        osvRecord({ id: 'GHSA-used', aliases: [cveID], name: 'parser', fixed: '1.0.1' }),
      ]);
      const files = { ...(await tested(world, ['merge', 'parser'])), 'a.py': python(WEAK_YAML) };
      const repository = await connected(world, files, { maxOpenPullRequests: 1, advisorySource, recipe: QUICK });
      const scoped = async (name) => {
        const opened = await openCase(world, `findingId: "${await repository.findingIn(name)}"`, repository.forge);
        await opened.ask('scope');
        await opened.until({ brief: { method: 'UPGRADE' } });
        return opened;
      };
      // The older is the first in line, so the desk has passed it over by the time that it builds the other.
      const [waiting, exploited] = [await scoped('merge'), await scoped('parser')];
      await repository.fix(null);
      // However many cases wait in full repositories, the desk is handed none of them to pass over.
      const first = await withDatabase(world.database.url, (orm) =>
        queries.caseReadyFor(orm, 'build', { levels: {} }, 5, { caseIds: [], fullRepositoryIds: [] }),
      );
      expect(first).toEqual({ id: exploited.id, needsRoom: false });

      await policy('autoBuild: true');
      await exploited.until({ phase: 'PROPOSED' });
      await repository.forge.pullRequest(1).close();
      await repository.reaches('DECLINED', 'OPEN');
      expect(await waiting.read()).toMatchObject({ build: null });
      await repository.forge.pullRequest(2).close();
      await waiting.verified();
      await policy('autoBuild: false');
    });

    it('takes its actions, their approvals and its windows along to another repository', async () => {
      const actions = actionsIn(world);
      const off = () => world.repository({ 'a.txt': 'a' }, { enabled: false });
      const [from, to, { id: runnerId }] = await Promise.all([off(), off(), actions.addRunner('moving')]);
      await actions.define({ runnerId, name: 'look', command: 'true' });
      const own = await openCase(world, `title: "Misplaced" repositoryId: "${from.id}"`);
      await actions.propose({ caseId: own.id, runnerId, name: 'look' });
      const proposal = await actions.proposedOn(own.id);
      const window = await mutate(
        world,
        `openWindow(input: { caseId: "${own.id}" digest: "v1" })`,
        '... on RecoveryWindow { id }',
      );
      expect(await refusalOf(world, `editCase(input: { id: "${own.id}" repositoryId: "${to.id}" })`)).toBeUndefined();

      const listed = ({ id }) =>
        Promise.all(
          ['actions', 'approvals', 'windows'].map((list) => world.list(`${list}(repositoryId: "${id}")`, 'id')),
        );
      const { id } = proposal;
      expect([await listed(from), await listed(to)]).toEqual([
        [[], [], []],
        [[{ id }], [{ id }], [{ id: window.id }]],
      ]);

      await using health = await startReceiver();
      const probes = [];
      const members = [];
      for (const [name, { id: repositoryId }] of Object.entries({ Before: from, After: to })) {
        const only = `name: "${name}" repositoryIds: ["${repositoryId}"]`;
        probes.push(
          await mutate(world, `saveProbe(input: { ${only} kind: HTTP url: "${health.url}" })`, '... on Probe { id }'),
        );
        await mutate(world, `addTeam(input: { ${only} })`);
        members.push(await world.as('team-contributor', { teams: [name] }));
      }
      await world.pass(MINUTE_MS);
      const seenBy = async (member) => [
        await member.list(`windowEntries(windowId: "${window.id}")`, 'name'),
        await member.list(`probeReadings(windowId: "${window.id}")`, 'probeName'),
      ];
      await eventually(async () =>
        expect(await seenBy(members[1])).toEqual([[{ name: 'Deployment' }], [{ probeName: 'After' }]]),
      );
      expect(await seenBy(members[0])).toEqual([[], []]);
      for (const probe of probes) await mutate(world, `deleteProbe(id: "${probe.id}")`);
      for (const team of ['Before', 'After']) await mutate(world, `deleteTeam(input: { team: "${team}" })`);

      expect(await refusalOf(world, `discardApproval(id: "${id}")`)).toBeUndefined();
      await actions.once(proposal, { status: 'REJECTED' });
      await Promise.all([own.ask('close', 'reason: "Done"'), mutate(world, `revokeRunner(id: "${runnerId}")`)]);
    });

    it('opens, is built and merges alone only as the switches allow, until a rollback drops its class', async () => {
      const repository = await connected(world, await tested(world, ['merge', 'parser']), { recipe: QUICK });
      const cases = () => world.list(`cases(filter: { repositoryId: "${repository.id}" })`, 'id title');
      const standing = async () =>
        (await world.graphql('{ casePolicy { classes { fixClass level merged rolledBack } } }')).classes[0];
      await repository.hasFindings(2);
      expect(await cases()).toEqual([]);
      await policy(
        'autoOpen: true autoScope: true autoBuild: true levels: [{ fixClass: DEPENDENCY_UPGRADE, level: AUTO }]',
      );
      const own = caseNamed(world, await eventually(async () => (await cases())[0].id), repository.forge);
      expect(await own.verified()).toMatchObject({ merge: null });
      await policy('autoOpen: false autoScope: false autoBuild: false');
      expect(await cases()).toEqual([{ id: own.id, title: expect.stringContaining('merge') }]);

      const before = await standing();
      expect(await refusalOf(await world.as('administrator'), 'switchAutoRemediation(on: true)')).toBe('FORBIDDEN');
      await mutate(world, 'switchAutoRemediation(on: true)');
      const { windows } = await own.until({ merge: { by: 'owner' }, decision: { automatic: true }, windows: [{}] });
      expect(JSON.parse((await world.cli('cases', 'receipt', own.id)).stdout).signatures).toHaveLength(1);

      const head = repository.forge.git.head();
      const rollback = ['--digest', 'sha256:earlier', '--reason', 'Checkout times out'];
      expect(await world.cliJson('windows', 'rollback', windows[0].id, ...rollback)).toMatchObject({
        state: 'rolled-back',
      });
      await own.until({ band: 'NEEDS_ATTENTION', setback: { code: 'ROLLED_BACK' }, windows: [{ recovered: false }] });
      await eventually(async () =>
        expect(await standing()).toMatchObject({
          level: 'BUILD',
          merged: before.merged + 1,
          rolledBack: before.rolledBack + 1,
        }),
      );
      expect(repository.forge.git.head()).toBe(head);
      await mutate(world, 'switchAutoRemediation(on: false)');
    });
  });

  it("gives a verdict on anyone's pull request, and follows its CI", async () => {
    const world = getWorld();
    const files = await tested(world, ['merge', 'parser']);
    const clone = world.user.folder();
    clone.write(files);
    await world.user.npm(clone, 'update', 'merge', '--package-lock-only');
    const fixed = { 'package-lock.json': readFileSync(join(clone.dir, 'package-lock.json'), 'utf8') };
    const pullRequest = await world.pullRequest({ base: files, only: fixed });
    const head = pullRequest.head();
    await pullRequest.repository.setCi(head, 'pending');
    const { comment, goal } = await pullRequest.run('@suture verify');
    expect([goal, pullRequest.head(), pullRequest.checks()]).toEqual(['VERIFY', head, []]);
    expect(comment).toMatch(
      /clears 1 of 2 findings.*`tests` \*\*pass.*`ci` \*\*pending.*Cleared.*GHSA-merge.*Remaining.*GHSA-parser/s,
    );
    await pullRequest.repository.setCi(head, 'success');
    await world.pass(15_000);
    await eventually(() =>
      expect(pullRequest.replies()).toEqual([expect.stringContaining('Every check that applies passes.')]),
    );
    await world.configure({ repositoryId: pullRequest.repositoryId, enabled: false });
  });
}
