import { eventually, GitRepository, hasGitea, lockedIn, startGitea, startModel } from '#testing';
import { startClockedStack } from './fixtures/clocked-stack.js';
import { python, WEAK_YAML } from './fixtures/code.js';
import { startDatabase } from './fixtures/database.js';
import { backlogOf, conflicting } from './fixtures/fixes.js';
import { followedIn } from './fixtures/followed.js';
import { mutate } from './fixtures/mutate.js';
import { startWorld } from './fixtures/world.js';
import { describeCaseOnGitea } from './suites/case-on-gitea.js';
import { describeTriggersOnGitea } from './suites/comment-triggers.js';
import { describeFollowing } from './suites/forges.js';
import { ticketsIn } from './suites/tickets.js';

((await hasGitea()) ? describe : describe.skip)('on a real Gitea', () => {
  let world, gitea, database, model, suture;
  let repositories = 0;

  async function start(variables) {
    const env = { ...world.env, ...gitea.env, SUTURE_DATABASE_URL: database.url, ...variables };
    suture = await startClockedStack(world, env);
  }

  async function openPullRequest({ options = [], fork } = {}) {
    const collaborators = { writer: 'write', reader: 'read', reviewer: 'write' };
    const repository = await gitea.createRepository(`app${++repositories}`, await world.user.files(['parser']), {
      collaborators,
    });
    const files = { ...(await world.user.files(['merge', 'parser'])), 'app.py': python(WEAK_YAML) };
    const pullRequest = await repository.openPullRequest({ branch: 'add-merge', files, fork });
    const { id } = await world.cliJson('repo', 'add', repository.url, ...options);
    await eventually(async () =>
      expect(await world.list(`runs(repositoryId: "${id}")`, 'status')).toEqual([{ status: 'COMPLETED' }]),
    );
    const replies = async () => (await pullRequest.comments(gitea.botLogin)).map(({ body }) => body);
    return Object.assign(pullRequest, world.conversation(id, pullRequest, replies));
  }

  beforeAll(async () => {
    [world, gitea, database, model] = await Promise.all([startWorld(), startGitea(), startDatabase(), startModel()]);
    world.database = database;
    await start(model.env());
  }, 300_000);

  afterAll(async () => {
    await suture.stop();
    await Promise.all([gitea.close(), database.stop(), model.close(), world.stop()]);
  });

  it('gives a finding to the code owners whom Gitea asks to review its file', async () => {
    const files = ['app.py', 'web/app.py', 'web/old app.py'];
    const CODEOWNERS = 'web/.*\\\\.py @reviewer # Web\r\n!web/app.* reader\r\n**/*.py @reviewer\r\n';
    const forge = await gitea.createRepository(
      `app${++repositories}`,
      { CODEOWNERS, ...Object.fromEntries(files.map((file) => [file, python(WEAK_YAML)])) },
      { collaborators: { writer: 'write', reader: 'read', reviewer: 'write' } },
    );
    const { id } = await world.connect({ address: forge.url });
    for (const name of ['reader', 'reviewer'])
      await mutate(world, `addTeam(input: { name: "${name}", handles: ["@${name}"] })`);
    const asked = {};
    for (const [at, file] of files.entries()) {
      const pullRequest = await forge.openPullRequest({ branch: `change-${at}`, files: { [file]: '' } });
      asked[file] = new Set(await pullRequest.requestedReviewers());
    }
    expect(Object.values(asked).map(({ size }) => size)).toEqual([1, 1, 2]);
    await backlogOf(world, { id, forge }).hasFindings(3);
    const findings = await world.list(`findings(filter: { repositoryId: "${id}" })`, 'file teams { name }');
    const routed = findings.map(({ file, teams }) => [file, new Set(teams.map(({ name }) => name))]);
    expect(Object.fromEntries(routed)).toEqual(asked);
    await world.configure({ repositoryId: id, enabled: false });
  });

  it('holds the whole conversation, over the webhook that it set up', async () => {
    const pullRequest = await openPullRequest({
      options: ['--scan-on-push', '--reviewers', 'reviewer', '--max-rounds', '1'],
    });
    const lastCheck = async () => (await pullRequest.checks()).at(-1);
    expect(await pullRequest.replyTo('@suture help')).toContain('`@suture scan`');
    expect(await pullRequest.replyTo('@suture', 'reader')).toContain('write access');

    const pushed = await pullRequest.runAfter(() => pullRequest.push({ 'notes.txt': 'later' }));
    expect(pushed).toMatchObject({ goal: 'SCAN', findingCount: 2 });
    const scan = await pullRequest.runAfter(() => pullRequest.commentInline('writer', 'app.py', 4, '@suture scan'));
    expect([scan.comment, (await lastCheck()).conclusion]).toEqual([expect.stringContaining('Fixable'), 'failure']);

    await pullRequest.repository.requireSignedCommits();
    expect(await pullRequest.run()).toMatchObject({ fixedCount: 2, comment: expect.stringContaining('Fixed 2 of 2') });
    const fix = await pullRequest.head();
    expect([await lastCheck(), (await pullRequest.commits()).at(-1)]).toMatchObject([
      { commit: fix, conclusion: 'success' },
      { id: fix, signed: true },
    ]);
    expect(lockedIn(await pullRequest.read('package-lock.json'), 'merge')).toBe('1.0.1');
    expect(await pullRequest.requestedReviewers()).toEqual(['reviewer']);
    expect(await pullRequest.replyTo('@suture')).toContain('maximum rounds (1)');

    const { length } = await pullRequest.runs();
    await pullRequest.comment('writer', '@suture undo');
    // The revert is a push like any other, and brings the findings back.
    expect(await pullRequest.finished(length + 2)).toMatchObject({ goal: 'SCAN', findingCount: 2 });
    expect((await pullRequest.commits()).slice(-2)).toMatchObject([{ id: fix }, { signed: true }]);
    expect(await pullRequest.read('app.py')).toBe(python(WEAK_YAML));

    await world.cli('repo', 'off', pullRequest.repositoryId);
    expect(await pullRequest.replyTo('@suture scan')).toContain('turned off');
  }, 120_000);

  it('scans again when a pull request is given another base', async () => {
    const pullRequest = await openPullRequest({ options: ['--scan-on-push'] });
    const { path } = pullRequest.repository;
    await gitea.site.call('POST', `${path}/branches`, { new_branch_name: 'stacked', old_branch_name: 'add-merge' });
    const retarget = (base) => () => gitea.site.call('PATCH', `${path}/pulls/${pullRequest.number}`, { base });
    await pullRequest.runAfter(() => pullRequest.push({ 'notes.txt': 'later' }));
    expect(await pullRequest.runAfter(retarget('stacked'))).toMatchObject({ findingCount: 0 });
    expect(await pullRequest.runAfter(retarget('main'))).toMatchObject({ findingCount: 2 });
  });

  it("reviews a fork's pull request, and says why it did not push", async () => {
    const pullRequest = await openPullRequest({ fork: true });
    expect((await pullRequest.run()).comment).toContain('cannot push to a fork');
    expect(await pullRequest.reviews(gitea.botLogin)).toMatchObject([
      { body: expect.stringContaining('```diff'), comments: [{ path: 'app.py', line: 4 }] },
    ]);
  });

  it("opens a bulk fix's pull requests once, makes one anew when it conflicts, and closes one that is not needed", async () => {
    const files = { ...(await world.user.files(['merge', 'parser'])), 'app.py': python(WEAK_YAML) };
    const forge = await gitea.createRepository('bulk', files, { collaborators: { reviewer: 'write' } });
    const { id } = await world.connect({ address: forge.url, labels: ['security'], reviewers: ['reviewer'] });
    const repository = backlogOf(world, { id, forge });
    await repository.hasFindings(3);
    const { ticket } = await ticketsIn(world).create(await repository.findingIn('merge'), 'tracker: "forge"');
    const bulk = async () =>
      world.cliJson('batches', 'start', (await world.cliJson('batches', 'preview', '--repo', id)).id);
    expect([await bulk(), await bulk()]).toMatchObject([{ counts: { opened: 2 } }, { code: 'NOTHING_TO_FIX' }]);
    const [group, code] = (await forge.listPullRequests()).toSorted((a, b) => a.title.localeCompare(b.title));
    // The project has no tests, so both are drafts.
    expect([code, group]).toMatchObject([
      { title: expect.stringMatching(/^WIP: \[Suture\] Fix .* in app\.py\(4\)$/), draft: true },
      {
        title: 'WIP: [Suture] Fix 2 vulnerabilities in package-lock.json',
        labels: ['security'],
        requestedReviewers: ['reviewer'],
      },
    ]);

    expect([ticket.url, group.body]).toEqual([`${forge.url}/issues/1`, expect.stringContaining(ticket.url)]);
    await eventually(async () =>
      expect(await gitea.site.call('GET', `${forge.path}/issues/1/comments`)).toMatchObject([
        { body: expect.stringContaining(`/pulls/${group.number})`) },
      ]),
    );

    const opened = await (await forge.pullRequest(group.number)).head();
    await forge.pushTo('main', { ...conflicting(files, 'MIT'), 'app.py': python() });
    await eventually(async () => {
      expect(await (await forge.pullRequest(group.number)).read('package-lock.json')).toMatch(
        /merge": \{\s+"version": "1\.0\.1"/,
      );
      expect(await (await forge.pullRequest(group.number)).head()).not.toBe(opened);
      const states = Object.fromEntries((await forge.listPullRequests()).map(({ number, state }) => [number, state]));
      expect(states).toEqual({ [code.number]: 'closed', [group.number]: 'open' });
    });
  }, 120_000);

  it('lets a fix be asked for again once its pull request is deleted, or its base branch renamed, unless a person closed it', async () => {
    const forge = await gitea.createRepository('renamed', { 'app.py': python(WEAK_YAML) });
    const repository = backlogOf(world, { id: (await world.connect({ address: forge.url })).id, forge });
    await repository.fix(null);
    await gitea.site.call('DELETE', `${forge.path}/issues/1`);
    expect(await repository.fix(null)).toMatchObject({ status: 'completed' });
    await repository.reaches('WITHDRAWN', 'OPEN');

    await gitea.site.call('PATCH', `${forge.path}/branches/main`, { name: 'trunk' });
    await world.graphql('mutation { discoverRepositories { __typename } }');
    await repository.reaches('WITHDRAWN', 'WITHDRAWN');
    expect(await (await forge.pullRequest(2)).comments(gitea.botLogin)).toMatchObject([
      { body: expect.stringContaining('main is no longer tracked') },
    ]);
    await repository.fix(null);
    expect(await forge.listPullRequests()).toMatchObject([
      { number: 2, state: 'closed' },
      { number: 3, state: 'open', base: 'trunk' },
    ]);

    await (await forge.pullRequest(3)).close();
    await repository.reaches('WITHDRAWN', 'WITHDRAWN', 'DECLINED');
    await gitea.site.call('PATCH', `${forge.path}/branches/trunk`, { name: 'next' });
    await forge.pushTo('next', { 'notes.txt': 'Ahead.' });
    await world.graphql('mutation { discoverRepositories { __typename } }');
    const filter = `repositoryId: "${repository.id}", branch: "next"`;
    const id = await eventually(async () => (await world.list(`findings(filter: { ${filter} })`, 'id'))[0].id);
    expect(await mutate(world, `fixNow(input: { id: "${id}" })`)).toMatchObject({ code: 'CLOSED_BY_PERSON' });
  });

  describeTriggersOnGitea(
    () => world,
    () => gitea,
    () => model,
  );

  describeFollowing(
    () => world,
    () => ({
      create: (name, files) => gitea.createRepository(name, files),
      notice: () => world.graphql('mutation { discoverRepositories { __typename } }'),
      untilWatched: (repository) => eventually(async () => expect(await repository.webhooks()).toHaveLength(1)),
    }),
  );

  it('polls for what it missed while it was down, on GitHub too, and answers each comment once', async () => {
    const pullRequests = [await openPullRequest(), await world.pullRequest()];
    await pullRequests[0].replyTo('@suture help');
    await suture.stop();
    for (const pullRequest of pullRequests) await pullRequest.comment('writer', '@suture');
    world.github.hold('apps/list-webhook-deliveries', 'before').fail(404);
    await start({ SUTURE_POLL_SECONDS: '1' });
    for (const pullRequest of pullRequests) {
      await eventually(async () =>
        expect((await pullRequest.runs())[0]).toMatchObject({ goal: 'FIX', status: 'COMPLETED' }),
      );
      await pullRequest.replyTo('@suture help');
    }
    expect([(await pullRequests[0].comments(gitea.botLogin)).length, pullRequests[1].replies().length]).toEqual([3, 2]);
    expect(world.github.violations).toEqual([]);
  }, 120_000);

  it('then polls for new repositories, and for the heads of those that are on, local ones too', async () => {
    const { untilHeard, untilListed, heardOf } = followedIn(world);
    const [local, off] = [GitRepository.create({ 'a.txt': 'a' }), GitRepository.create({ 'a.txt': 'a' })];
    const [{ id }, { id: offId }] = [
      await world.connect({ address: local.dir }),
      await world.connect({ address: off.dir }),
    ];
    const heads = [local.head()];
    const lastOff = off.head();
    await Promise.all([untilHeard(id, 'main', heads), untilHeard(offId, 'main', [lastOff])]);
    await world.configure({ repositoryId: offId, enabled: false });
    await untilListed(await gitea.createRepository('unannounced', { 'a.txt': 'a' }), { state: 'OFF' });
    off.commit();
    await untilHeard(id, 'main', [...heads, local.commit()]);
    const last = local.head();
    local.remove();
    await untilHeard(id, 'main', [...heads, last, expect.stringContaining('could not be read')]);
    expect(await heardOf(offId, 'main')).toEqual([lastOff]);
    off.remove();
  });

  // Last, as it moves the clock. Gitea tells of CI only when it is polled.
  describeCaseOnGitea(
    () => world,
    () => gitea,
  );
});
