import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { eventually, GitRepository, lockedIn, User } from '#testing';
import { startDatabase, withDatabase } from './fixtures/database.js';
import { launch } from './fixtures/program.js';

const READY = /Suture is ready at (\S+)/;

let user, data;
beforeAll(async () => {
  user = await User.start();
  data = join(user.home, 'data');
});
afterAll(() => user.stop());

const up = (args, env = user.env) =>
  launch(resolve('bin/suture'), ['up', '--data', data, '--port', '0', ...args], { env });
const rows = async (group) =>
  JSON.parse(
    (await user.suture({ dir: user.home }, [group, 'list', '--format', 'json'], { SUTURE_DATA: data })).stdout,
  );
const processesOnData = () =>
  execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(data));

// These are one story, in order, as each start takes seconds.
describe('suture up', () => {
  let suture, url, runs, project;

  it('fixes the example on its first start, with no OSV data but its own', async () => {
    const nowhere = user.folder().dir;
    // The example's packages are real ones, so this start uses the machine's own npm registry.
    suture = up([], { ...process.env, SUTURE_ADVISORIES: nowhere });
    url = await suture.printed(READY);
    expect(await suture.printed(/Console +(\S+)/)).toContain(`${url}/sign-in#`);
    expect(suture.output).toMatch(/lodash.*Verified fix.*Fixed 4 of 4 findings/s);
    const [, branch, dir] = /on the branch (suture\/\S+) of (.+)/.exec(suture.output);
    expect(new GitRepository(dir).git('diff', '--name-only', 'main', branch)).toContain('package-lock.json');
    expect(readFileSync(join(data, 'suture.log'), 'utf8').match(/.*"level":"error".*/g)).toBeNull();
  }, 300_000);

  it("applies the example's advisories to no other repository, and says what is missing", async () => {
    const example = new GitRepository(/on the branch \S+ of (.+)/.exec(suture.output)[1]);
    const files = Object.fromEntries(
      ['package.json', 'package-lock.json'].map((file) => [file, example.read('main', file)]),
    );
    const cli = (...args) => user.suture({ dir: user.home }, args, { SUTURE_DATA: data });
    const [, id] = /runs show (\w+)/.exec(
      (await cli('repo', 'add', GitRepository.create(files, user.folder().dir).dir)).stdout,
    );
    await eventually(async () =>
      expect((await cli('runs', 'show', id)).stdout).toMatch(/Not scanned.*SUTURE_ADVISORIES/s),
    );
    runs = await rows('runs');
    expect(runs.map(({ findingCount }) => findingCount)).toEqual([0, 4]);
  });

  it('refuses a second copy on the same data, and a port that is taken', async () => {
    const [second, samePort] = [up([]), up(['--data', user.folder().dir, '--port', new URL(url).port])];
    expect([await second.exited, await samePort.exited]).toEqual([2, 2]);
    expect(second.output).toContain(`Another Suture is already running on ${data}`);
    expect(samePort.output).toMatch(/port \d+: it is already in use. Choose another with --port/);
    expect(await rows('runs')).toEqual(runs);
  });

  it('stops every child on Ctrl-C', async () => {
    expect(processesOnData().join()).toMatch(/pglite-process/);
    expect(await suture.stop('SIGINT')).toBe(0);
    expect(processesOnData()).toEqual([]);
  });

  it('has everything on the next start, and does not fix the example again', async () => {
    suture = up([]);
    await suture.printed(READY);
    expect([suture.output.includes('Remediating'), await rows('runs')]).toEqual([false, runs]);
  });

  it('leaves no child when it is killed outright, and then starts again', async () => {
    await suture.stop('SIGKILL');
    await eventually(() => expect(processesOnData()).toEqual([]));
    project = await user.project('merge');
    const folder = user.folder();
    folder.write(await user.files(['parser']));
    suture = up([project.dir, folder.dir]);
    await suture.printed(READY);
    expect((await rows('runs')).slice(2)).toEqual(runs);

    const [, branch] = project.branches();
    expect(suture.output).toContain(`The fix is on the branch ${branch} of ${project.dir}`);
    expect(lockedIn(project.read(branch, 'package-lock.json'), 'merge')).toBe('1.0.1');
    expect(suture.output).toMatch(/parser 1.0.0 → 1.0.1.*is not a git repository/s);
    expect([readdirSync(folder.dir), user.locked(folder, 'parser')]).toEqual([
      ['package-lock.json', 'package.json'],
      '1.0.0',
    ]);
  });

  it('gets ready although it is paused, and says why it fixes nothing', async () => {
    await user.suture({ dir: user.home }, ['pause'], { SUTURE_DATA: data });
    await suture.stop();
    suture = up([project.dir]);
    await suture.printed(READY);
    expect(suture.output).toContain('not fixed, as Suture is paused');
    await suture.stop();
  });

  it('is not ready until it has rebuilt an empty database, and says what it waits for', async () => {
    await using cleanUp = new AsyncDisposableStack();
    const database = cleanUp.adopt(await startDatabase(), (it) => it.stop());
    const alter = (change) => withDatabase(database.url, (orm) => orm.em.execute(`alter table event ${change}`));
    await withDatabase(database.url, (orm) => orm.migrator.up());
    await alter('add constraint stalled check (id < 3)');
    suture = cleanUp.adopt(up([], { ...user.env, SUTURE_DATABASE_URL: database.url }), (it) => it.stop());
    await suture.printed(/Bringing Postgres level with the log's (\d+) events/);
    expect([await rows('runs'), suture.output]).toEqual([[], expect.not.stringMatching(/is ready|Remediating/)]);

    await alter('drop constraint stalled');
    await suture.printed(READY);
    expect([suture.output.includes('Remediating'), (await rows('runs')).slice(2)]).toEqual([false, runs]);
  });

  it('names a repository that does not exist, before it starts anything', async () => {
    const failed = up(['no/such/folder']);
    expect([await failed.exited, failed.output]).toEqual([2, 'suture: no/such/folder is not a folder or a git URL.\n']);
  });
});

it('suture serve says what it needs', async () => {
  const { code, stderr } = await user.suture({ dir: user.home }, ['serve', 'runs', '--data', data, '--port', '0']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('SUTURE_NATS_URL is not set')]);
});
