import { eventually } from '#testing';
import { python, WEAK_YAML } from '../fixtures/code.js';
import { connected } from '../fixtures/fixes.js';
import { mutate } from '../fixtures/mutate.js';

const DAY_MS = 86_400_000;
const APP = `${python(WEAK_YAML)}\n\n\n\nLAST = 1\n`;

export function describeHolds(getWorld) {
  describe('a held fix', () => {
    let world;
    beforeAll(() => void (world = getWorld()));
    const configure = (input) => mutate(world, `configureOrganisation(input: { ${input} })`);
    afterEach(() => configure('holds: AUTOMATIC, paused: false'));
    const approve = ({ id, digest }) => world.cliJson('approvals', 'approve', id, '--digest', digest);

    async function held(...options) {
      const repository = await connected(world, { 'app.py': APP });
      const { id: runId, status } = await repository.fix(null, ...options);
      expect([status, repository.forge.branches()]).toEqual(['awaiting-approval', ['main']]);
      return { ...repository, runId, approval: await repository.awaited(runId) };
    }

    it('waits with nothing pushed, and opens when that digest is approved', async () => {
      await world.cli('settings', 'set', '--holds', 'hold');
      const { id, forge, approval, runId, fix } = await held();
      expect(await world.cliJson('approvals', 'list', '--repo', id)).toMatchObject([
        { id: approval.id, digest: approval.digest, runId },
      ]);
      expect((await world.cli('approvals', 'show', approval.id)).stdout).toMatch(/^\+.*safe_load/m);
      expect(await fix(null, '--open')).toMatchObject({ code: 'AWAITING_APPROVAL' });
      expect(await approve({ ...approval, digest: 'sha256:other' })).toMatchObject({ code: 'DIGEST_MISMATCH' });

      await world.pass(DAY_MS);
      expect(await approve(approval)).toMatchObject({ status: 'approved' });
      expect(forge.listPullRequests()).toMatchObject([
        { title: expect.stringMatching(/^\[Suture\] Fix .* in app\.py\(\d+\)$/) },
      ]);
      expect([await approve(approval), await world.cliJson('approvals', 'list', '--repo', id)]).toMatchObject([
        { code: 'NOT_WAITING' },
        [],
      ]);
    });

    it('is checked again as merged onto a branch that has moved', async () => {
      const { forge, approval, runId, ended } = await held('--hold');
      const moved = await forge.pushTo('main', { 'app.py': APP.replace('LAST = 1', 'LAST = 2') });
      await approve(approval);
      const again = await ended((await ended(runId)).continuedAs);
      expect(again.events).toContainEqual({ type: 'VerdictReached' });
      const pullRequest = forge.pullRequest(1);
      expect(forge.git.git('rev-parse', `${pullRequest.head()}^`)).toBe(moved);
      expect(pullRequest.read('app.py')).toMatch(/safe_load.*LAST = 2/s);
    });

    it('is not published when it no longer passes there', async () => {
      const { forge, approval, runId, ended, reaches } = await held('--hold');
      await forge.pushTo('main', { 'app.py': APP.replace(/yaml\.load.*/, '$&  # Ours.') });
      await world.cli('approvals', 'approve', approval.id, '--digest', approval.digest);
      const first = await ended(runId);
      // The scan of the push may call it off first, as the line is another finding now.
      const last = first.continuedAs ? await ended(first.continuedAs) : first;
      expect(last.reason).toMatch(/no longer/);
      await reaches('ENDED');
      expect(forge.branches()).toEqual(['main']);
    });

    it('is never seen when discarded, and a re-run can override the default', async () => {
      await configure('holds: HOLD');
      const { forge, approval, runId, ended } = await held();
      expect(await world.cliJson('approvals', 'discard', approval.id)).toMatchObject({ status: 'discarded' });
      expect([(await ended(runId)).status, forge.branches()]).toEqual(['CANCELLED', ['main']]);
      expect(await world.cliJson('runs', 'rerun', runId, '--open')).toMatchObject({ status: 'completed' });
      expect(forge.listPullRequests()).toHaveLength(1);
    });

    it('cannot be avoided when holds are binding, even by a run begun before, warns after 18 days, and is cancelled for good after 21', async () => {
      const { forge, fix, awaited, run, ended } = await connected(world, { 'app.py': APP });
      await configure('paused: true');
      const { id: runId } = await fix(null, '--open', '--no-wait');
      await eventually(async () => expect((await run(runId)).events).toContainEqual({ type: 'PublicationRequested' }));
      await configure('holds: BINDING, paused: false');
      const approval = await awaited(runId);
      await world.pass(18 * DAY_MS);
      await eventually(async () => expect((await run(runId)).events).toContainEqual({ type: 'ApprovalExpiring' }));
      expect((await run(runId)).status).toBe('AWAITING_APPROVAL');
      await world.pass(3 * DAY_MS);
      expect(await ended(runId)).toMatchObject({
        status: 'CANCELLED',
        approval: { status: 'EXPIRED' },
        events: expect.arrayContaining([{ type: 'ApprovalExpired' }]),
      });
      expect(await approve(approval)).toMatchObject({ code: 'NOT_WAITING' });

      const afresh = await world.cliJson('runs', 'rerun', runId, '--open');
      expect([afresh.status, forge.branches()]).toEqual(['awaiting-approval', ['main']]);
      await world.cli('runs', 'cancel', afresh.id);
      await eventually(async () => expect((await run(afresh.id)).approval.status).toBe('CANCELLED'));
    });
  });
}
