import { readFileSync } from 'node:fs';
import { eventually, startReceiver } from '#testing';
import { button, describeInBrowser, expectAccessible, fill, row, submit, visit } from '../fixtures/browser.js';
import { caseNamed, caseOfFinding, openCase, verifiedCase } from '../fixtures/cases.js';
import { mutate } from '../fixtures/mutate.js';

const HOSTILE = '<img src=x onerror=alert(1)> fails';

const section = (page, name) => page.getByRole('region', { name, exact: true });

async function saved(page, name) {
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, name).click()]);
  return readFileSync(await download.path(), 'utf8');
}

export function describeConsoleCases(getWorld) {
  describeInBrowser('cases in the console', () => {
    let world;
    beforeAll(() => void (world = getWorld()));

    it('go from a build to an approval on a phone, a probed window, a lesson, a recurrence and a rollback', async () => {
      await using service = await startReceiver();
      const own = await caseOfFinding(world, 'service: "till"');
      const vulnerable = { 'package-lock.json': (await world.user.files(['merge']))['package-lock.json'] };
      const page = await visit(world, '/settings/probes');
      await submit(button(page, 'Add a probe'), { Name: 'Till', URL: service.url, Service: 'till' }, 'Save');
      await button(row(page, 'Probes', 'Till'), 'Test').click();
      await page.getByText('Till: passed').waitFor();

      await page.goto(`/findings/${await own.repository.findingIn('merge')}`);
      await page.getByRole('link', { name: 'See the case' }).click();
      await submit(button(page, 'Build'), {}, 'Start the build');
      await page.getByText('It is not verified').waitFor();
      const { digest } = await own.verified();
      await page.getByText('Five checks passed').waitFor();
      await section(page, 'Brief').getByText('package-lock.json', { exact: true }).waitFor();
      await section(page, 'Checks').getByText('Regression test').click();
      await section(page, 'Checks').locator('pre', { hasText: 'GHSA-merge' }).first().waitFor();
      await page.getByText('Attempt 1').click();
      await page.getByText('Its run, with the transcript').waitFor();
      await expectAccessible(page);
      await page.getByText('Its run, with the transcript').click();
      await page.getByRole('link', { name: 'A case' }).click();

      const phone = await visit(world, '/', { phone: true, as: await world.as('administrator') });
      await phone.getByRole('link', { name: 'Cases to decide' }).click();
      await phone.locator(`a[href="/cases/${own.id}"]`).click();
      await phone
        .getByRole('group', { name: 'Diff' })
        .getByText(/^\+ +"version": "1.0.1"/)
        .waitFor();
      await expectAccessible(phone);
      const [sent] = await Promise.all([
        phone.waitForRequest((request) => request.postData()?.includes('approveCase')),
        submit(button(phone, 'Approve'), {}, 'Approve and merge'),
      ]);
      expect(sent.postDataJSON().variables.digest).toBe(digest);

      await page.getByText('The fix is not recorded as deployed').waitFor();
      await submit(button(page, 'Confirm the deployment'), {}, 'It is deployed');
      await world.pass(60_000);
      await page.getByRole('group', { name: 'Probe Till' }).locator('.recharts-dot').first().waitFor();
      const check = {
        'What you looked at': 'An order',
        Result: { option: 'Passed' },
        Evidence: 'https://shop.example/1',
      };
      await submit(button(page, 'Record a check'), check, 'Record it');
      await row(page, "The window's record", /An order.*Passed/).waitFor();
      await submit(button(page, 'Review'), { Content: 'Keep merge at 1.0.1 or later.' }, 'Accept');
      await page.getByText('Keep merge at 1.0.1 or later.').waitFor();

      await button(section(page, 'Merge'), 'Show the receipt').click();
      await page.getByRole('dialog').getByText(digest.slice(-20)).waitFor();
      expect((await saved(page, 'Download the receipt')).trim()).toBe(
        (await world.cli('cases', 'receipt', own.id)).stdout.trim(),
      );
      expect(await saved(page, 'Download the key')).toContain('PUBLIC KEY');
      await page.keyboard.press('Escape');

      await own.forge.pushTo('main', vulnerable);
      await submit(button(section(page, 'Recurrences'), 'Confirm'), {}, 'It is back');
      await page.getByText('It has not recovered').waitFor();
      await submit(
        button(page, 'Record a rollback'),
        { Digest: 'sha256:earlier', Reason: 'Too slow' },
        'Record the rollback',
      );
      await button(section(page, 'Recovery window'), 'Show the receipt').waitFor();
      expect(await page.getByText('Recovered', { exact: true }).count()).toBe(0);
      await own.until({
        lessons: [{ status: 'ACCEPTED' }],
        recurrences: [{ status: 'CONFIRMED' }],
        windows: [{ state: 'ROLLED_BACK' }],
      });
      await expectAccessible(page);

      await page.goto(`/cases/lessons?repository=${own.repository.id}`);
      await submit(button(page, 'Propose to a repository'), {}, 'Open the pull request');
      await page.getByText(/AGENTS.md is proposed in pull request/).waitFor();
      await page.goto('/settings/probes');
      await submit(button(page, 'Delete Till'), {}, 'Delete');
    }, 180_000);

    it('refuse a head that moved while it was being approved, which is then verified and rejected', async () => {
      const own = await verifiedCase(world);
      const page = await visit(world, `/cases/${own.id}`, { as: await world.as('administrator') });
      await button(page, 'Approve').click();
      await (await own.pullRequest()).pushAsPerson({ 'note.txt': 'a' });
      await page.getByText('No run has checked its present head').waitFor();
      await button(page, 'Approve and merge').click();
      await page.getByRole('dialog').getByRole('alert').waitFor();
      await button(page, 'Back').click();
      expect(await button(page, 'Approve').getAttribute('aria-description')).toBe('Its head has to be checked first.');
      await button(page, 'Verify without merging').click();
      await page.getByText('It is not verified').waitFor();
      await submit(button(page, 'Reject'), { Reason: 'Not with that note' }, 'Reject the fix');
      await section(page, 'Rejections').getByText('Not with that note').waitFor();
      expect(await own.read()).toMatchObject({ merge: null, pullRequest: null });
      await page.goto(`/runs?goal=verify&repository=${own.repository.id}`);
      await page.locator('[data-row-link]').first().click();
      await section(page, 'Verdict').getByText('Regression', { exact: true }).waitFor();
    }, 120_000);

    it('are opened, found, and listed with refusals apart from failures', async () => {
      const failed = await caseOfFinding(world, 'service: "desk"');
      const page = await visit(world, `/cases?repository=${failed.repository.id}`);
      const report = { Title: HOSTILE, 'What is known': HOSTILE, Environment: 'Staging', Service: 'desk' };
      await submit(button(page, 'Open a case'), report, 'Open the case');
      await button(page, 'Write the brief').click();
      await page.getByText('The brief was refused').waitFor();
      const incident = caseNamed(world, page.url().split('/').at(-1));
      const seen = { Result: { option: 'Passed' }, Evidence: 'javascript:alert(1)' };
      await submit(button(page, 'Record reproduction'), seen, 'Record it');
      await row(page, 'Checks by people', /Reproduction.*javascript:.*Passed/).waitFor();
      expect(await page.locator('main img, main a[href^=javascript]').count()).toBe(0);

      await page.goto(`/cases/${failed.id}`);
      await button(page, 'Write the brief').click();
      await submit(button(page, 'Widen'), { 'CI files': true }, 'Widen it');
      await section(page, 'Brief').getByText('Widened to').waitFor();
      await submit(button(page, 'Open a window'), { Digest: 'sha256:elsewhere' }, 'Start watching');
      await page.getByText('Its recovery is being watched').waitFor();
      await submit(
        button(page, 'Record a check'),
        { 'What you looked at': 'Logs', Result: { option: 'Failed' } },
        'Record it',
      );

      await page.goto('/cases?service=desk');
      await row(page, 'Failed', 'GHSA-merge').waitFor();
      await row(page, 'Refused', HOSTILE).waitFor();
      await expectAccessible(page);
      await fill(page, { Environment: 'staging' });
      await row(page, 'Failed', 'GHSA-merge').waitFor({ state: 'detached' });
      await fill(page, { Until: '2001-01-01' });
      await page.getByText('No case matches').waitFor();

      await page.keyboard.press('Control+k');
      await page.getByLabel('Command', { exact: true }).fill('FAILS onerror');
      await page.getByRole('button', { name: HOSTILE }).click();
      await submit(button(page, 'Edit'), { Severity: { option: 'Critical' } }, 'Save');
      await submit(button(page, 'Close'), { Reason: 'A false alarm' }, 'Close the case');
      await incident.until({ band: 'CLOSED', severity: 'CRITICAL' });
      await failed.ask('close', 'reason: "Done with"');
    }, 120_000);

    it('follow the policy that is set there, whose switch only an owner presses', async () => {
      const { id, forge } = await world.repository({ 'a.txt': 'a' });
      const incident = await openCase(world, `title: "Slow" repositoryId: "${id}"`);
      const policy = () => world.graphql('{ casePolicy { windowHours autoRemediation { on } classes { level } } }');
      const admin = await visit(world, '/settings/cases', { as: await world.as('administrator') });
      expect(await button(admin, 'Turn it on').getAttribute('aria-description')).toMatch(/may not/);
      await fill(admin, { 'Hours of a window': '48' });
      await button(admin, 'Save').click();
      await fill(admin, { 'Level of Dependency: upgrade': { option: 'Auto' } });
      await row(admin, 'Classes of fix', 'while auto-remediation is off').waitFor();
      await submit(button(admin, 'Narrow a repository'), { Repository: [forge.fullName], 'Watch only': true }, 'Save');
      await incident.until({ hold: { reason: 'WATCH_ONLY' } });

      const page = await visit(world, `/cases/${incident.id}`);
      await page.getByText('Held: watch only').waitFor();
      await page.getByRole('link', { name: 'Case policy' }).click();
      await submit(button(page, 'Turn it on'), {}, 'Turn on auto-remediation');
      await admin.getByText('Turned on by owner').waitFor();
      await button(page, 'Turn it off').click();
      await submit(button(page, `Reset ${forge.fullName}`), {}, 'Reset');
      await eventually(async () =>
        expect(await policy()).toMatchObject({ windowHours: 48, autoRemediation: { on: false } }),
      );
      expect((await policy()).classes[0].level).toBe('BUILD');
      await mutate(world, 'configureCasePolicy(input: { windowHours: 24 })');
      await incident.ask('close', 'reason: "Done with"');
    }, 120_000);
  });
}
