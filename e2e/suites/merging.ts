import { DAY_MS } from '#domain';
import { eventually, GitRepository, startReceiver } from '#testing';
import { FIVE_PASSES, openCase, statusesOf, verifiedCase } from '../fixtures/cases.js';
import { python, WEAK_YAML } from '../fixtures/code.js';
import { backlogOf, connected } from '../fixtures/fixes.js';
import { refusalOf } from '../fixtures/mutate.js';

const APP = { 'app.py': python(WEAK_YAML), 'requirements.txt': '' };
const RECIPE = { install: 'true', test: 'true' };

export function describeMerging(getWorld) {
  describe("deciding on a case's fix", () => {
    let world;
    beforeAll(() => void (world = getWorld()));

    it('merges no head but the one that was checked, and none that the forge protects', async () => {
      const own = await verifiedCase(world);
      const pullRequest = await own.pullRequest();
      const correct = (note) => pullRequest.pushAsPerson({ 'NOTES.md': note });
      const checkAgain = async () => {
        await own.forge.setCi(pullRequest.head(), 'success');
        expect(await own.ask('verify')).toBeUndefined();
        return own.until({ verified: true, pullRequest: { head: pullRequest.head() }, decision: { stage: 'WAITING' } });
      };
      expect([
        await own.ask('approve'),
        await own.ask('approve', `digest: "sha256:${'0'.repeat(64)}"`),
        await own.approve(await world.as('engineer')),
      ]).toEqual(['DIGEST_REQUIRED', 'DIGEST_MISMATCH', 'FORBIDDEN']);

      const { digest } = await own.read();
      await correct('Upgraded.');
      expect(await own.approve()).toBe('BRANCH_MOVED');
      await world.cli('cases', 'widen', own.id, '--file', 'NOTES.md');
      const corrected = await checkAgain();
      expect([statusesOf(corrected), corrected.digest === digest, corrected.merge]).toEqual([FIVE_PASSES, false, null]);

      const merging = world.github.hold('pulls/merge', 'before');
      await own.approve();
      await merging.reached;
      await correct('Upgraded again.');
      merging.release();
      await own.until({ merge: null, decision: { stage: 'UNCHECKED', missed: { code: 'BRANCH_MOVED' } } });

      const again = await checkAgain();
      own.forge.requireReview();
      const refused = await world.cli('cases', 'approve', own.id, '--digest', again.digest);
      expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/review/i) });
      await own.until({
        merge: null,
        pullRequest: { stage: 'OPEN' },
        setback: { kind: 'REFUSAL', code: 'BRANCH_PROTECTED' },
        lessons: [{ status: 'DRAFT' }],
      });
      await own.ask('reject', 'reason: "Nobody will review it"');
      await own.until({ lessons: [{ status: 'DISCARDED' }] });
    }, 120_000);

    it('closes what is rejected, and gives the reason to the next brief', async () => {
      const own = await verifiedCase(world);
      expect(await own.ask('reject')).toBe('REASON_REQUIRED');
      await world.cli('cases', 'reject', own.id, '--reason', 'Wait for the release');
      await eventually(() => expect(own.forge.listPullRequests()).toMatchObject([{ state: 'closed' }]));
      await own.until({ band: 'WAITING_FOR_YOU', brief: null, lessons: [] });
      expect(await own.approve()).toMatch(/NO_PULL_REQUEST/);
      await own.ask('build');
      await own.until({
        phase: 'PROPOSED',
        pullRequest: { number: 2 },
        brief: { rejections: ['Wait for the release'] },
      });
    });

    it('records a merge by hand as unapproved, guards it, and resolves nothing that was not watched', async () => {
      const own = await verifiedCase(world);
      const { id: repositoryId } = own.repository;
      const vulnerable = { 'package-lock.json': own.forge.git.read('main', 'package-lock.json') };
      await (await own.pullRequest()).merge();
      const { lessons } = await own.until({
        band: 'WATCHING',
        merge: { approved: false },
        windows: [{ state: 'WATCHING' }],
        lessons: [{ status: 'WAITING' }],
      });
      expect((await world.cli('cases', 'receipt', own.id)).stderr).toContain('A merge by hand has no receipt.');
      const memories = () => world.list(`memories(repositoryId: "${repositoryId}")`, 'title');
      expect(await memories()).toEqual([]);
      const propose = () => refusalOf(world, `proposeLessons(input: { repositoryId: "${repositoryId}" })`);
      expect(await propose()).toBe('NO_LESSONS');
      await world.cli('lessons', 'accept', lessons[0].id);
      await eventually(async () => expect(await memories()).toHaveLength(1));
      await world.cli('lessons', 'propose', '--repo', repositoryId);
      await eventually(() => expect(own.forge.pullRequest(2).read('AGENTS.md')).toMatch(/lessons:begin.*merge/s));

      await world.pass(DAY_MS);
      await own.until({ band: 'NEEDS_ATTENTION', windows: [{ state: 'ELAPSED', recovered: false }] });
      const elsewhere = ['--digest', 'sha256:elsewhere', '--hours', '1'];
      const window = await world.cliJson('windows', 'open', '--case', own.id, ...elsewhere);
      expect(await refusalOf(world, `openWindow(input: { caseId: "${own.id}" })`)).toBe('ALREADY_WATCHING');
      await own.forge.pushTo('main', vulnerable);
      const { recurrences } = await own.until({ recurrences: [{ status: 'WAITING' }] });
      await world.cli('recurrences', 'confirm', recurrences[0].id);
      await own.until({ setback: { code: 'WINDOW_FAILING' }, windows: [{ id: window.id, outcome: 'FAILED' }, {}] });

      await own.forge.pullRequest(2).merge();
      expect(await propose()).toBe('NOTHING_TO_PROPOSE');
    });

    it('merges nothing on a plain git remote, which has no CI, and sees a merge by hand there', async () => {
      const remote = GitRepository.create(APP, world.user.folder().dir);
      const { id } = await world.connect({ address: remote.dir, recipe: RECIPE });
      world.connectedIds.push(id);
      const own = await openCase(world, `findingId: "${await backlogOf(world, { id }).findingIn(null)}"`);
      await own.ask('build');
      const built = await own.until({ band: 'UNVERIFIED', decision: { stage: 'WAITING' } });
      await own.approve();
      const refused = await own.until({ merge: null, setback: { code: 'CHECKS_FAILED' } });
      expect(statusesOf(refused)).toMatch(/guard PASS, ci DID_NOT_RUN$/);
      remote.git('merge', '--no-ff', '--no-edit', built.pullRequest.head);
      expect(await own.ask('verify')).toBe('ALREADY_MERGED');
      await own.until({ band: 'WATCHING', merge: { approved: false, commit: remote.head() }, windows: [{}] });
    });

    it("takes a held codemod to a window that GitHub's deployment starts, and guards it on a pull request", async () => {
      const repository = await connected(world, APP, { recipe: RECIPE });
      const { id: repositoryId, forge } = repository;
      const own = await openCase(world, `findingId: "${await repository.findingIn(null)}" service: "till"`, forge);
      expect(await own.ask('build', 'hold: true')).toBeUndefined();
      await own.until({ band: 'WAITING_FOR_YOU', brief: { method: 'CODEMOD' }, build: { awaitsApproval: true } });
      await forge.pushTo('main', { 'later.txt': 'a' });
      const [held] = await eventually(async () => {
        const waiting = await world.list(`approvals(repositoryId: "${repositoryId}")`, 'id digest');
        expect(waiting).toHaveLength(1);
        return waiting;
      });
      await world.cli('approvals', 'approve', held.id, '--digest', held.digest);
      expect(statusesOf(await own.verified())).toBe(FIVE_PASSES);
      await own.approve();
      const { merge, windows } = await own.until({ merge: { approved: true }, windows: [{}] });

      const result = { status: 'success', data: { resultType: 'scalar', result: [1, '0.01'] } };
      await using prometheus = await startReceiver('/', () => ({ status: 200, body: JSON.stringify(result) }));
      const probe = ['--kind', 'prometheus', '--url', prometheus.url, '--query', 'errors', '--at-most', '0.05'];
      await world.cli('probes', 'add', 'Errors', ...probe, '--service', 'till');
      await forge.announceDeployment(merge.commit, 'Production');
      await eventually(async () =>
        expect(await world.list(`probeReadings(windowId: "${windows[0].id}")`, 'status counts value')).toContainEqual({
          status: 'PASS',
          counts: true,
          value: 0.01,
        }),
      );
      expect(await world.cli('probes', 'delete', 'Errors')).toMatchObject({ code: 0 });

      const level = async () =>
        (await world.graphql('{ casePolicy { classes { fixClass level } } }')).classes.find(
          ({ fixClass }) => fixClass === 'CODE_CODEMOD',
        ).level;
      await refusalOf(world, 'configureCasePolicy(input: { levels: [{ fixClass: CODE_CODEMOD, level: AUTO }] })');
      expect(await level()).toBe('AUTO');
      const pullRequest = forge.openPullRequest({ branch: 'again', files: { 'notes.txt': 'a' } });
      await pullRequest.pushAsPerson(APP);
      await own.until({ recurrences: [{ status: 'WAITING' }] });
      await eventually(async () => {
        expect(pullRequest.comments(world.github.botLogin)).toMatchObject([
          { body: expect.stringContaining('app.py') },
        ]);
        expect(await level()).toBe('BUILD');
      });
    }, 120_000);
  });
}
