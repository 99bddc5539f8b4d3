import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { eventually, startSnyk } from '#testing';

/** An administrator's side of a running install. It leaves Snyk disconnected. */
export function describeSettings(getWorld) {
  describe('an administrator', () => {
    let world;
    beforeAll(() => void (world = getWorld()));

    const environment = () => ({ SUTURE_URL: world.url, SUTURE_TOKEN: world.env.SUTURE_ADMIN_TOKEN });
    const cliWithInput = (input, ...args) =>
      new Promise((done) => {
        const env = { ...world.user.env, ...environment() };
        const report = (error, stdout, stderr) => done({ code: error?.code ?? 0, stdout, stderr });
        execFile(resolve('bin/suture'), args, { env }, report).stdin.end(input);
      });
    const configure = (input) =>
      world.graphql(
        `mutation ($input: ConfigureRepositoryInput!) {
          configureRepository(input: $input) { ... on Repository { id } ... on Refusal { code message } }
        }`,
        { input },
      );
    const connectLocal = async () => (await world.connect({ address: (await world.user.project()).dir })).id;

    it('adds a repository with settings, changes some by its name, and keeps the rest', async () => {
      const { url } = world.github.createRepository('configured', { 'README.md': '' });
      const added = await world.cliJson(
        'repo',
        'add',
        url,
        '--mode',
        'advisory',
        '--max-iterations',
        '5',
        '--max-rounds',
        '2',
        '--trusted-requesters',
        'renovate[bot],@writer',
        '--reviewers',
        'reader',
        '--scan-on-push',
        '--commit-prefix',
        'fix(deps):',
        '--sign-off',
        '--kinds',
        'builtin=dependency',
      );
      const settings = {
        enabled: true,
        mode: 'advisory',
        maxIterations: 5,
        maxRounds: 2,
        trustedRequesters: ['renovate[bot]', 'writer'],
        commitPrefix: 'fix(deps):',
        signOff: true,
      };
      const builtin = { type: 'builtin', kinds: ['dependency'] };
      expect(added).toMatchObject({ ...settings, scanners: [builtin], reviewers: ['reader'], scanOnPush: true });

      const changed = await world.cliJson(
        'repo',
        'set',
        added.name.toUpperCase(),
        '--no-scan-on-push',
        '--reviewers',
        '',
        '--scanner',
        'builtin,dependabot',
        '--semgrep',
        'rules',
        '--sarif',
        'Lint=lint "two words"',
      );
      expect(changed).toMatchObject({ ...settings, reviewers: [], scanOnPush: false });
      expect(changed.scanners).toMatchObject([
        builtin,
        { type: 'dependabot' },
        { type: 'semgrep', rules: ['rules'] },
        { type: 'sarif', name: 'Lint', command: ['lint', 'two words'] },
      ]);
      expect((await world.cli('repo', 'show', added.id)).stdout).toMatch(/semgrep \(rules: rules\).*Max rounds +2\n/s);
    });

    it('is told why a setting is refused, and nothing changes', async () => {
      const repositoryId = await connectLocal();
      const refusals = [
        [{ maxIterations: 101 }, 'maxIterations must be a whole number from 1 to 100'],
        [{ commitPrefix: 'one\ntwo' }, 'commitPrefix must be one line'],
        [{ reviewers: ['two words'] }, 'reviewers must be logins'],
        [{ scanners: [{ type: 'SEMGREP', rules: [''] }] }, "scanner's rules is one line"],
        [{ scanners: [{ type: 'DEPENDABOT' }] }, 'only for a repository on GitHub'],
        [{ scanners: [{ type: 'SNYK' }] }, 'suture snyk connect'],
      ];
      for (const [change, cause] of refusals) {
        expect((await configure({ repositoryId, maxRounds: 9, ...change })).message).toContain(cause);
      }
      const { maxRounds, scanners } = await world.cliJson('repo', 'show', repositoryId);
      expect({ maxRounds, scanners }).toMatchObject({ maxRounds: 3, scanners: [{ type: 'builtin' }] });

      const undo = `mutation { startRun(input: { repositoryId: "${repositoryId}", goal: UNDO }) { ... on Refusal { message } } }`;
      expect((await world.graphql(undo)).message).toContain('@suture undo');
    });

    it('connects Snyk with a token that is never shown again, and removes it', async () => {
      const snyk = await startSnyk();
      const connect = ['snyk', 'connect', '--organisation', snyk.organisationId, '--api-url', snyk.apiUrl];
      const refused = await world.user.suture({ dir: world.user.home }, connect, {
        ...environment(),
        SNYK_TOKEN: 'a-wrong-token',
      });
      expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/^BAD_SNYK_TOKEN/) });
      const misplaced = await world.cli(...connect, `--token=${snyk.token}`);
      expect(misplaced).toMatchObject({ code: 2, stderr: expect.stringContaining('SNYK_TOKEN') });
      const connected = await cliWithInput(`${snyk.token}\r\n`, ...connect);
      expect(connected).toMatchObject({ code: 0, stdout: expect.stringContaining(snyk.organisationName) });
      await snyk.close();

      const shown = await world.cliJson('snyk', 'show');
      expect(shown).toMatchObject({ organisationId: snyk.organisationId, connectedBy: 'member:owner' });
      const repositoryId = await connectLocal();
      expect(await configure({ repositoryId, scanners: [{ type: 'SNYK' }] })).toEqual({ id: repositoryId });

      expect((await world.cli('snyk', 'disconnect')).code).toBe(0);
      expect(await world.graphql('{ snykConnection { id } }')).toBeNull();
      await eventually(() => expect(JSON.stringify(world.spans)).toContain('DisconnectSnyk'));
      const log = readFileSync(join(world.env.SUTURE_DATA, 'suture.log'), 'utf8');
      const everything = JSON.stringify([refused, misplaced, connected, shown, world.spans, log]);
      for (const token of [snyk.token, 'a-wrong-token']) expect(everything).not.toContain(token);
    });

    it('gets the patch of a fix that was not committed, in the terminal, and not by what its events say', async () => {
      const project = await world.user.project('merge');
      const { id: repositoryId } = await world.connect({ address: project.dir, mode: 'ADVISORY' });
      const { id } = await world.graphql(
        `mutation { startRun(input: { repositoryId: "${repositoryId}", goal: FIX }) { ... on Run { id } } }`,
      );
      const { patch, events } = await eventually(async () => {
        const run = await world.graphql(`{ run(id: "${id}") { status patch events { type json } } }`);
        expect(run.status).toBe('COMPLETED');
        return run;
      });
      const { diffBlob } = JSON.parse(events.find(({ type }) => type === 'VerdictReached').json);
      expect(patch).toContain('1.0.1');
      expect((await fetch(`${world.url}/patch?run=${id}&diff=${diffBlob}`)).status).toBe(404);

      project.write({ 'shown.txt': (await world.cli('runs', 'show', id)).stdout });
      project.git('apply', 'shown.txt');
      expect(world.user.locked(project, 'merge')).toBe('1.0.1');
    });
  });
}
