import { DAY_MS } from '#domain';
import { eventually } from '#testing';
import { FIVE_PASSES, statusesOf, verifiedCase } from '../fixtures/cases.js';
import { refusalOf } from '../fixtures/mutate.js';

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
      });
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
      await world.cli('lessons', 'accept', lessons[0].id);
      await eventually(async () => expect(await memories()).toHaveLength(1));
      await world.cli('lessons', 'propose', '--repo', repositoryId);
      await eventually(() => expect(own.forge.pullRequest(2).read('AGENTS.md')).toMatch(/lessons:begin.*merge/s));

      await world.pass(DAY_MS);
      await own.until({ band: 'NEEDS_ATTENTION', windows: [{ state: 'ELAPSED', recovered: false }] });
      const window = await world.cliJson('windows', 'open', '--case', own.id, '--hours', '1');
      expect(await refusalOf(world, `openWindow(input: { caseId: "${own.id}" })`)).toBe('ALREADY_WATCHING');
      await own.forge.pushTo('main', vulnerable);
      const { recurrences } = await own.until({ recurrences: [{ status: 'WAITING' }] });
      await world.cli('recurrences', 'confirm', recurrences[0].id);
      await own.until({ setback: { code: 'WINDOW_FAILING' }, windows: [{ id: window.id, outcome: 'FAILED' }, {}] });
    });
  });
}
