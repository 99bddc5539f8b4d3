import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { eventually, hasKubernetes, kubectlProgram, startKubernetes } from '#testing';
import { caseNamed } from '../fixtures/cases.js';
import { mutate, refusalOf } from '../fixtures/mutate.js';
import { actionsIn, startRunner } from '../fixtures/runner.js';

const withKubernetes = (await hasKubernetes()) ? it : it.skip;
const choice = (name, values, runner = 'cluster') =>
  JSON.stringify({ runner, name, values, rationale: 'It is overloaded.' });

export function describeActions(getWorld, getModel) {
  describe('operational actions', () => {
    let world, model, actions;
    beforeAll(async () => {
      [world, model] = [getWorld(), getModel()];
      actions = actionsIn(world);
      await mutate(world, 'configureOrganisation(input: { dailyBudgetUsd: 10 })');
    });
    const autoScope = (on) => mutate(world, `configureCasePolicy(input: { autoScope: ${on} })`);

    withKubernetes(
      'lead from an incident to a change by kubectl, and from its failing window to the rollback',
      async () => {
        await using stack = new AsyncDisposableStack();
        const starting = startKubernetes().then((it) => stack.use(it));
        const { id: runnerId, token } = await world.cliJson('runners', 'add', 'cluster');
        const parameters = [{ name: 'deployment' }];
        const command = 'kubectl scale deployment/{deployment} --replicas=1';
        await actions.define({ runnerId, name: 'scale-back', command, parameters });
        await world.cliJson(
          ...'actions define scale --runner cluster --param deployment~[a-z-]+ --param n=1..5'.split(' '),
          ...'--window-hours 1 --rollback scale-back --platform kubernetes --description'.split(' '),
          'Runs more copies',
          '--command',
          'kubectl scale deployment/{deployment} --replicas={n}',
        );
        const cluster = await starting;
        await cluster.kubectl(['create', 'deployment', 'checkout', '--image=checkout:1']);
        const replicas = () => cluster.kubectl(['get', 'deployment/checkout', '-o', 'jsonpath={.spec.replicas}']);
        const PATH = `${dirname(await kubectlProgram())}:${world.user.env.PATH}`;
        const runner = await startRunner(world, token, 'kubectl', { PATH, KUBECONFIG: cluster.kubeconfig });
        stack.defer(() => runner.program.stop());

        model.script('Checkout is slow', choice('scale', { deployment: 'checkout', n: 3 }));
        await autoScope(true);
        stack.defer(() => autoScope(false));
        const caseId = await actions.openCase('Checkout is slow');
        const proposal = await actions.proposedOn(caseId);
        expect(proposal).toMatchObject({ source: 'MODEL', command: 'kubectl scale deployment/checkout --replicas=3' });
        const asked = JSON.stringify(model.requests.at(-1));
        expect(asked).toContain('Runs more copies');
        expect(asked).not.toMatch(/kubectl|replicas/);
        expect((await world.graphql(`{ case(id: "${caseId}") { costUsd } }`)).costUsd).toBeGreaterThan(0);

        expect((await actions.approve(proposal, await world.as('engineer'))).code).toBe('FORBIDDEN');
        expect((await actions.approve({ ...proposal, digest: 'sha256:other' })).code).toBe('DIGEST_MISMATCH');
        expect(await replicas()).toBe('1');
        const administrator = await world.as('administrator');
        expect(
          await administrator.cliJson('actions', 'approve', proposal.id, '--digest', proposal.digest, '--wait'),
        ).toMatchObject({ status: 'succeeded', exitCode: 0, output: 'deployment.apps/checkout scaled\n' });
        expect([await replicas(), (await actions.approve(proposal)).code]).toEqual(['3', 'NOT_WAITING']);

        const { windowId } = await actions.once(proposal, { windowId: expect.any(String) });
        await mutate(world, `recordWindowCheck(input: { windowId: "${windowId}", name: "Latency", status: FAIL })`);
        const rollback = await actions.proposedOn(caseId, 2);
        expect([rollback.source, await replicas()]).toEqual(['WINDOW', '3']);
        await actions.approve(rollback);
        await actions.once(rollback, { status: 'SUCCEEDED' });
        expect(await replicas()).toBe('1');

        const set = ['--set', 'deployment=missing', '--case', caseId];
        const failing = await world.cliJson('actions', 'propose', 'scale-back', '--runner', runnerId, ...set);
        await actions.approve(failing);
        await actions.once(failing, {
          status: 'FAILED',
          exitCode: 1,
          output: expect.stringMatching(/no objects|not found/),
        });

        expect((await world.cli('cases', 'show', caseId)).stdout).toMatch(/failed .*missing.*succeeded .*succeeded /s);

        expect(await world.cliJson('runners', 'revoke', 'cluster')).toMatchObject({ id: runnerId, status: 'revoked' });
        expect(await runner.program.exited).toBe(1);
        expect(await world.cliJson('runners', 'list')).toMatchObject([
          { status: 'revoked', lastContactAt: expect.any(String), programs: ['kubectl'] },
        ]);
      },
      180_000,
    );

    describe('on a runner whose network is not to be trusted', () => {
      let relay, runner, runnerId, token, caseId;
      /** What becomes of the jobs that the gateway sends, and whether it can be reached. */
      const network = { carry: (jobs) => jobs, isDown: false, sent: [] };
      const NOTE = { name: 'note', command: `sh -c 'echo $0 >> notes' {word}`, parameters: [{ name: 'word' }] };
      const notes = () => readFileSync(join(runner.dir, 'notes'), 'utf8');
      const propose = (value) => actions.propose({ caseId, runnerId, name: 'note', values: [{ name: 'word', value }] });

      beforeAll(async () => {
        const pass = async (request, response) => {
          const headers = { authorization: request.headers.authorization, 'content-type': 'application/json' };
          const body = await text(request);
          if (network.isDown && request.url !== '/runner/start') return response.writeHead(502).end();
          const gone = new AbortController();
          response.on('close', () => gone.abort());
          const answer = await fetch(world.url + request.url, {
            method: 'POST',
            headers,
            body,
            signal: gone.signal,
          }).catch(() => {});
          const { jobs, ...rest } = (await answer?.json()) ?? {};
          network.sent.push(...(jobs ?? []));
          return response
            .writeHead(answer?.status ?? 502)
            .end(JSON.stringify({ ...rest, jobs: jobs && (await network.carry(jobs)) }));
        };
        relay = createServer((request, response) => void pass(request, response).catch(() => response.destroy()));
        await once(relay.listen(0, '127.0.0.1'), 'listening');
        ({ id: runnerId, token } = await actions.addRunner('host'));
        await actions.define({ runnerId, ...NOTE });
        runner = await startRunner(world, token, 'sh', { SUTURE_URL: `http://127.0.0.1:${relay.address().port}` });
        caseId = await actions.openCase('The host is stuck');
      });
      afterAll(async () => {
        await mutate(world, `revokeRunner(id: "${runnerId}")`);
        await runner.program.stop();
        relay.close().closeAllConnections();
      });

      it('run once, and never as edited, replayed, voided or rejected', async () => {
        const first = await propose('first');
        await actions.approve(first);
        await actions.once(first, { status: 'SUCCEEDED' });

        const [rejected, edited] = [await propose('rejected'), await propose('edited')];
        expect(await world.cliJson('actions', 'reject', rejected.id, '--reason', 'No.')).toMatchObject({
          status: 'rejected',
        });
        network.carry = (jobs) => [
          ...jobs.map((job) => ({ ...job, argv: job.argv.with(-1, 'other') })),
          network.sent[0],
        ];
        await actions.approve(edited);
        await actions.once(edited, { status: 'REFUSED', reason: expect.stringContaining('signature') });
        await runner.program.printed(new RegExp(`(${first.id}) is refused.*taken this job before`));

        // Its seal is good, and it is already on its way when the catalog changes.
        const voided = await propose('voided');
        network.carry = async (jobs) => (await actions.define({ runnerId, ...NOTE, description: 'Changed' }), jobs);
        await actions.approve(voided);
        await runner.program.printed(new RegExp(`(${voided.id}) is refused.*no approval`));
        await actions.once(voided, { status: 'CANCELLED', reason: expect.stringContaining('catalog entry') });
        network.carry = (jobs) => jobs;
        const approvalOf = async ({ id }) => (await world.graphql(`{ approval(id: "${id}") { status } }`)).status;
        await eventually(async () =>
          expect(await Promise.all([first, rejected, edited, voided].map(approvalOf))).toEqual([
            'APPROVED',
            'DISCARDED',
            'CANCELLED',
            'CANCELLED',
          ]),
        );

        expect([notes(), (await actions.read(first)).status]).toEqual(['first\n', 'SUCCEEDED']);
        expect(network.sent.map(({ id }) => id)).not.toContain(rejected.id);
      });

      it('report a result once the server is back', async () => {
        const late = await propose('late');
        network.carry = (jobs) => ((network.isDown = jobs.length > 0), jobs);
        await actions.approve(late);
        await runner.program.printed(new RegExp(`(${late.id}) exited`));
        await runner.program.printed(/(status 502)/);
        await actions.once(late, { status: 'RUNNING' });
        Object.assign(network, { carry: (jobs) => jobs, isDown: false });
        await actions.once(late, { status: 'SUCCEEDED', exitCode: 0 });
      });

      it("take a model's choice only as they would a person's", async () => {
        const { length } = await actions.listOf(caseId);
        const answers = [
          [choice('note', { word: 'a; reboot' }, 'host'), 'INVALID_VALUE'],
          [choice('note', { word: 'a', command: 'reboot' }, 'host'), 'INVALID_VALUE'],
          [choice('reboot', {}, 'host'), 'NOT_FOUND'],
          ['Run `reboot`.', 'MODEL_UNAVAILABLE'],
          [choice(null), 'NO_ACTION'],
        ];
        for (const [answer, code] of answers) {
          model.script('The host is stuck', answer);
          expect(await refusalOf(world, `suggestAction(caseId: "${caseId}")`)).toBe(code);
        }
        await eventually(async () => {
          const { missedAction } = await world.graphql(`{ case(id: "${caseId}") { missedAction { code } } }`);
          expect(missedAction).toEqual({ code: 'NO_ACTION' });
        });
        expect([(await propose('--all')).code, (await actions.listOf(caseId)).length]).toEqual([
          'INVALID_VALUE',
          length,
        ]);
      });

      it('are suggested, shown, withdrawn and listed by `suture actions`', async () => {
        model.script('The host is stuck', choice('note', { word: 'asked' }, 'host'));
        const { id, command } = await world.cliJson('actions', 'suggest', '--case', caseId);
        expect((await world.cli('actions', 'show', id)).stdout).toContain(command);
        expect(await world.cliJson('actions', 'cancel', id)).toMatchObject({ status: 'cancelled' });
        expect(await actions.define({ runnerId, ...NOTE, name: 'spare' })).toEqual({ id: `${runnerId}/spare` });
        await world.cliJson('actions', 'delete', 'spare', '--runner', 'host');
        const [listed, catalog, settled] = await Promise.all([
          world.cliJson('actions', 'list', '--runner', 'host', '--status', 'cancelled', '--limit', '1'),
          world.cliJson('actions', 'catalog', '--runner', 'host'),
          world.cli('actions', 'settle', id, '--as', 'failed', '--note', 'Looked.'),
        ]);
        expect([listed, catalog]).toMatchObject([[{ id }], [{ command: NOTE.command }]]);
        expect(settled.stderr).toContain('Only an unknown result can be settled');
      });

      it("keep a runner's secrets and a member's token each to its own door", async () => {
        const { credential } = JSON.parse(readFileSync(join(runner.dir, 'data/identity.json'), 'utf8'));
        const call = async (name, secret) => {
          const headers = { authorization: `Bearer ${secret}`, 'content-type': 'application/json' };
          const body = JSON.stringify({ credentialHash: 'a'.repeat(64), programs: [] });
          return (await fetch(`${world.url}/runner/${name}`, { method: 'POST', headers, body })).status;
        };
        expect([await call('enrol', token), await call('poll', token), await call('poll', world.token)]).toEqual([
          401, 401, 401,
        ]);
        expect((await world.post({ query: '{ me { id } }' }, credential)).status).toBe(401);
      });

      it('fail the window of one that was settled as succeeded, once a renewed runner reports otherwise', async () => {
        await actions.define({ runnerId, name: 'fail', command: `sh -c 'exit 3'`, windowHours: 1 });
        const failing = await actions.propose({ caseId, runnerId, name: 'fail' });
        network.carry = (jobs) => ((network.isDown ||= jobs.length > 0), jobs);
        await actions.approve(failing);
        await runner.program.printed(new RegExp(`(${failing.id}) exited`));
        const renewed = await world.cliJson('runners', 'renew', 'host');
        await actions.once(failing, { status: 'UNKNOWN' });
        Object.assign(network, { carry: (jobs) => jobs, isDown: false });

        const settled = await world.cliJson('actions', 'settle', failing.id, '--as', 'succeeded', '--note', 'Looked.');
        expect(settled).toMatchObject({ status: 'succeeded', reason: expect.stringContaining('Looked.') });
        const { windowId: id } = await actions.once(failing, { windowId: expect.any(String) });
        const own = caseNamed(world, caseId);
        await own.until({ band: 'WATCHING', windows: [{ id, outcome: null }] });

        expect(await runner.program.exited).toBe(1);
        await runner.start(renewed.token);
        await actions.once(failing, { status: 'FAILED', exitCode: 3 });
        await own.until({ setback: { code: 'WINDOW_FAILING' }, windows: [{ id, outcome: 'FAILED' }] });
      });
    });
  });
}
