import { readFileSync } from 'node:fs';
import { withLeavingPackages } from '#testing';
import { button, describeInBrowser, expectAccessible, newPage, visit } from '../fixtures/browser.js';
import { connected, tested } from '../fixtures/fixes.js';

const HOSTILE = '<img src=x onerror=alert(1)>';
const PANELS = {
  Findings: 'GHSA-merge',
  Transcript: 'No agent has worked',
  Memories: 'No agent was given',
  Events: 'VerdictReached',
};
const link = (page, name) => page.getByRole('link', { name }).first();

export function describeConsoleFixing(getWorld) {
  describeInBrowser('fixing in the console', () => {
    it('lets a contributor find and fix a finding, draws only what is in view of its long diff, and says what their role may not do', async () => {
      const world = getWorld();
      const files = withLeavingPackages(await tested(world, ['merge', 'parser']), 'merge', 4000);
      const repository = await connected(world, files);
      const page = await visit(world, `/findings?repository=${repository.id}`, {
        as: await world.as('organisation-contributor'),
      });
      await page.getByText('parser 1.0.0').waitFor();
      await expectAccessible(page);
      await page.keyboard.press('/');
      await page.keyboard.type('merge');
      await page.getByText('parser 1.0.0').waitFor({ state: 'detached' });
      expect(page.url()).toContain('search=merge');

      await button(page, 'Export').click();
      const [saved] = await Promise.all([
        page.waitForEvent('download'),
        page.getByRole('menuitem', { name: 'CSV' }).click(),
      ]);
      expect(readFileSync(await saved.path(), 'utf8').match(/GHSA-(merge|parser)/g)).not.toContain('GHSA-parser');

      await page.locator('[data-row-link]').click();
      await page.getByText('Fixed in 1.0.1').waitFor();
      await page.getByRole('region', { name: 'Dependency paths' }).getByText('merge@1.0.0').waitFor();
      await expectAccessible(page);
      expect(await button(page, 'Dismiss').getAttribute('aria-description')).toContain('may not dismiss findings');
      await button(page, 'Fix now').click();
      expect(await page.getByLabel('Hold it for approval').isDisabled()).toBe(true);
      await button(page, 'Start the fix').click();
      await page.getByText('Ready for review').waitFor();
      expect(await repository.locked(1, 'merge')).toBe('1.0.1');
      const diff = page.getByRole('group', { name: 'Diff' });
      await diff.getByText(/^- +"leaving-0"/).waitFor();
      await page.getByText(/^−20,0\d\d$/).waitFor();
      await expectAccessible(page);
      await diff.evaluate((scroller) => scroller.scrollTo(0, scroller.scrollHeight));
      await diff.getByText('node_modules/leaving-3999').waitFor();
      expect(await diff.locator('[data-kind]').count()).toBeLessThan(150);

      for (const [name, text] of Object.entries(PANELS)) {
        await page.getByRole('tab', { name }).click();
        await page.getByRole('tabpanel').getByText(text).first().waitFor();
      }
      await expectAccessible(page);

      const outsider = await newPage(world, { phone: true });
      await outsider.goto(/http[^(]+\/fixes\/\w+/.exec(repository.forge.listPullRequests()[0].body)[0]);
      await outsider.getByText('CVE-2020-1').waitFor();
      await expectAccessible(outsider);
    }, 120_000);

    it('fixes in bulk with a hold, approves from a phone, and keeps a hostile name as text', async () => {
      const world = getWorld();
      const repository = await connected(world, await tested(world, ['merge', 'abandoned'], { prefix: `${HOSTILE}/` }));
      const page = await visit(world, `/findings/remediations?repository=${repository.id}`);
      await page.getByText(HOSTILE).first().waitFor();
      await expectAccessible(page);
      await button(page, 'Fix in bulk').click();
      await page.getByText('1 pull request for 1 finding').waitFor();
      await page.getByLabel('Hold it for approval').check();
      await button(page, 'Start 1 fix').click();
      await page.getByText('1 awaiting approval').waitFor();
      await expectAccessible(page);
      expect(repository.forge.listPullRequests()).toEqual([]);

      const phone = await visit(world, `/approvals?repository=${repository.id}`, { phone: true });
      await phone.getByText(/\d+ days left/).waitFor();
      await link(phone, /^Fix merge in /).waitFor();
      await expectAccessible(phone);
      await link(phone, 'Review').tap();
      await phone.getByRole('group', { name: 'Diff' }).getByText(`${HOSTILE}/package-lock.json`).waitFor();
      await expectAccessible(phone);
      await phone.getByText('Would fix 1 finding').waitFor();
      await phone.getByText('In the held fix').waitFor();
      await button(phone, 'Approve').tap();
      const shown = await phone.getByRole('dialog').locator('code').textContent();
      const [sent] = await Promise.all([
        phone.waitForRequest((request) => request.postData()?.includes('grantApproval')),
        button(phone, 'Approve and publish').tap(),
      ]);
      expect(sent.postDataJSON().variables.digest).toBe(shown);
      await page.getByText('1 opened').waitFor();
      expect(repository.forge.listPullRequests()).toHaveLength(1);
      for (const each of [page, phone]) expect(await each.locator('main img').count()).toBe(0);

      for (const path of ['/batches', '/pull-requests', '/runs', '/inventory?package=merge']) {
        await page.goto(path);
        await page.locator('[data-row-link]').first().waitFor();
        await expectAccessible(page);
      }
    }, 120_000);

    it('catches up with what changed while its connection was down', async () => {
      const world = getWorld();
      const repository = await connected(world, await world.user.files(['merge']));
      const id = await repository.findingIn('merge');
      const page = await visit(world, '/sign-in');
      let isDown = false;
      const sockets = [];
      await page.routeWebSocket(/graphql/, (socket) =>
        isDown ? socket.close() : void sockets.push([socket, socket.connectToServer()]),
      );
      await page.goto(`/findings/${id}`);
      await page.getByText('Live', { exact: true }).waitFor();
      await page.getByText('Fixed in 1.0.1').waitFor();

      isDown = true;
      await Promise.all(sockets.flat().map((end) => end.close()));
      await page.getByText('The connection was lost').waitFor();
      await world.graphql(
        'mutation ($id: ID!, $reason: String!, $until: DateTime!) { dismissFindings(ids: [$id], reason: $reason, expiresAt: $until) { __typename } }',
        { id, reason: HOSTILE, until: new Date(world.nowMs() + 86_400_000) },
      );
      isDown = false;
      await page.getByText(HOSTILE).waitFor();
      await page.getByText('The connection was lost').waitFor({ state: 'detached' });
      await button(page, 'Restore').click();
      await page.getByText('Fixed in 1.0.1').waitFor();
      await repository.hasFindings(1);
    });
  });
}
