import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '#testing';

/** GitHub's operations that change nothing. */
const READ = /^(git\/fetch|apps\/|graphql\/nodes|[\w-]+\/(get|list|compare|diff))/;

export function describeOrganisation(getWorld) {
  describe('an administrator', () => {
    let world;
    const configure = (input) =>
      world.graphql(
        `mutation ($input: ConfigureOrganisationInput!) {
          configureOrganisation(input: $input) { ... on Organisation { id } ... on Refusal { code message } }
        }`,
        { input },
      );
    const configureDefaults = (input) =>
      world.graphql(
        `mutation ($input: ConfigureDefaultsInput!) {
          configureDefaults(input: $input) { ... on Organisation { id } ... on Refusal { code message } }
        }`,
        { input },
      );
    const named = async (name) => (await world.list(`repositories(named: ["${name}"])`, 'id state'))[0];

    beforeAll(() => void (world = getWorld()));
    afterEach(async () => {
      const dueDays = { critical: 7 };
      await configure({
        paused: false,
        enabledPatterns: [],
        holds: 'AUTOMATIC',
        template: '',
        history: false,
        dueDays,
      });
      await configureDefaults({ inherit: ['commitPrefix', 'labels', 'maxRounds', 'excludedPaths'] });
    });

    it('sets defaults, which a repository follows where it has no value of its own', async () => {
      const pull = await world.pullRequest({ settings: { commitPrefix: 'own:', maxRounds: 7 } });
      world.connectedIds.push(pull.repositoryId);
      const options = ['--commit-prefix', 'shared:', '--max-rounds', '4', '--exclude', 'test/**,*.{a,b}'];
      expect(await world.cliJson('settings', 'defaults', 'set', ...options)).toMatchObject({
        excludedPaths: ['test/**', '*.{a,b}'],
        own: ['maxRounds', 'commitPrefix', 'excludedPaths'],
      });
      const { stdout } = await world.cli('repo', 'set', pull.repositoryId, '--inherit', 'commit-prefix');
      expect(stdout).toMatch(/^\* Max rounds +7$/m);
      expect(stdout).toMatch(/^ {2}Commit prefix +shared:$/m);
      await pull.comment('writer', '@suture');
      await eventually(() => expect(pull.fixCommits()[0].message).toMatch(/^shared: Fix/));
    });

    it('turns repositories on by pattern, those that appear later too, but none that was turned off singly', async () => {
      const files = await world.user.files(['merge']);
      const appear = async (name) => {
        const repository = world.github.createRepository(name, files);
        await repository.announceCreation();
        return Object.assign(repository, { sutureId: await eventually(async () => (await named(name)).id) });
      };
      const [shop, spared] = [
        await appear('Pattern/Shop'),
        await appear('pattern/spared'),
        await appear('pattern/x-old'),
      ];
      await world.configure({ repositoryId: spared.sutureId, enabled: false });
      await world.cli('repo', 'on', 'PATTERN/*');
      expect(await world.cliJson('repo', 'off', '*-old')).toMatchObject([{ name: 'pattern/x-old', state: 'off' }]);
      const later = await appear('pattern/later');

      for (const { sutureId } of [shop, later]) {
        await eventually(async () =>
          expect(await world.list(`runs(repositoryId: "${sutureId}")`, 'status')).toEqual([{ status: 'COMPLETED' }]),
        );
      }
      await shop.archive();
      await eventually(async () => expect((await named('pattern/shop')).state).toBe('ARCHIVED'));
      const { stdout } = await world.cli('repo', 'list');
      const states = [...stdout.matchAll(/^\w+ +pattern\/(\S+) +github +(\w+)/gim)].map(([, name, state]) => [
        name,
        state,
      ]);
      expect(Object.fromEntries(states)).toEqual({ Shop: 'archived', later: 'on', spared: 'off', 'x-old': 'off' });
    });

    it("changes the organisation's settings, with a template from a file", async () => {
      const file = join(world.user.home, 'template.md');
      writeFileSync(file, '\uFEFF## Why\r\n\r\n- [ ] Tested ✅\r\n');
      const options = ['--template-file', file, '--holds', 'binding', '--history', '--due-days', 'critical=3'];
      expect(await world.cliJson('settings', 'set', ...options)).toMatchObject({
        template: '## Why\n\n- [ ] Tested ✅',
        holds: 'binding',
        footer: true,
        history: true,
        dueDays: { critical: 3, high: 30 },
      });
    });

    it.each([
      [configure, { template: 'é'.repeat(5001) }, 'has 5,001 characters'],
      [configure, { template: 'a\0' }, 'no control character'],
      [configure, { footer: false, history: true }, 'needs the footer'],
      [configure, { dueDays: { high: 0 } }, 'from 1 to 3650'],
      [configure, { addedPatterns: ['acme/{a,b}'] }, 'only wildcards'],
      [configureDefaults, { trackedBranches: ['release/*'] }, 'with no wildcard'],
      [configureDefaults, { trackedBranches: ['a..b'] }, 'names of branches'],
      [configureDefaults, { excludedPaths: ['../x'] }, 'within the repository'],
      [configureDefaults, { labels: ['a,b'] }, 'with no comma'],
      [configureDefaults, { inherit: ['colour'] }, 'must name settings'],
      [configureDefaults, { inherit: ['labels'], labels: [] }, 'cannot both'],
    ])('is told why a setting is refused (%#)', async (send, input, cause) => {
      expect(await send(input)).toEqual({ code: 'INVALID_INPUT', message: expect.stringContaining(cause) });
    });

    it('pauses every write to the forge, even one that was waiting for a rate limit, and loses none', async () => {
      const [pull, limited] = [await world.pullRequest(), await world.pullRequest()];
      world.connectedIds.push(pull.repositoryId, limited.repositoryId);
      const held = world.github.hold('issues/create-comment', 'before');
      await limited.comment('writer', '@suture help');
      await held.reached;
      expect((await world.cli('pause')).stdout).toContain('Paused');
      const { length } = world.github.requests;
      held.fail(403, { message: 'You have exceeded a secondary rate limit.', headers: { 'retry-after': '1' } });

      await pull.comment('writer', '@suture');
      await eventually(async () => {
        const { events } = (await pull.runs()).find(({ goal }) => goal === 'FIX');
        expect(events.map(({ type }) => type)).toContain('PublicationRequested');
      });
      expect(world.github.requests.slice(length).filter((operation) => !READ.test(operation))).toEqual([]);
      expect([...pull.replies(), ...limited.replies(), ...pull.fixCommits()]).toEqual([]);

      await world.cli('resume');
      await eventually(() => {
        expect(pull.replies()).toEqual([expect.stringContaining('Fixed 1 of 1')]);
        expect(pull.checks()).toMatchObject([{ commit: pull.head(), conclusion: 'success' }]);
      });
      expect(pull.fixCommits()).toHaveLength(1);
      await eventually(() => expect(limited.replies()).toHaveLength(1));
      // The scan of a repository that another test deleted may be parked.
      expect((await world.cliJson('parked', 'list')).filter(({ service }) => service === 'forges')).toEqual([]);
    });
  });
}
