import { judgeCi, MINUTE_MS } from '#domain';
import { CheckStatus } from '#events';
import { startGithub } from '#testing';
import { githubForge } from './github-forge.js';

const { PASS, FAIL, PENDING, DID_NOT_RUN } = CheckStatus;
let github, forge, access, repository;

beforeAll(async () => {
  github = await startGithub();
  forge = githubForge(github);
  repository = github.createRepository('app', { a: 'a' });
  access = forge.open(repository.fullName);
});
afterEach(() => expect(github.violations.splice(0)).toEqual([]));
afterAll(() => github.close());

describe("a commit's CI", () => {
  let commits = 0;
  const newCommit = () => String(++commits).padStart(40, '0');
  const judged = async (commit) => judgeCi(commit, await access.ci(commit));

  /** Each suite is its runs, oldest first, as `name:progress`. */
  it.each([
    ['nothing', [], DID_NOT_RUN],
    ['a pass beside a skip', [['a:success', 'b:skipped', 'c:neutral']], PASS],
    ['only skips', [['a:skipped', 'b:neutral']], DID_NOT_RUN],
    ['a re-run that passed', [['a:failure', 'a:success']], PASS],
    ['a re-run that failed', [['a:success', 'a:timed_out']], FAIL],
    ['a re-run that is queued', [['a:success', 'a:queued']], PENDING],
    ['a failure beside a job that is going', [['a:in_progress', 'b:action_required']], FAIL],
    ["a failure that another workflow's job is named after", [['a:failure'], ['a:success']], FAIL],
    ['a cancelled job that was started anew', [['a:cancelled'], ['a:success']], PASS],
    ['a cancelled job that was then skipped', [['a:cancelled', 'b:success'], ['a:skipped']], FAIL],
    ['a workflow with no run yet', [['a:success'], []], PENDING],
    ["another App's check named Suture", [['Suture:success']], DID_NOT_RUN],
    ['a failure on the second page', [['a:failure', ...Array.from({ length: 100 }, (_, at) => `${at}:success`)]], FAIL],
  ])('judges %s', async (_name, suites, status) => {
    const commit = newCommit();
    for (const runs of suites) {
      const suite = repository.ci.addSuite(commit);
      for (const run of runs) repository.ci.addRun(suite, ...run.split(':'));
    }
    expect((await judged(commit)).status).toBe(status);
  });

  it('waits for a suite with more to come, but not for ever for an App that never starts', async () => {
    const { ci } = repository;
    const commit = newCommit();
    const [workflow, idle] = [ci.addSuite(commit), ci.addSuite(commit, 'idle')];
    ci.addRun(workflow, 'first', 'success');
    expect(await judged(commit)).toMatchObject({ status: PENDING, summary: 'CI has not finished: idle.' });
    idle.createdAtMs -= 6 * MINUTE_MS;
    expect((await judged(commit)).status).toBe(PASS);
    workflow.progress = 'in_progress';
    expect((await judged(commit)).status).toBe(PENDING);
    idle.progress = 'startup_failure';
    expect((await judged(commit)).status).toBe(FAIL);
  });

  it.each([
    ['failure', FAIL],
    ['in_progress', PENDING],
  ])('sees %s in a leg of a matrix that a later leg is named after', async (progress, status) => {
    const commit = newCommit();
    const suite = repository.ci.addSuite(commit);
    for (const leg of [progress, 'success']) repository.ci.addRun(suite, 'test', leg);
    suite.progress = progress;
    expect((await judged(commit)).status).toBe(status);
  });

  it('reads every page of statuses, and again at no cost', async () => {
    const commit = newCommit();
    for (let at = 0; at < 100; at++) repository.ci.addStatus(commit, `job ${at}`, 'success');
    const { id } = repository.ci.addStatus(commit, 'last', 'failure');
    const ci = await judged(commit);
    expect(ci.jobs[0]).toMatchObject({ name: 'last', status: FAIL, url: `https://ci.example.com/${id}` });
    const before = github.unchangedReplies;
    expect([await judged(commit), github.unchangedReplies - before]).toEqual([ci, 4]);
  });

  it('names the permission that it lacks', async () => {
    delete github.permissions.statuses;
    const refusal = await forge
      .open(repository.fullName, 'run')
      .ci(newCommit())
      .catch((error) => error);
    github.permissions.statuses = 'read';
    expect(refusal.message).toContain('Commit statuses (read)');
  });

  it('is told of a check run, and of a deployment that succeeded', async () => {
    const commit = newCommit();
    const suite = repository.ci.addSuite(commit);
    for (const progress of ['queued', 'success'])
      await repository.ci.announce(repository.ci.addRun(suite, 'a', progress));
    expect(github.deliveries.slice(-2).map(({ event, payload }) => forge.ciCommitIn(event, payload))).toEqual([
      commit,
      commit,
    ]);

    const told = async (state) => {
      const { event, payload } = await repository.announceDeployment(commit, 'production', state);
      return [forge.repositoryKeyOf(event, payload), forge.deploymentIn(event, payload)];
    };
    expect(await told('failure')).toEqual([undefined, undefined]);
    expect(await told('success')).toMatchObject([
      String(repository.id),
      { commit, environment: 'production', by: 'deployer' },
    ]);
  });
});

describe('a merge', () => {
  function propose(files = { [`file-${repository.pullRequests.length}`]: 'fixed' }) {
    const pull = repository.openPullRequest({ branch: `fix/${repository.pullRequests.length}`, files });
    const request = { number: pull.number, branch: pull.branch, base: 'main', head: pull.head() };
    return { pull, merge: () => access.merge(undefined, request) };
  }

  async function heldUp(merge, meanwhile) {
    const hold = github.hold('pulls/merge', 'before');
    const outcome = merge();
    await hold.reached;
    await meanwhile();
    hold.release();
    return outcome;
  }

  it('is refused for a head that moves at the last moment', async () => {
    const { pull, merge } = propose();
    expect(await heldUp(merge, () => pull.push({ more: 'unverified' }))).toMatchObject({ outcome: 'moved' });
    expect(pull.merged).toBe(false);
  });

  it("does not take a person's merge at the last moment for its own", async () => {
    const { pull, merge } = propose();
    const outcome = await heldUp(merge, () => pull.merge('maintainer'));
    expect(outcome).toMatchObject({ outcome: 'already-merged', merge: { by: 'maintainer', bySuture: false } });
  });

  it('tells a server error before the merge, a wish for another try, and a lost answer apart', async () => {
    const { pull, merge } = propose();
    github.hold('pulls/merge', 'before').fail(502);
    await expect(merge()).rejects.toMatchObject({ status: 502 });
    for (const message of [
      'Base branch was modified. Review and try the merge again.',
      'Pull Request is not mergeable',
    ]) {
      github.hold('pulls/merge', 'before').fail(405, { message });
      expect(await merge()).toEqual({ outcome: 'later', reason: `GitHub said: ${message}` });
    }
    github.hold('pulls/merge', 'after').fail(504);
    expect(await merge()).toEqual({
      outcome: 'merged',
      merge: { commit: pull.mergeCommit, by: github.botLogin, bySuture: true },
    });
  });

  it('squashes where a rule forbids merge commits, and asks for Workflows only to merge one', async () => {
    const askedForWorkflows = () => github.mintedTokens.some(({ permissions }) => permissions.workflows);
    expect(askedForWorkflows()).toBe(false);
    repository.requiresLinearHistory = true;
    const { pull, merge } = propose({ '.github/workflows/ci.yml': 'on: push' });
    expect([(await merge()).outcome, askedForWorkflows()]).toEqual(['merged', true]);
    expect(repository.git.git('rev-list', '--count', '--merges', `${pull.mergeCommit}^!`)).toBe('0');
  });
});
