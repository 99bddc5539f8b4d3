import { readFileSync } from 'node:fs';
import { eventually, startJira, startReceiver, startSnyk } from '#testing';
import { button, describeInBrowser, fill, row, submit, visit } from '../fixtures/browser.js';
import { python, WEAK_YAML } from '../fixtures/code.js';
import { connected } from '../fixtures/fixes.js';

const tab = (page, name) => page.getByRole('navigation', { name: 'Settings' }).getByRole('link', { name }).click();
const edit = (within, fields) => submit(button(within, 'Edit'), fields, 'Save');

async function remove(within, verb) {
  await submit(within.getByRole('button', { name: new RegExp(`^${verb} `) }), {}, verb);
}

async function flip(within) {
  const checked = await within.getByRole('switch').isChecked();
  await within.getByRole('switch').press('Space');
  await within.getByRole('switch', { checked: !checked }).waitFor({ state: 'attached' });
}

async function secretOn(page) {
  const secret = await page.getByRole('dialog').locator('pre').textContent();
  await button(page, 'Done').click();
  return secret;
}

export function describeConsoleControls(getWorld) {
  describeInBrowser("the console's controls", () => {
    let world;
    beforeAll(() => void (world = getWorld()));

    it('manage a team, a member, a group and a token', async () => {
      const page = await visit(world, '/settings/people');
      await submit(button(page, 'Add a team'), { Name: 'A desk' }, 'Save');
      await edit(row(page, 'Teams', 'A desk'), { Name: 'A bench' });
      await submit(button(page, 'Add a member'), { Name: 'a-builder', Teams: ['A bench'] }, 'Save');
      await edit(row(page, 'Members', 'a-builder'), { Role: { option: 'Team contributor' } });
      await row(page, 'Members', /a-builder.*Team contributor.*A bench/).waitFor();
      await submit(button(page, 'Map a group'), { Group: 'a-guild', Role: { option: 'Engineer' } }, 'Save');
      await remove(row(page, 'Groups', /a-guild.*Engineer/), 'Unmap');

      await tab(page, 'Tokens');
      const fields = { 'What it is for': 'Nightly', Holder: ['a-builder'], Role: { option: 'Team contributor' } };
      await submit(button(page, 'Create a token'), fields, 'Create');
      const holder = world.withToken(await secretOn(page));
      expect(await holder.graphql('{ me { name role } }')).toEqual({ name: 'a-builder', role: 'TEAM_CONTRIBUTOR' });
      await remove(row(page, 'Tokens', 'Nightly'), 'Revoke');
      expect((await holder.post({ query: '{ me { name } }' })).status).toBe(401);

      await tab(page, 'People');
      await remove(row(page, 'Members', 'a-builder'), 'Remove');
      await remove(row(page, 'Teams', 'A bench'), 'Delete');
      await tab(page, 'Audit trail');
      const [saved] = await Promise.all([page.waitForEvent('download'), button(page, 'Export CSV').click()]);
      expect(readFileSync(await saved.path(), 'utf8')).toMatch(/a-guild/);
      expect(JSON.stringify([await world.list('members', 'name'), await world.list('teams', 'name')])).not.toMatch(
        /a-builder|A bench/,
      );
    }, 120_000);

    it('connect and test Snyk, a tracker and a channel, and keep a workflow', async () => {
      await using cleanUp = new AsyncDisposableStack();
      const receiver = cleanUp.use(await startReceiver());
      const [snyk, jira] = await Promise.all([startSnyk(), startJira('jira-cloud')]);
      cleanUp.defer(() => Promise.all([snyk.close(), jira.close()]));
      const page = await visit(world, '/settings/connections');
      const card = (name) => page.getByRole('region', { name });
      const account = { 'Organisation id': snyk.organisationId, Token: snyk.token, 'API address': snyk.apiUrl };
      await submit(button(card('Snyk'), 'Connect'), account, 'Test and connect');
      await fill(card('Registries'), { Package: 'absent' });
      const results = { Snyk: 'Passed', Forges: 'Passed', Model: 'Did not run', Registries: 'Failed' };
      for (const [name, result] of Object.entries(results)) {
        await button(card(name), 'Test').click();
        await card(name).getByText(result, { exact: true }).waitFor();
      }
      await remove(card('Snyk'), 'Disconnect');
      const { url: Site, token: Token, email: Email, project: Project } = jira.account;
      await submit(
        button(page, 'Connect a tracker'),
        { Name: 'desk', Site, Project, Email, Token },
        'Test and connect',
      );
      await button(row(page, 'Trackers', 'desk'), 'Test').click();
      await page.getByText('desk accepts its token.').waitFor();
      await remove(row(page, 'Trackers', 'desk'), 'Disconnect');
      expect(await world.graphql('{ snykConnection { apiUrl } trackers { id } }')).toEqual({
        snykConnection: null,
        trackers: [{ id: 'forge' }],
      });

      await tab(page, 'Notifications');
      const fields = { Name: 'Pager', Kind: { option: 'Signed webhook' }, URL: receiver.url };
      await submit(button(page, 'Add a channel'), fields, 'Save');
      const secret = await secretOn(page);
      const channel = row(page, 'Channels', 'Pager');
      await submit(button(channel, 'Edit'), {}, 'Make a new signing secret');
      expect(await secretOn(page)).not.toBe(secret);
      await button(channel, 'Test').click();
      await button(row(page, 'Deliveries', /Delivered.*Pager/), 'Send again').click();
      await eventually(() => expect(receiver.requests).toHaveLength(2));
      await flip(channel);

      await tab(page, 'Workflows');
      const steps = { Name: 'Yearly', 'Finding appears': false, 'On a schedule': '0 0 29 2 *', Channels: ['Pager'] };
      await submit(button(page, 'Add a workflow'), steps, 'Save');
      const workflow = row(page, 'Workflows', 'Yearly');
      await flip(workflow);
      await button(workflow, 'Edit').click();
      await fill(page.getByRole('dialog'), { 'Fix them': false });
      await button(page, "Preview on today's backlog").click();
      await page.getByText(/It matches \d+ findings/).waitFor();
      await button(page, 'Save').click();
      await workflow.getByText(/0 0 29 2 \*.* · Every finding · Notify$/).waitFor();
      await remove(workflow, 'Delete');
      await tab(page, 'Notifications');
      await remove(channel, 'Delete');
      expect([await world.list('workflows', 'id'), await world.list('notificationChannels', 'id')]).toEqual([[], []]);
    }, 120_000);

    it('pause Suture, and change its policy and a comment trigger', async () => {
      const saved = () => world.graphql('{ organisation { paused requireTicket dueDays { critical high } } }');
      const before = await saved();
      const page = await visit(world, '/settings/policy');
      for (const [pause, resume, requireTicket, critical] of [
        ['Pause Suture', 'Resume Suture', true, 3],
        ['Resume Suture', 'Pause Suture', false, before.dueDays.critical],
      ]) {
        await button(page, pause).click();
        await button(page, resume).waitFor();
        await fill(page, { 'Require a ticket': requireTicket, Critical: String(critical) });
        await button(page, 'Save').click();
        await page.getByText('Not saved yet').waitFor({ state: 'detached' });
        expect(await saved()).toEqual({
          paused: requireTicket,
          requireTicket,
          dueDays: { ...before.dueDays, critical },
        });
      }
      await tab(page, 'Pull requests');
      await submit(button(page, 'Add a trigger'), { Text: 'mend' }, 'Save');
      const trigger = row(page, 'Comment triggers', 'mend');
      await edit(trigger, { 'The comment': { option: 'Contains' } });
      await flip(trigger);
      expect(await world.graphql('{ commentTriggers { kind text enabled } }')).toContainEqual({
        kind: 'CONTAINS',
        text: 'mend',
        enabled: false,
      });
      await remove(trigger, 'Delete');
      await trigger.waitFor({ state: 'detached' });
    }, 120_000);

    it('replay a parked message once, however often it is pressed', async () => {
      const { forge } = await world.repository({ 'a.txt': 'a' });
      const pullRequest = forge.openPullRequest({ branch: 'more', files: { 'b.txt': 'b' } });
      world.github.hold('issues/create-comment', 'before').fail(403, { message: 'Locked for a replay' });
      await pullRequest.comment('writer', '@suture help');
      const page = await visit(world, '/settings/health');
      const parked = row(page, 'Parked messages', 'Locked for a replay');
      await parked.waitFor();
      const reply = world.github.hold('issues/create-comment', 'after');
      await button(parked, 'Replay').click();
      await reply.reached;
      const isDisabled = await button(parked, 'Replay').isDisabled();
      reply.release();
      await parked.waitFor({ state: 'detached' });
      expect([isDisabled, pullRequest.comments(world.github.botLogin).length]).toEqual([true, 1]);
    });

    it('ticket and dismiss what the keyboard selected, and discard, re-run and cancel a held fix', async () => {
      const repository = await connected(world, { 'app.py': python(WEAK_YAML) });
      const id = await repository.findingIn(null);
      const page = await visit(world, `/findings?repository=${repository.id}`);
      const selectFirst = async () => {
        await page.locator('[data-row-link]').waitFor();
        for (const key of 'jx') await page.keyboard.press(key);
      };
      await selectFirst();
      await submit(button(page, 'Ticket'), {}, 'Create ticket');
      await row(page, 'Findings', '#1').waitFor();
      expect(repository.forge.issues).toHaveLength(1);
      await selectFirst();
      await submit(button(page, 'Dismiss'), { Reason: 'Never run' }, 'Dismiss');
      await repository.hasFindings(0);
      await page.goto(`/findings/${id}`);
      await button(page, 'Restore').click();

      await submit(button(page, 'Fix now'), { 'Hold it': true }, 'Start the fix');
      await submit(button(page, 'Discard'), {}, 'Discard the fix');
      const discarded = page.url();
      await submit(button(page, 'Re-run'), { 'Hold it': true }, 'Run again');
      await page.getByText('This fix awaits approval').waitFor();
      await submit(button(page, 'Cancel'), {}, 'Cancel the run');
      const runs = await Promise.all([discarded, page.url()].map((url) => repository.ended(url.split('/').at(-1))));
      expect(new Set(runs.map((run) => run.id)).size).toBe(2);
      expect(runs.map(({ status }) => status)).toEqual(['CANCELLED', 'CANCELLED']);
      expect(repository.forge.branches()).toEqual(['main']);
    }, 120_000);
  });
}
