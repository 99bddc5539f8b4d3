import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { judgeCi, Refusal } from '#domain';
import { CheckStatus } from '#events';
import { eventually } from '#testing';
import { branchHead, GitStore } from '#workspace';

/** A function that lands one new file through the forge, from an empty mirror. */
function useLanding() {
  let dir;
  beforeAll(() => void (dir = mkdtempSync(join(tmpdir(), 'suture-forge-'))));
  afterAll(() => rmSync(dir, { recursive: true }));
  const mirror = () => new GitStore(mkdtempSync(join(dir, 'mirror-')));
  const land = async (access, where) =>
    access.land(mirror(), {
      remote: await access.remote(),
      author: await access.author(),
      patch: [{ path: 'fix.txt', beforeHash: null, content: 'fixé\r\n' }],
      message: 'Fix\n\nSuture-Run: 1',
      marker: 'Suture-Run: 1',
      ...where,
    });
  return Object.assign(land, { mirror });
}

/** `setUp` is given files, and resolves to the forge, the new repository's address, and an address with nothing there. */
export function forgeContract(setUp) {
  describe('as a forge', () => {
    let forge, address, missing;
    const land = useLanding();
    beforeAll(async () => void ({ forge, address, missing } = await setUp({ 'a.txt': 'a' })));

    it('claims its repositories, and not nonsense', () => {
      expect([address, missing, '', '--help', 'ftp://example.com/a/b'].filter((text) => forge.claims(text))).toEqual([
        address,
        missing,
      ]);
    });

    it('describes a repository the same way however it is spelt', async () => {
      const repository = await forge.inspect(address);
      expect(repository).toMatchObject({ defaultBranch: 'main', name: expect.stringMatching(/contract$/) });
      expect(await forge.inspect(`${address}/`)).toEqual(repository);
    });

    it('refuses a repository that is not there, by name', async () => {
      const refusal = await forge.inspect(missing).catch((error) => error);
      expect(refusal).toBeInstanceOf(Refusal);
      expect(refusal.message).toContain('missing');
    });

    it('lands a commit on a new branch', async () => {
      const access = forge.open((await forge.inspect(address)).location);
      const remote = await access.remote();
      const baseCommit = await branchHead(remote, 'main');
      const landed = await land(access, { branch: 'suture/fix', baseCommit, expect: 'absent' });
      expect(landed).toEqual({ commit: await branchHead(remote, 'suture/fix') });
      expect(landed.commit).not.toBe(baseCommit);
    });

    it('reads heads by their whole names, and deletes a branch only from the expected commit', async () => {
      const access = forge.open((await forge.inspect(address)).location);
      const [baseCommit] = await access.heads(['main']);
      const branch = 'release/1.x#é';
      const { commit } = await land(access, { branch, baseCommit, expect: 'absent' });
      const heads = await access.heads([branch, 'release', 'release/1', 'none', 'main']);
      expect(heads).toEqual([commit, undefined, undefined, undefined, await branchHead(await access.remote(), 'main')]);

      const remove = (expected) => access.deleteBranch(land.mirror(), branch, expected);
      expect([await remove(baseCommit), await access.heads([branch])]).toEqual([false, [commit]]);
      expect([await remove(commit), await remove(commit), await access.heads([branch])]).toEqual([
        true,
        true,
        [undefined],
      ]);
    });

    it('merges exactly one head, once, and tells a moved head and a conflict apart', async () => {
      const access = forge.open((await forge.inspect(address)).location);
      const base = 'target';
      const [main] = await access.heads(['main']);
      const { commit: baseCommit } = await land(access, { branch: base, baseCommit: main, expect: 'absent' });
      const propose = async (branch, content) => {
        const patch = [{ path: 'merged.txt', beforeHash: null, content }];
        const { commit: head } = await land(access, { branch, patch, baseCommit, expect: 'absent' });
        const opened = await access.pullRequests?.open({ branch, base, title: branch, body: '', draft: false });
        return { number: opened?.number ?? 0, branch, base, head };
      };
      const [first, rival] = [await propose('suture/first', '1'), await propose('suture/rival', '2')];
      const mirror = land.mirror();
      expect(await access.ci(first.head)).toEqual([]);
      expect(await access.merge(mirror, { ...first, head: rival.head })).toMatchObject({ outcome: 'moved' });
      expect(await access.heads([base])).toEqual([baseCommit]);

      const merged = await access.merge(mirror, first);
      const [commit] = await access.heads([base]);
      const merge = { commit, by: expect.stringMatching(/^suture/i), bySuture: true };
      expect(merged).toEqual({ outcome: 'merged', merge });
      expect(await access.merge(mirror, first)).toEqual({ outcome: 'already-merged', merge, headCommit: first.head });
      expect(await access.merge(mirror, rival)).toMatchObject({ outcome: 'conflict' });
      await mirror.ensure(() => access.remote(), [commit]);
      expect([await mirror.isAncestor(first.head, commit), await access.heads([base])]).toEqual([true, [commit]]);
    });

    it('does not take a repository that is missing for one without the branch', async () => {
      const { location } = await forge.inspect(address);
      await expect(forge.open(`${location}-missing`).heads(['main'])).rejects.toBeInstanceOf(Refusal);
    });
  });
}

/**
 * `setUp(files, { collaborators })` resolves to a driver. Any of its methods may be async.
 *
 * - `forge`, `botLogin`, and `deliveries()`: every webhook so far, as `{ event, payload }`
 * - `repository`: `url`, `push(files)` to main, `openPullRequest({ branch, files, fork })`, `pushTo(branch, files)`,
 *   `deleteBranch(branch)`, `branches()`, `listPullRequests()`, `pullRequest(number)`, `setCi(commit, state, name)`,
 *   `allowOnlySquash()`, `requireReview()`
 * - a pull request: `number`, `author`, `head()`, `push(files)`, `forcePush(files)` (one commit on main's head, in
 *   place of all), `close()`, `reopen()`, `merge()`, `read(path)`,
 *   `comment(login, body)`, `commentInline(login, path, line, body)`,
 *   `editComment(id, body)`, `deleteComment(id)`, `comments(author)` as `{ id, body }`, `commits()` as `{ id, signed }`,
 *   `checks()` as `{ commit, conclusion }`, `reviews()` as `{ body, comments: [{ path, line, body }] }`, and
 *   `requestedReviewers()` as logins
 */
export function pullRequestsContract(setUp) {
  describe('as a forge with pull requests', () => {
    let driver, key, access, pullRequests, pull;
    const land = useLanding();
    const open = (branch, more = {}) =>
      driver.repository.openPullRequest({ branch, files: { 'b.txt': '1\n2\n3\n' }, ...more });
    const mainHead = async () => branchHead(await access.remote(), 'main');

    beforeAll(async () => {
      driver = await setUp({ 'a.txt': 'a\n' }, { collaborators: { writer: 'write', reader: 'read' } });
      const repository = await driver.forge.inspect(driver.repository.url);
      key = repository.key;
      access = driver.forge.open(repository.location);
      pullRequests = access.pullRequests;
      pull = await open('topic/a');
    });

    async function toldByWebhooks({ number }) {
      const own = (await driver.deliveries()).filter(
        (it) => driver.forge.repositoryKeyOf(it.event, it.payload) === key,
      );
      const told = await Promise.all(own.map(({ event, payload }) => pullRequests.activitiesIn(event, payload)));
      return told.flat().filter(({ pullRequest }) => pullRequest === number);
    }

    const commentsIn = (activities) =>
      [...new Map(activities.filter(({ type }) => type === 'comment').map((it) => [it.commentId, it])).values()].sort(
        (a, b) => a.body.localeCompare(b.body),
      );

    it('tells of comments, in the conversation and inline, but not its own, alike by webhook and by poll', async () => {
      const talk = await open('talk');
      const { untilMs } = await pullRequests.poll(0);
      await pullRequests.postComment(talk.number, '@suture by Suture');
      const suggestions = [{ file: 'b.txt', line: 1, endLine: 1, body: '@suture inline by Suture' }];
      await pullRequests.postReview(talk.number, { commit: await talk.head(), body: '@suture review', suggestions });
      await talk.comment('reader', '@suture help');
      await talk.commentInline('writer', 'b.txt', 2, '@suture scan');

      const comment = { type: 'comment', pullRequest: talk.number, commentId: expect.any(String) };
      const told = await eventually(async () => {
        const comments = commentsIn(await toldByWebhooks(talk));
        expect(comments).toEqual([
          { ...comment, author: 'reader', body: '@suture help' },
          { ...comment, author: 'writer', body: '@suture scan', file: 'b.txt', line: 2 },
        ]);
        return comments;
      });
      const polled = await pullRequests.poll(untilMs);
      expect(commentsIn(polled.activities.filter(({ pullRequest }) => pullRequest === talk.number))).toEqual(told);
      expect(polled.untilMs).toBeGreaterThanOrEqual(untilMs);
      expect((await pullRequests.poll(polled.untilMs + 60_000)).activities).toEqual([]);
    });

    it('takes no command from an edit', async () => {
      await pull.comment('writer', 'Nothing yet');
      const [{ id }] = await pull.comments('writer');
      // A poll knows an edit by its time, which is in whole seconds.
      await sleep(1020 - (Date.now() % 1000));
      await pull.editComment(id, '@suture edited in');
      await pull.comment('writer', 'Later');
      const bodies = (activities) => commentsIn(activities).map(({ body }) => body);
      await eventually(async () => expect(bodies(await toldByWebhooks(pull))).toEqual(['Later', 'Nothing yet']));
      const polled = bodies((await pullRequests.poll(0)).activities);
      expect(polled).toContain('Later');
      expect(polled).not.toContain('@suture edited in');
    });

    it('tells of an opening and of a push', async () => {
      const moving = await open('moving');
      const push = { type: 'push', pullRequest: moving.number };
      await eventually(async () => expect(await toldByWebhooks(moving)).toEqual([push]));
      const { untilMs } = await pullRequests.poll(0);
      await moving.push({ 'c.txt': 'c' });
      await eventually(async () => expect(await toldByWebhooks(moving)).toEqual([push, push]));
      expect((await pullRequests.poll(untilMs)).activities).toContainEqual(push);
    });

    it('takes nothing from a delivery of another kind', async () => {
      expect(await pullRequests.activitiesIn('star', { action: 'created' })).toEqual([]);
    });

    it.each([false, true])('knows the commits at once as either branch moves (fork: %s)', async (fork) => {
      const first = await mainHead();
      const moving = await open(`state/${fork}`, { fork });
      const state = () => pullRequests.get(moving.number);
      expect(await state()).toMatchObject({
        number: moving.number,
        open: true,
        fromFork: fork,
        headBranch: `state/${fork}`,
        headCommit: await moving.head(),
        baseBranch: 'main',
        baseBranchCommit: first,
        mergeBaseCommit: first,
      });

      const second = await driver.repository.push({ 'a.txt': String(fork) });
      expect(await state()).toMatchObject({ baseBranchCommit: second, mergeBaseCommit: first });
      const pushed = await moving.push({ 'c.txt': 'c' });
      expect(await state()).toMatchObject({ headCommit: pushed, mergeBaseCommit: first });
      const forced = await moving.forcePush({ 'd.txt': 'd' });
      expect(await state()).toMatchObject({ headCommit: forced, mergeBaseCommit: second });
      await moving.close();
      expect(await state()).toMatchObject({ open: false });
    });

    it('asks the forge who can write', async () => {
      const answers = await Promise.all(['writer', 'reader', 'no-one'].map((login) => pullRequests.canWrite(login)));
      expect(answers).toEqual([true, false, false]);
    });

    it('posts, finds and edits its own comment, and knows when it is gone', async () => {
      await pull.comment('reader', 'Forged <!-- mark -->');
      expect(await pullRequests.findComment(pull.number, '<!-- mark -->')).toBeUndefined();
      const id = await pullRequests.postComment(pull.number, 'Working <!-- mark -->');
      expect(await pullRequests.findComment(pull.number, '<!-- mark -->')).toBe(id);
      expect(await pullRequests.editComment(id, 'Done')).toBe(true);
      const own = await pull.comments(driver.botLogin);
      expect(own).toMatchObject([{ body: 'Done' }]);
      await pull.deleteComment(own[0].id);
      expect(await pullRequests.editComment(id, 'Again')).toBe(false);
    });

    it('writes each check once, and only success and neutral pass', async () => {
      const commit = await pull.head();
      const write = (conclusion, isRetry) =>
        pullRequests.writeCheck(
          {
            externalId: conclusion,
            pullRequest: pull.number,
            commit,
            conclusion,
            title: 'T',
            summary: 'S',
            annotations: [],
          },
          { isRetry },
        );
      const first = await write('success', false);
      for (const conclusion of ['neutral', 'failure', 'cancelled']) await write(conclusion, true);
      expect(await write('success', true)).toBe(first);

      const checks = await pull.checks();
      expect(checks.map((check) => check.commit)).toEqual([commit, commit, commit, commit]);
      const passing = checks.map(({ conclusion }) => ['success', 'neutral'].includes(conclusion));
      expect(passing).toEqual([true, true, false, false]);
    });

    it('posts a review with suggestions, and finds it', async () => {
      expect(await pullRequests.findReview(pull.number, '<!-- review -->')).toBeUndefined();
      const body = '```suggestion\nnew\n```';
      const id = await pullRequests.postReview(pull.number, {
        commit: await pull.head(),
        body: 'Two fixes <!-- review -->',
        suggestions: [
          { file: 'b.txt', line: 1, endLine: 1, body },
          { file: 'b.txt', line: 2, endLine: 3, body },
        ],
      });
      expect(id).toEqual(expect.any(String));
      expect(await pullRequests.findReview(pull.number, '<!-- review -->')).toBe(id);
      const comments = [1, 3].map((line) => ({ path: 'b.txt', line, body: expect.stringContaining(body) }));
      expect(await pull.reviews()).toMatchObject([{ body: 'Two fixes <!-- review -->', comments }]);
    });

    it('asks those who can review, whoever else is named', async () => {
      expect(await pullRequests.requestReview(pull.number, [pull.author, 'no-one', 'writer'])).toEqual(['writer']);
      expect(await pull.requestedReviewers()).toEqual(['writer']);
    });

    it('lands one signed commit however often it tries, and none on a branch that moved', async () => {
      const fixed = await open('fixed');
      const where = { branch: 'fixed', baseCommit: await fixed.head(), expect: 'base' };
      const landed = await land(access, where);
      expect(await land(access, where)).toEqual(landed);
      expect((await fixed.commits()).slice(1)).toMatchObject([{ id: landed.commit, signed: true }]);
      expect(await fixed.read('fix.txt')).toBe('fixé\r\n');

      const forced = await fixed.forcePush({ 'c.txt': 'c' });
      expect(await land(access, where)).toEqual({ moved: true });
      expect(await fixed.head()).toBe(forced);
    });

    it('tells of a push to a branch, and of its deletion', async () => {
      const told = async () =>
        (await driver.deliveries()).filter(
          ({ event, payload }) =>
            driver.forge.repositoryKeyOf(event, payload) === key &&
            driver.forge.branchIn(event, payload) === 'stable/2',
        );
      await driver.repository.pushTo('stable/2', { 's.txt': 's' });
      await eventually(async () => expect(await told()).toHaveLength(1));
      await driver.repository.deleteBranch('stable/2');
      await eventually(async () => expect((await told()).length).toBeGreaterThan(1));
    });

    describe("with a pull request of Suture's own", () => {
      const content = { title: '[Suture] Fix é', body: 'Line\n\n<!-- mark -->', draft: false };
      const rowOf = async ({ number }) =>
        (await driver.repository.listPullRequests()).find((it) => it.number === number);
      async function openOwn(branch, more) {
        const patch = [{ path: `${branch}.txt`, beforeHash: null, content: 'fixed' }];
        const { commit } = await land(access, { branch, patch, baseCommit: await mainHead(), expect: 'absent' });
        return { commit, opened: await pullRequests.open({ branch, base: 'main', ...content, ...more }) };
      }

      it("opens it once, finds it and no one else's, edits it and labels it", async () => {
        const branch = 'suture/one';
        expect([await pullRequests.findByBranch(branch), await pullRequests.findByBranch('topic/a')]).toEqual([
          undefined,
          undefined,
        ]);
        const { opened } = await openOwn(branch, { draft: true });
        expect(opened).toMatchObject({
          draft: true,
          url: expect.stringMatching(`^${driver.repository.url}/pulls?/${opened.number}$`),
        });
        expect(await rowOf(opened)).toMatchObject({
          draft: true,
          body: content.body,
          branch,
          base: 'main',
          author: driver.botLogin,
        });
        expect(await pullRequests.findByBranch(branch)).toEqual(opened);
        await expect(pullRequests.open({ branch, base: 'main', ...content })).rejects.toThrow('already exists');

        const edited = { title: 'Other', body: 'x'.repeat(pullRequests.maxBodyLength), draft: false };
        expect(await pullRequests.edit(opened.number, edited)).toEqual({ ...opened, draft: false });
        expect(await rowOf(opened)).toMatchObject(edited);
        expect(await pullRequests.edit(opened.number, { ...content, title: 'é'.repeat(300), draft: true })).toEqual(
          opened,
        );

        await Promise.all([opened, pull].map(({ number }) => pullRequests.addLabels(number, ['security', 'area/a b'])));
        await pullRequests.addLabels(opened.number, ['security']);
        await pullRequests.addLabels(opened.number, []);
        expect((await rowOf(opened)).labels.toSorted()).toEqual(['area/a b', 'security']);
      });

      it('replaces its commit with a signed one on a newer base, and it stays open', async () => {
        const branch = 'suture/two';
        const { opened, commit } = await openOwn(branch);
        const where = {
          branch,
          baseCommit: await driver.repository.push({ 'later.txt': 'l' }),
          expect: { replacing: commit },
        };
        const landed = await land(access, where);
        expect(await land(access, where)).toEqual(landed);
        const own = await driver.repository.pullRequest(opened.number);
        expect(await own.commits()).toMatchObject([{ id: landed.commit, signed: true }]);
        expect(await pullRequests.standing(opened.number)).toMatchObject({
          state: 'open',
          headCommit: landed.commit,
        });
        expect(await land(access, { ...where, message: 'Other', marker: 'Other' })).toEqual({ moved: true });
      });

      it('tells of its closing, reopening and merging', async () => {
        const { opened, commit } = await openOwn('suture/three');
        const { number } = opened;
        const own = await driver.repository.pullRequest(number);
        const types = async () => (await toldByWebhooks(own)).map(({ type }) => type);
        await eventually(async () => expect(await types()).toContain('push'));
        const { untilMs } = await pullRequests.poll(Date.now() - 1000);
        await pullRequests.close(number);
        await eventually(async () => expect((await types()).at(-1)).toBe('closed'));
        expect((await pullRequests.poll(untilMs)).activities).toContainEqual({ type: 'closed', pullRequest: number });
        expect(await pullRequests.standing(number)).toMatchObject({ state: 'closed' });

        await own.reopen();
        await eventually(async () => expect((await types()).at(-1)).toBe('push'));
        await own.merge();
        await eventually(async () => expect((await types()).at(-1)).toBe('closed'));
        await pullRequests.close(number);
        expect(await access.deleteBranch(land.mirror(), 'suture/three', commit)).toBe(true);
        expect(await driver.repository.branches()).not.toContain('suture/three');
        expect(await pullRequests.standing(number)).toMatchObject({
          state: 'merged',
          headCommit: commit,
          merge: { commit: await mainHead(), by: expect.stringMatching(/./), bySuture: false },
        });
        expect(await pullRequests.findByBranch('suture/three')).toEqual(opened);
      });

      it("reads the latest of each job of CI, with Suture's own check left out and a namesake's not", async () => {
        const { opened, commit } = await openOwn('suture/ci');
        const { repository, forge } = driver;
        const check = (conclusion) => {
          const words = { title: 'Title', summary: 'Summary', annotations: [] };
          const own = { externalId: conclusion, pullRequest: opened.number, commit, conclusion, ...words };
          return pullRequests.writeCheck(own, { isRetry: false });
        };
        const after = async (report) => (await report, judgeCi(commit, await access.ci(commit)).status);

        expect(await after(check('success'))).toBe(CheckStatus.DID_NOT_RUN);
        expect(await after(repository.setCi(commit, 'success', 'Suture'))).toBe(CheckStatus.DID_NOT_RUN);
        expect(await after(repository.setCi(commit, 'pending', 'unit'))).toBe(CheckStatus.PENDING);
        expect(await after(repository.setCi(commit, 'error', 'unit'))).toBe(CheckStatus.FAIL);
        expect(await after(repository.setCi(commit, 'success', 'lint'))).toBe(CheckStatus.FAIL);
        expect(await after(repository.setCi(commit, 'success', 'unit'))).toBe(CheckStatus.PASS);
        expect(await after(check('failure'))).toBe(CheckStatus.PASS);
        await repository.setCi(commit, 'failure', 'Suture');
        expect(await after(check('neutral'))).toBe(CheckStatus.FAIL);

        await eventually(async () => {
          const told = (await driver.deliveries()).filter((it) => forge.ciCommitIn(it.event, it.payload) === commit);
          expect(told.map(({ event, payload }) => forge.repositoryKeyOf(event, payload))).toContain(key);
        });
      });

      it('merges by a method that is allowed, and says why it merges no draft, closed or protected one', async () => {
        const propose = async (branch, more) => {
          const { opened, commit } = await openOwn(branch, more);
          return { number: opened.number, branch, base: 'main', head: commit };
        };
        const mirror = land.mirror();
        const [first, second] = [await propose('suture/draft', { draft: true }), await propose('suture/protected')];
        expect(await access.merge(mirror, first)).toMatchObject({ outcome: 'draft' });
        await pullRequests.edit(first.number, content);
        expect(await access.merge(mirror, { ...first, base: 'stable' })).toMatchObject({ outcome: 'retargeted' });
        await driver.repository.allowOnlySquash();
        const { outcome, merge } = await access.merge(mirror, first);
        expect([outcome, merge.commit]).toEqual(['merged', await mainHead()]);

        await driver.repository.requireReview();
        expect(await access.merge(mirror, second)).toEqual({
          outcome: 'protected',
          reason: expect.stringMatching(/approv/),
        });
        await pullRequests.close(second.number);
        expect(await access.merge(mirror, second)).toMatchObject({ outcome: 'closed' });
        expect(await mainHead()).toBe(merge.commit);
      });
    });
  });
}
