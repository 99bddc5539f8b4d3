import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, osvRecord, writeOsvExport } from '#testing';
import { python, WEAK_YAML } from '../fixtures/code.js';
import { backlogOf, conflicting, connected, tested } from '../fixtures/fixes.js';
import { mutate } from '../fixtures/mutate.js';

const configure = (world, input) => mutate(world, `configureOrganisation(input: { ${input} })`);
const AS_AT_FIRST = 'holds: AUTOMATIC, footer: true, paused: false';

export function describeOwnPullRequests(getWorld) {
  describe("Suture's own pull requests", () => {
    let world;
    beforeAll(() => void (world = getWorld()));
    afterEach(() => configure(world, AS_AT_FIRST));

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

    it('on a release branch open again for a later advisory, stay one when reopened, and stay declined through a rename', async () => {
      const repository = await connected(world, { 'README.md': 'Nothing yet.' }, { trackedBranches: ['release/1'] });
      const { id: repositoryId, forge } = repository;
      await forge.pushTo('release/1', await world.user.files(['merge']));
      const fixNow = async (branch, more = '') => {
        const filter = `repositoryId: "${repositoryId}", branch: "${branch}"`;
        const id = await eventually(async () => (await world.list(`findings(filter: { ${filter} })`, 'id'))[0].id);
        return mutate(world, `fixNow(input: { id: "${id}" ${more} })`);
      };
      const rows = () => forge.listPullRequests().map(({ state, base, title }) => `${state} on ${base}: ${title}`);
      await fixNow('release/1');
      await repository.reaches('OPEN');
      const first = forge.pullRequest(1);
      await first.close();
      expect(await fixNow('release/1')).toMatchObject({ code: 'CLOSED_BY_PERSON' });

      const fields = 'id: "ACME-2030-8", title: "A flaw", severity: LOW, ecosystem: "npm", package: "merge"';
      await mutate(world, `enterAdvisory(input: { fields: { ${fields}, introduced: "0", fixed: "1.0.2" } })`);
      try {
        await repository.hasFindings(2);
        await fixNow('release/1', 'hold: true');
        await repository.reaches('DECLINED', 'AWAITING_APPROVAL');
        await first.reopen();
        await repository.reaches('OPEN', 'ENDED');
        await first.close();
        await repository.reaches('DECLINED', 'ENDED');
        await fixNow('release/1');
        await repository.reaches('DECLINED', 'ENDED', 'OPEN');
        const second = forge.pullRequest(2);

        // A pause stops a withdrawal between two of its writes.
        const commenting = world.github.hold('issues/create-comment', 'after', (body) => body.includes(second.url));
        await first.reopen();
        await commenting.reached;
        await configure(world, 'paused: true');
        commenting.release();
        await forge.pushTo('main', { 'app.py': python(WEAK_YAML) });
        await repository.hasFindings(3);
        expect([first.state, forge.branches()]).toEqual(['open', expect.arrayContaining([first.branch])]);
        await configure(world, 'paused: false');
        await repository.reaches('WITHDRAWN', 'ENDED', 'OPEN');

        forge.git.git('update-ref', first.ref, first.head());
        await first.reopen();
        await eventually(() => expect([first.state, forge.branches().length]).toEqual(['closed', 3]));
        expect([rows(), first.comments(world.github.botLogin)]).toMatchObject([
          [
            'closed on release/1: [Suture] Upgrade merge from 1.0.0 to 1.0.1',
            'open on release/1: [Suture] Upgrade merge from 1.0.0 to 1.0.2',
          ],
          Array(2).fill({ body: expect.stringMatching(/pull\/2` has taken its place/) }),
        ]);

        await second.close();
        await repository.reaches('WITHDRAWN', 'ENDED', 'DECLINED');
        forge.git.git('branch', '--move', 'release/1', 'stable');
        await world.configure({ repositoryId, trackedBranches: ['stable'] });
        expect(await fixNow('stable')).toMatchObject({ code: 'CLOSED_BY_PERSON' });
      } finally {
        await mutate(world, 'withdrawAdvisory(id: "ACME-2030-8")');
      }
    }, 120_000);

    it('keep their branch when another replica has opened them a moment earlier', async () => {
      const repository = await connected(world, { 'app.py': python(WEAK_YAML) });
      world.github.hold('pulls/create', 'after').fail(422, { message: 'A pull request already exists.' });
      expect(await repository.fix(null)).toMatchObject({ status: 'completed' });
      expect(repository.forge.listPullRequests()).toMatchObject([{ state: 'open' }]);
      await repository.reaches('OPEN');
    });

    it('open as a draft that says why when the fix breaks the tests, close when the findings are gone, and can be reopened', async () => {
      const test = `node -e "process.exit(+(require('merge/package.json').version !== '1.0.0'))"`;
      const files = await tested(world, ['merge'], { test });
      const repository = await connected(world, files);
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

      await forge.pushTo('main', files);
      await repository.hasFindings(1);
      forge.git.git('update-ref', forge.pullRequest(1).ref, forge.pullRequest(1).head());
      await forge.pullRequest(1).reopen();
      expect(await repository.fix('merge')).toMatchObject({ code: 'ALREADY_OPEN' });
      await repository.reaches('OPEN');
    });

    it('are made anew when they conflict, unheld and with their layout, but not once a person has pushed', async () => {
      const files = await tested(world, ['merge']);
      const repository = await connected(world, files);
      const { forge } = repository;
      await configure(world, 'holds: HOLD');
      const run = await repository.fix('merge', '--open');
      expect(run.status).toBe('completed');
      const [before] = forge.listPullRequests();

      await configure(world, 'holds: BINDING, footer: false');
      const moved = await forge.pushTo('main', conflicting(files, 'MIT'));
      await eventually(async () => expect((await repository.requests())[0].runId).not.toBe(run.id));
      const update = await repository.ended((await repository.requests())[0].runId);
      await configure(world, AS_AT_FIRST);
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
    afterEach(() => configure(world, AS_AT_FIRST));
    const preview = ({ id }, ...options) => world.cliJson('batches', 'preview', '--repo', id, ...options);

    it('is previewed, can override the hold, makes one pull request for each lockfile within the cap, and makes none twice', async () => {
      const files = {
        ...(await tested(world, ['merge', 'parser', 'abandoned'])),
        ...(await tested(world, ['parser'], { prefix: 'web/' })),
      };
      const repository = await connected(world, files, { maxOpenPullRequests: 1 });
      const { forge } = repository;
      await repository.hasFindings(4);
      await configure(world, 'holds: HOLD');
      const plan = await preview(repository, '--open');
      expect(plan).toMatchObject({
        held: false,
        pullRequests: [
          { file: 'package-lock.json', findingCount: 2, waits: false },
          { file: 'web/package-lock.json', findingCount: 1, waits: true },
        ],
        skipped: [{ code: 'NOT_FIXABLE' }],
      });
      expect(await preview(repository, '--separately')).toMatchObject({ held: true, pullRequests: { length: 3 } });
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
      await configure(world, 'paused: true');
      const { id } = await world.cliJson('batches', 'start', (await preview(repository)).id, '--no-wait');
      await repository.reaches('RUNNING', 'WAITING');
      const [{ runId }] = await repository.requests();
      await eventually(async () =>
        expect((await repository.run(runId)).events).toContainEqual({ type: 'PublicationRequested' }),
      );

      expect(await world.cliJson('batches', 'cancel', id)).toMatchObject({ status: 'cancelled' });
      await repository.reaches('ENDED', 'ENDED');
      await configure(world, 'paused: false');
      await eventually(async () =>
        expect((await repository.run(runId)).events).toContainEqual({ type: 'PublicationRefused' }),
      );
      expect(repository.forge.branches()).toEqual(['main']);
    });
  });
}
