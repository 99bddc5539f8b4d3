import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, osvRecord, writeOsvExport } from '#testing';
import { python, WEAK_YAML } from '../fixtures/code.js';
import { backlogOf, conflicting, connected, tested } from '../fixtures/fixes.js';

export function describeOwnPullRequests(getWorld) {
  describe("Suture's own pull requests", () => {
    let world;
    beforeAll(() => void (world = getWorld()));

    it('open once for a remediation, built and tested, and not again after a person closed one', async () => {
      const settings = { labels: ['security'], reviewers: ['reviewer'] };
      const repository = await connected(world, await tested(world, ['merge', 'parser']), settings);
      const { forge } = repository;
      await repository.findingIn('merge');
      const answers = await Promise.all([repository.fix('merge'), repository.fix('merge')]);
      const run = answers.find(({ id }) => id);
      expect(answers.map(({ status, code }) => status ?? code).sort((a, b) => (a < b ? -1 : 1))).toEqual([
        expect.stringMatching(/RUN_IN_PROGRESS|ALREADY_OPEN/),
        'completed',
      ]);
      expect(forge.listPullRequests()).toMatchObject([
        {
          title: '[Suture] Upgrade merge from 1.0.0 to 1.0.1',
          branch: expect.stringMatching(/^suture\//),
          draft: false,
          labels: ['security'],
          requestedReviewers: ['reviewer'],
        },
      ]);
      expect([await repository.locked(1, 'merge'), await repository.locked(1, 'parser')]).toEqual(['1.0.1', '1.0.0']);
      const [{ checks }] = (await world.cliJson('runs', 'show', run.id)).fixes;
      const passed = checks.filter(({ status }) => status === 'pass').map(({ name }) => name);
      expect(passed).toEqual(expect.arrayContaining(['rescan', 'build', 'tests']));
      expect(await repository.fix('merge')).toMatchObject({ code: 'ALREADY_OPEN' });

      await forge.pullRequest(1).close();
      await repository.reaches('DECLINED');
      const refusals = [await repository.fix('merge'), await world.cliJson('runs', 'rerun', run.id)];
      expect(refusals).toMatchObject([{ code: 'CLOSED_BY_PERSON' }, { code: 'CLOSED_BY_PERSON' }]);
      await forge.pullRequest(1).reopen();
      await repository.reaches('OPEN');
      await forge.pullRequest(1).merge();
      await repository.reaches('MERGED');
      await repository.hasFindings(1);
      expect(await world.cliJson('pull-requests', 'list', '--repo', repository.id, '--all')).toMatchObject([
        { stage: 'merged', number: 1 },
      ]);
      const statistics = await world.cliJson('statistics', 'show', '--repo', repository.id);
      expect(statistics).toMatchObject({ fixedCount: 1, openedCount: 1, fixRate: 1, mergedCount: 1, mergeRate: 1 });
      expect(statistics.medianSecondsToFix).toBeGreaterThan(0);
    });

    it('keep their branch when another replica has opened them a moment earlier', async () => {
      const repository = await connected(world, await tested(world, ['merge']));
      world.github.hold('pulls/create', 'after').fail(422, { message: 'A pull request already exists.' });
      expect(await repository.fix('merge')).toMatchObject({ status: 'completed' });
      expect(repository.forge.listPullRequests()).toMatchObject([{ state: 'open' }]);
      await repository.reaches('OPEN');
    });

    it('open as a draft that says why when the fix breaks the tests, and close when the findings are gone', async () => {
      const test = `node -e "process.exit(+(require('merge/package.json').version !== '1.0.0'))"`;
      const repository = await connected(world, await tested(world, ['merge'], { test }));
      const { forge } = repository;
      await repository.fix('merge');
      expect(forge.listPullRequests()).toMatchObject([
        { draft: true, body: expect.stringContaining('breaks the test run') },
      ]);

      await forge.pushTo('main', await tested(world, []));
      await repository.reaches('WITHDRAWN');
      expect([forge.listPullRequests()[0].state, forge.branches()]).toEqual(['closed', ['main']]);
      expect(forge.pullRequest(1).comments(world.github.botLogin)).toMatchObject([
        { body: expect.stringContaining('no longer open') },
      ]);
    });

    it('are made anew when they conflict, unheld and with their layout, but not once a person has pushed', async () => {
      const files = await tested(world, ['merge']);
      const repository = await connected(world, files);
      const { forge } = repository;
      const run = await repository.fix('merge');
      const [before] = forge.listPullRequests();

      await world.cli('settings', 'set', '--holds', 'binding', '--no-footer');
      const moved = await forge.pushTo('main', conflicting(files, 'MIT'));
      await eventually(async () => expect((await repository.requests())[0].runId).not.toBe(run.id));
      const update = await repository.ended((await repository.requests())[0].runId);
      await world.cli('settings', 'set', '--holds', 'automatic', '--footer');
      const pullRequest = forge.pullRequest(1);
      expect([
        update.status,
        pullRequest.commits().length,
        forge.git.git('rev-parse', `${pullRequest.head()}^`),
      ]).toEqual(['COMPLETED', 1, moved]);
      const footerOf = ({ body }) => /\/fixes\/\w+/.exec(body)[0];
      expect(forge.listPullRequests().map(footerOf)).toEqual([footerOf(before)]);

      const edited = (pullRequest.body += '\n\n- [x] Tried on staging');
      expect(await world.cliJson('runs', 'rerun', update.id)).toMatchObject({ status: 'completed' });
      expect([pullRequest.body, pullRequest.comments(world.github.botLogin)]).toMatchObject([
        edited,
        [{ body: expect.stringContaining('has been edited') }],
      ]);

      const pushed = await pullRequest.pushAsPerson({ 'notes.txt': 'mine' });
      await forge.pushTo('main', conflicting(files, 'ISC'));
      await eventually(async () => expect((await repository.requests())[0].reason).toContain('a person has pushed'));
      expect(await world.cliJson('runs', 'rerun', update.id)).toMatchObject({ code: 'PUSHED_BY_PERSON' });
      expect(pullRequest.head()).toBe(pushed);
    });

    it('are branches where there is no forge, and can be asked for again once deleted', async () => {
      const project = await world.user.project('merge');
      project.commit({ 'app.py': python(WEAK_YAML, WEAK_YAML) });
      const { id } = await world.connect({ address: project.dir });
      world.connectedIds.push(id);
      const repository = backlogOf(world, { id });
      const branches = () => project.git('branch', '--list', '--format=%(refname:short)', 'suture/*');
      const run = await repository.fix(null);
      expect(project.git('diff', '--name-only', 'main', branches())).toBe('app.py');
      expect(await repository.fix(null)).toMatchObject({
        code: 'ALREADY_OPEN',
        message: expect.stringContaining(branches()),
      });
      project.git('branch', '-D', branches());
      expect(await world.cliJson('runs', 'rerun', run.id)).toMatchObject({ status: 'completed', fixedCount: 2 });
    });
  });

  describe('a bulk fix', () => {
    let world;
    beforeAll(() => void (world = getWorld()));
    const preview = ({ id }, ...options) => world.cliJson('batches', 'preview', '--repo', id, ...options);

    it('is previewed, makes one pull request for each lockfile within the cap, and makes none twice', async () => {
      const files = {
        ...(await tested(world, ['merge', 'parser', 'abandoned'])),
        ...(await tested(world, ['parser'], { prefix: 'web/' })),
      };
      const repository = await connected(world, files, { maxOpenPullRequests: 1 });
      const { forge } = repository;
      await repository.hasFindings(4);
      const plan = await preview(repository);
      expect(plan).toMatchObject({
        pullRequests: [
          { file: 'package-lock.json', findingCount: 2, waits: false },
          { file: 'web/package-lock.json', findingCount: 1, waits: true },
        ],
        skipped: [{ code: 'NOT_FIXABLE' }],
      });
      expect((await preview(repository, '--separately')).pullRequests).toHaveLength(3);
      expect(await repository.requests()).toEqual([]);

      expect(await world.cliJson('batches', 'start', plan.id)).toMatchObject({ status: 'waiting' });
      expect(forge.listPullRequests()).toMatchObject([
        { title: '[Suture] Fix 2 vulnerabilities in package-lock.json' },
      ]);
      expect(await world.cliJson('batches', 'start', plan.id)).toMatchObject({ code: 'NOTHING_TO_FIX' });
      expect(await repository.fix('merge')).toMatchObject({ code: 'ALREADY_OPEN' });

      await forge.pullRequest(1).merge();
      await repository.reaches('MERGED', 'OPEN');
      expect([forge.listPullRequests().length, (await preview(repository)).pullRequests]).toEqual([2, []]);
    });

    it("goes past a full cap for a finding in CISA's KEV catalog, and for no other", async () => {
      const cveID = 'CVE-2031-0100';
      const exploited = osvRecord({
        id: 'GHSA-used',
        aliases: [cveID],
        name: 'parser',
        fixed: '1.0.1',
        severity: 'low',
      });
      const catalog = join(world.env.SUTURE_ADVISORIES, 'known_exploited_vulnerabilities.json');
      writeFileSync(catalog, JSON.stringify({ vulnerabilities: [{ cveID }] }));
      await world.graphql('mutation { refreshFeeds(input: { names: ["KEV"] }) { __typename } }');
      const files = { ...(await world.user.files(['parser'])), 'a.py': python(WEAK_YAML), 'b.py': python(WEAK_YAML) };
      const advisorySource = writeOsvExport(world.user.folder().dir, [exploited]);
      const repository = await connected(world, files, { maxOpenPullRequests: 1, advisorySource });
      await repository.fix(null);

      const plan = await preview(repository);
      expect(plan.pullRequests).toMatchObject([{ file: 'package-lock.json', waits: false }, { waits: true }]);
      expect(await world.cliJson('batches', 'start', plan.id)).toMatchObject({ counts: { opened: 1, waiting: 1 } });
      expect(repository.forge.listPullRequests().map(({ title }) => title)).toEqual([
        expect.stringContaining('.py'),
        '[Suture] Upgrade parser from 1.0.0 to 1.0.1',
      ]);
    });

    it('opens one pull request for separate fixes that turn out to be the same upgrade of a parent', async () => {
      const bundle = (version) => ({ name: 'bundle', version, dependencies: { merge: version, parser: version } });
      await world.user.registry.publish(bundle('1.0.0'), bundle('1.0.1'));
      const repository = await connected(world, await world.user.files(['bundle']));
      await repository.hasFindings(2);
      await world.cli('batches', 'start', (await preview(repository, '--separately')).id);

      const [{ stage }, repeated] = (await repository.requests()).toSorted((a, b) => b.stage.localeCompare(a.stage));
      expect([stage, repeated.stage, await repository.run(repeated.runId)]).toMatchObject([
        'OPEN',
        'ENDED',
        { status: 'CANCELLED', reason: expect.stringContaining('clears the same findings') },
      ]);
      expect([repository.forge.branches().length, await repository.locked(1, 'bundle')]).toEqual([2, '1.0.1']);
    });

    it('goes through more repositories than it works in at once, and can be held', async () => {
      const files = { 'many.py': python(WEAK_YAML) };
      const repositories = await Promise.all(Array.from({ length: 5 }, () => connected(world, files)));
      for (const repository of repositories) await repository.hasFindings(1);
      const plan = await world.cliJson('batches', 'preview', '--search', 'many.py', '--hold');
      const batch = await world.cliJson('batches', 'start', plan.id);
      expect([plan.held, batch]).toMatchObject([true, { status: 'waiting', counts: { awaitingApproval: 5 } }]);

      await world.graphql(`mutation { cancelBatch(id: "${batch.id}") { __typename } }`);
      for (const repository of repositories) await repository.reaches('ENDED');
      expect(repositories.flatMap(({ forge }) => forge.branches())).toEqual(Array(5).fill('main'));
    });

    it('opens nothing once cancelled, even what a pause had held up', async () => {
      const files = { 'a.py': python(WEAK_YAML), 'b.py': python(WEAK_YAML) };
      const repository = await connected(world, files, { maxOpenPullRequests: 1 });
      await repository.hasFindings(2);
      await world.cli('pause');
      const { id } = await world.cliJson('batches', 'start', (await preview(repository)).id, '--no-wait');
      await repository.reaches('RUNNING', 'WAITING');
      const [{ runId }] = await repository.requests();
      await eventually(async () =>
        expect((await repository.run(runId)).events).toContainEqual({ type: 'PublicationRequested' }),
      );

      expect(await world.cliJson('batches', 'cancel', id)).toMatchObject({ status: 'cancelled' });
      await repository.reaches('ENDED', 'ENDED');
      await world.cli('resume');
      await eventually(async () =>
        expect((await repository.run(runId)).events).toContainEqual({ type: 'PublicationRefused' }),
      );
      expect(repository.forge.branches()).toEqual(['main']);
    });
  });
}
