import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { MINUTE_MS } from '#domain';
import { eventually, startReceiver } from '#testing';
import { button, describeInBrowser, expectAccessible, submit, visit } from '../fixtures/browser.js';
import { mutate } from '../fixtures/mutate.js';
import { actionsIn, startRunner } from '../fixtures/runner.js';

export function describeConsoleActions(getWorld) {
  describeInBrowser("the console's runners and actions", () => {
    it('go from a new runner to a result, a rejection, an unknown result and an expiry', async () => {
      const world = getWorld();
      const actions = actionsIn(world);
      const engineer = await world.as('engineer');
      const settings = await visit(world, '/settings/runners', { as: engineer });
      await submit(button(settings, 'Add a runner'), { Name: 'rack-1' }, 'Add');
      const [token] = /suture_runner_\S+/.exec(await settings.getByText('suture runner --url').textContent());
      await button(settings, 'Done').click();
      const runner = await startRunner(world, token, 'sh');
      await settings.getByRole('row', { name: /rack-1.*Allows sh.*Online/ }).waitFor();

      const script = 'touch began-$0; sleep $0; echo "<b>$1</b>" password=hunter2!';
      const entry = {
        Name: 'wait',
        Command: `sh -c '${script}' {seconds} {word}`,
        seconds: { option: 'A whole number' },
        'Least of seconds': '0',
        'Greatest of seconds': '60',
      };
      await submit(button(settings, 'Define an action'), entry, 'Save');
      await submit(button(settings, 'Edit wait'), { 'Minutes to pick it up': '1' }, 'Save');
      const [{ runnerId, ...saved }] = await world.list(
        'actionCatalog',
        'runnerId approvalMinutes parameters { name min max }',
      );
      expect(saved).toMatchObject({
        approvalMinutes: 1,
        parameters: [{ name: 'seconds', min: 0, max: 60 }, { name: 'word' }],
      });
      await expectAccessible(settings);

      const caseId = await actions.openCase('The rack is stuck');
      await settings.goto(`/cases/${caseId}`);
      const proposal = { Action: { option: 'wait on rack-1' }, seconds: '0', word: 'hello' };
      await submit(button(settings, 'Propose an action'), proposal, 'Propose');
      expect(await button(settings, 'Approve').getAttribute('aria-description')).toContain('may not approve');

      const page = await visit(world, '/approvals');
      await page.getByRole('link', { name: 'wait on rack-1' }).click();
      const newest = page.getByRole('article', { name: 'wait on rack-1' }).first();
      expect(await newest.locator('pre').textContent()).toBe(`sh -c '${script}' 0 hello`);
      await submit(button(newest, 'Approve'), {}, 'Approve and run');
      await newest.getByText('with exit code 0').waitFor();
      await newest.getByText('Output').click();
      await newest.getByText('<b>hello</b> password=[removed]', { exact: true }).waitFor();

      const propose = (seconds) => {
        const values = Object.entries({ seconds, word: 'x' }).map(([name, value]) => ({ name, value }));
        return actions.propose({ caseId, runnerId, name: 'wait', values });
      };
      await propose('1');
      await submit(button(newest, 'Reject'), { Reason: 'Not now.' }, 'Reject the action');
      await newest.getByText('Not now.').waitFor();
      await propose('3');
      await button(newest, 'Withdraw').click();
      await newest.getByText('Cancelled', { exact: true }).waitFor();

      await actions.approve(await propose('60'));
      await eventually(() => expect(existsSync(join(runner.dir, 'began-60'))).toBe(true));
      await using receiver = await startReceiver();
      const channel = await mutate(
        world,
        `addNotificationChannel(input: { name: "on-call", kind: WEBHOOK, url: "${receiver.url}" })`,
        '... on NotificationChannel { id }',
      );
      await runner.program.stop('SIGKILL');
      const late = await propose('2');
      await actions.approve(late);
      await newest.getByText('Awaits its runner').waitFor();
      await world.pass(2 * MINUTE_MS);
      await newest.getByText('did not pick it up in time').waitFor();
      await page.getByText('Result unknown').waitFor();
      // A second item waits for the channel's digest.
      await world.pass(10 * MINUTE_MS);
      await eventually(() =>
        expect(receiver.requests.map(({ body }) => body).join()).toContain('the result of wait is unknown'),
      );
      await mutate(world, `deleteNotificationChannel(id: "${channel.id}")`);
      await expectAccessible(page);
      await submit(button(page, 'Settle'), { 'It failed': true, 'What you found': 'Still stuck.' }, 'Record');
      await page.getByText(/Settled by.*Still stuck/).waitFor();
      expect(['1', '2'].filter((it) => existsSync(join(runner.dir, `began-${it}`)))).toEqual([]);

      await page.goto('/settings/runners');
      await page.getByRole('row', { name: /rack-1.*Offline/ }).waitFor();
      await submit(button(page, 'Delete wait'), {}, 'Delete');
      await button(page, 'New token for rack-1').click();
      await button(page, 'Make a token').click();
      expect(await page.getByText(/--token suture_runner_/).textContent()).not.toContain(token);
      await button(page, 'Done').click();
      await page.getByRole('row', { name: /rack-1.*Not enrolled/ }).waitFor();
      await submit(button(page, 'Revoke rack-1'), {}, 'Revoke');
      await page.getByRole('row', { name: /rack-1.*Revoked/ }).waitFor();
      await mutate(world, `closeCase(id: "${caseId}", reason: "Done")`);
    }, 120_000);
  });
}
