import { eventually } from '#testing';
import { python, WEAK_YAML } from '../fixtures/code.js';
import { connected } from '../fixtures/fixes.js';
import { mutate, refusalOf } from '../fixtures/mutate.js';

const APP = python(WEAK_YAML);

export function describeContributors(getWorld) {
  describe('who may fix and approve', () => {
    let world;
    beforeAll(() => void (world = getWorld()));
    const configure = (input, caller = world) => refusalOf(caller, `configureOrganisation(input: { ${input} })`);
    afterEach(() => configure('holds: AUTOMATIC, selfApproval: true'));

    async function findingsIn(repository, count) {
      await repository.hasFindings(count);
      const filter = `{ repositoryId: "${repository.id}", kind: CODE }`;
      return (await world.graphql(`{ findings(filter: ${filter}) { nodes { id } } }`)).nodes.map(({ id }) => id);
    }
    const start = async (caller, call) => (await mutate(caller, call, '... on Run { id }')).id;
    const heldFix = (caller, runId) =>
      eventually(async () => {
        const run = await caller.graphql(`{ run(id: "${runId}") { status approval { id runId digest } } }`);
        expect(run.status).toBe('AWAITING_APPROVAL');
        return run.approval;
      });
    const approve = (caller, { id, digest }) => refusalOf(caller, `grantApproval(id: "${id}", digest: "${digest}")`);
    const preview = (caller, filter = '{}') =>
      caller.graphql(`{ previewBatch(input: { filter: ${filter} }) { id pullRequests { repositoryId } } }`);
    const startBatch = (caller, { id }) => mutate(caller, `startBatch(previewId: "${id}")`, '... on Batch { id }');

    it("opens a contributor's fix unless holds are binding, and keeps a team contributor to their teams", async () => {
      const files = { ...(await world.user.files(['merge'])), 'a.py': APP, 'b.py': APP };
      const [ours, theirs] = await Promise.all([connected(world, files), connected(world, files)]);
      const [[first, second], [foreign]] = await Promise.all([findingsIn(ours, 3), findingsIn(theirs, 3)]);
      await world.cli('teams', 'add', 'Shop', '--repo', ours.id);
      const member = await world.as('team-contributor', { teams: ['shop'] });

      await configure('holds: HOLD');
      expect(await refusalOf(member, `fixNow(input: { id: "${first}", hold: true })`)).toBe('FORBIDDEN');
      await expect(member.graphql('{ previewBatch(input: { hold: true }) { id } }')).rejects.toThrow('always opens');
      expect((await ours.ended(await start(member, `fixNow(input: { id: "${first}" })`))).status).toBe('COMPLETED');
      await configure('holds: BINDING');
      const theirPreview = await preview(world, `{ ids: ["${foreign}"] }`);
      const theirBatch = await startBatch(world, theirPreview);
      const held = await heldFix(member, await start(member, `fixNow(input: { id: "${second}", hold: false })`));
      expect([await approve(member, held), await refusalOf(member, `discardApproval(id: "${held.id}")`)]).toEqual([
        'FORBIDDEN',
        'FORBIDDEN',
      ]);
      expect(ours.forge.listPullRequests()).toHaveLength(1);
      await theirs.reaches('AWAITING_APPROVAL');
      const [{ runId: theirRunId }] = await theirs.requests();

      const paged = ['findings', 'remediations', 'coverage', 'approvals', 'fixRequests', 'inventory(package: "merge")'];
      const lists = [
        ...paged.map((list) => `${list} { nodes { repositoryId } }`),
        'repositories(first: 1000) { nodes { id } }',
        'runs { nodes { repository { id } } }',
        'exportFindings(format: CSV) { text }',
        'previewBatch(input: {}) { pullRequests { repositoryId } }',
      ];
      for (const list of lists) {
        const seen = await Promise.all(
          [world, member].map(async (caller) => JSON.stringify(await caller.graphql(`{ ${list} }`))),
        );
        const marks = list.startsWith('export') ? [first, foreign] : [ours.id, theirs.id];
        expect([list, ...seen.flatMap((text) => marks.map((mark) => text.includes(mark)))]).toEqual([
          list,
          true,
          true,
          true,
          false,
        ]);
      }
      const theirApproval = await heldFix(world, theirRunId);
      expect(
        await member.graphql(`{
          finding(id: "${foreign}") { id } run(id: "${theirRunId}") { id } repository(id: "${theirs.id}") { id }
          approval(id: "${theirApproval.id}") { id } batch(id: "${theirBatch.id}") { id } batches { nodes { id } }
          fixes(repositoryId: "${theirs.id}") { nodes { id } }
        }`),
      ).toEqual({
        finding: null,
        run: null,
        repository: null,
        approval: null,
        batch: null,
        batches: { nodes: [] },
        fixes: { nodes: [] },
      });
      const unknown = [
        `fixNow(input: { id: "${foreign}" })`,
        `rerun(id: "${theirRunId}")`,
        `cancelRun(id: "${theirRunId}")`,
        `cancelBatch(id: "${theirBatch.id}")`,
      ];
      for (const call of unknown) expect([call, await refusalOf(member, call)]).toEqual([call, 'NOT_FOUND']);
      expect(await refusalOf(member, `startRun(input: { repositoryId: "${theirs.id}", goal: SCAN })`)).toBe(
        'FORBIDDEN',
      );
      expect((await startBatch(member, theirPreview)).code).toBe('FORBIDDEN');

      await world.cli('teams', 'set', 'shop', '--add-repo', theirs.id, '--remove-repo', ours.id);
      expect(await member.cliJson('teams', 'list')).toMatchObject([{ name: 'Shop', repositoryIds: [theirs.id] }]);
      expect(await refusalOf(member, `cancelBatch(id: "${theirBatch.id}")`)).toBeUndefined();
      await world.cli('teams', 'delete', 'shop');
      expect(await member.list('repositories', 'id')).toEqual([]);
      await mutate(world, `discardApproval(id: "${held.id}")`);
    });

    it("can forbid approving one's own Fix Now, Re-run or batch, with any token", async () => {
      const repository = await connected(world, { 'a.py': APP, 'b.py': APP });
      const [first, second] = await findingsIn(repository, 2);
      const [ann, ben] = [await world.as('administrator'), await world.as('administrator')];
      const { token } = await mutate(
        world,
        `createToken(input: { role: ADMINISTRATOR, member: "${ann.id}" })`,
        '... on ApiToken { token }',
      );
      await world.cli('settings', 'set', '--holds', 'hold', '--no-self-approval');
      expect(await configure('selfApproval: true', ann)).toBe('FORBIDDEN');

      await startBatch(ann, await preview(ann, `{ ids: ["${second}"] }`));
      await repository.reaches('AWAITING_APPROVAL');
      const ofBatch = await heldFix(ann, (await repository.requests())[0].runId);
      const fixedNow = await heldFix(ann, await start(ann, `fixNow(input: { id: "${first}" })`));
      for (const own of [ofBatch, fixedNow]) expect(await approve(world.withToken(token), own)).toBe('OWN_REQUEST');

      await mutate(ann, `discardApproval(id: "${fixedNow.id}")`);
      await repository.reaches('AWAITING_APPROVAL', 'ENDED');
      const again = await heldFix(ben, await start(ben, `rerun(id: "${fixedNow.runId}")`));
      expect([await approve(ben, again), await approve(ann, again), await approve(ben, ofBatch)]).toEqual([
        'OWN_REQUEST',
        undefined,
        undefined,
      ]);
      await repository.reaches('OPEN', 'ENDED', 'OPEN');
    });
  });
}
