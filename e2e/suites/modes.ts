import { python, WEAK_YAML } from '../fixtures/code.js';

export function describeModes(getWorld) {
  describe('a verified fix', () => {
    let world;
    beforeAll(() => void (world = getWorld()));

    it("is one signed commit, worded as configured and made with the run's own token, and then a review is requested", async () => {
      const settings = { commitPrefix: 'fix(security):', signOff: true, reviewers: ['writer'] };
      const pullRequest = await world.pullRequest({ settings, files: { 'app.py': python(WEAK_YAML) } });
      pullRequest.repository.requireSignedCommits();
      const { events } = await pullRequest.run();
      expect(pullRequest.fixCommits()).toMatchObject([
        {
          id: pullRequest.head(),
          signed: true,
          message: expect.stringMatching(/^fix\(security\): .*\nSigned-off-by: /s),
        },
      ]);
      expect(events.map(({ type }) => type).join()).toMatch(/FixPublished.*ReviewRequested/);
      expect(pullRequest.requestedReviewers()).toEqual(['writer']);

      const { length } = world.github.mintedTokens;
      await pullRequest.run();
      const name = pullRequest.repository.fullName.split('/')[1];
      expect(world.github.mintedTokens.slice(length)).toMatchObject([
        { repositories: [expect.stringContaining(name)] },
      ]);
    });

    it('waits for a rate limit', async () => {
      const pullRequest = await world.pullRequest();
      world.github.rateLimitNext(1);
      expect(await pullRequest.run()).toMatchObject({ fixedCount: 1 });
    });

    it.each([
      ['in advisory mode', { settings: { mode: 'ADVISORY' } }, 'advisory mode'],
      ['on a fork', { fork: true }, 'cannot push to a fork'],
    ])('is a review with suggestions and a patch %s', async (_case, options, reason) => {
      const pullRequest = await world.pullRequest({ ...options, files: { 'app.py': python(WEAK_YAML) } });
      const head = pullRequest.head();
      const { comment, fixes } = await pullRequest.run();
      expect([comment, fixes.at(-1).status]).toEqual([expect.stringContaining(reason), 'SUGGESTED']);
      const [review, ...others] = pullRequest.reviews(world.github.botLogin);
      expect(review.comments).toMatchObject([
        { path: 'app.py', line: 4, body: expect.stringMatching(/```suggestion\n.*[sS]afe/) },
      ]);
      expect([others, pullRequest.head(), pullRequest.checks()[0].conclusion]).toEqual([[], head, 'failure']);

      const checkout = world.user.folder();
      checkout.write({
        'package-lock.json': pullRequest.read('package-lock.json'),
        'fix.patch': /```diff\n(.*\n)```/s.exec(review.body)[1],
      });
      checkout.git('apply', 'fix.patch');
      expect(world.user.locked(checkout, 'merge')).toBe('1.0.1');
    });

    it('is linked to when its patch does not fit a review', async () => {
      const files = await world.user.files(['merge', 'parser']);
      const only = {
        ...files,
        'package-lock.json': JSON.stringify({ padding: 'x'.repeat(70_000), ...JSON.parse(files['package-lock.json']) }),
      };
      const pullRequest = await world.pullRequest({ settings: { mode: 'ADVISORY' }, only });
      await pullRequest.run();
      const [link] = /http:\/\/[^\s)>]+/.exec(pullRequest.reviews(world.github.botLogin)[0].body);
      expect(await (await fetch(link)).text()).toMatch(/^diff --git.*merge-1\.0\.1/s);
      expect((await fetch(link.replace(/&key=.*/, ''))).status).toBe(404);
    });
  });
}
