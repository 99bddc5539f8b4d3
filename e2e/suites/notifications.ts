import { Webhook } from 'standardwebhooks';
import { eventually, startReceiver, startSlack } from '#testing';
import { python, WEAK_YAML, WORKFLOW } from '../fixtures/code.js';
import { backlogOf } from '../fixtures/fixes.js';

const DAY_MS = 86_400_000;
const SHOUT = '.github/workflows/<!channel> *now*.yml';

export function describeNotifications(getWorld) {
  describe('a notification channel', () => {
    let world;
    beforeAll(() => void (world = getWorld()));
    afterEach(async () => {
      for (const { id } of (await world.graphql('{ notificationChannels { nodes { id } } }')).nodes) {
        await world.graphql(`mutation { deleteNotificationChannel(id: "${id}") { __typename } }`);
      }
    });
    const cli = (...args) => world.cliJson('notifications', ...args);
    const add = (input) =>
      world.graphql(
        `mutation ($input: AddNotificationChannelInput!) {
          addNotificationChannel(input: $input) { ... on NotificationChannel { id secret } }
        }`,
        { input },
      );

    it('hears of a critical finding, a waiting fix, its expiry and a failed run, as it chose', async () => {
      await using receiver = await startReceiver();
      await using elsewhere = await startReceiver();
      await using slack = await startSlack();
      const other = await world.repository({ 'README.md': '' }, { enabled: false });
      const { secret } = await add({ name: 'all', kind: 'WEBHOOK', url: receiver.url });
      await add({ name: 'elsewhere', kind: 'WEBHOOK', url: elsewhere.url, repositoryIds: [other.id] });
      await add({ name: 'chat', kind: 'SLACK', url: slack.url, events: ['CRITICAL_FINDING'] });
      const { id, forge, ended } = backlogOf(
        world,
        await world.repository({ 'app.py': python(WEAK_YAML), [SHOUT]: WORKFLOW }),
      );
      const heard = (event) =>
        eventually(() => {
          const items = receiver.requests.flatMap(
            ({ body, headers }) => new Webhook(secret).verify(body, headers).data.items,
          );
          const told = items.filter((item) => item.event === event && item.repository.id === id);
          expect(told).toHaveLength(1);
          return told[0];
        });

      expect(await heard('critical-finding')).toMatchObject({ file: SHOUT, branch: 'main' });
      await eventually(() => expect(slack.messages).toHaveLength(1));
      expect(slack.messages).toEqual([
        { shown: expect.stringContaining(SHOUT), markup: ['*Suture: 1 new critical finding*'] },
      ]);

      const { nodes } = await world.graphql(`{ findings(filter: { repositoryId: "${id}" }) { nodes { id file } } }`);
      const run = await world.cliJson('findings', 'fix', nodes.find(({ file }) => file === 'app.py').id, '--hold');
      const { approvalId, ...waiting } = await heard('fix-waiting');
      expect(waiting).toMatchObject({ runId: run.id, url: `${world.url}/runs/${run.id}` });
      await world.pass(18 * DAY_MS);
      expect(await heard('hold-expiring')).toMatchObject({ approvalId, expiresAt: waiting.expiresAt });
      await world.graphql(`mutation { discardApproval(id: "${approvalId}") { __typename } }`);
      await ended(run.id);

      const pullRequest = forge.openPullRequest({ branch: 'notes', files: { 'notes.txt': '' } });
      const hold = world.github.hold('git/fetch', 'before');
      await pullRequest.comment('writer', '@suture');
      await hold.reached;
      pullRequest.push({ 'notes.txt': 'later' });
      hold.release();
      expect((await heard('run-failed')).text).toMatch(/^A run on pull request 1 failed: \w/);
      expect([slack.messages.length, elsewhere.requests]).toEqual([1, []]);
    }, 120_000);

    it('is managed from the command line, and gives no secret back', async () => {
      await using receiver = await startReceiver('/hooks/a-secret-path');
      const added = await cli('add', 'ops', '--kind', 'webhook', '--url', receiver.url, '--events', 'run-failed');
      const { secret } = await cli('rotate', 'ops');
      expect(await cli('edit', 'ops', '--name', 'oncall')).toMatchObject({ name: 'oncall', events: ['run-failed'] });
      expect((await cli('pause', 'oncall')).pauseReason).toMatch(/^Paused by/);

      receiver.replies.push({ status: 500 });
      expect(await world.cli('notifications', 'test', 'oncall')).toMatchObject({
        code: 1,
        stdout: expect.stringContaining('It answered 500.'),
      });
      const [{ id }] = await cli('log', '--channel', 'oncall', '--status', 'failed');
      expect(await cli('redeliver', id)).toMatchObject({
        status: 'delivered',
        attempts: [{ httpStatus: 500 }, { httpStatus: 204 }],
      });
      const { body, headers } = receiver.requests[1];
      expect([new Webhook(secret).verify(body, headers).type, headers['webhook-id']]).toEqual([
        'suture.test',
        `msg_${id}`,
      ]);
      expect((await world.cli('notifications', 'show', id)).stdout).toContain('"type": "suture.test"');

      const readable = [
        await cli('list'),
        await world.graphql('{ notificationChannels { nodes { secret } } }'),
        await add({ url: receiver.url }).catch(String),
      ];
      expect(readable[0]).toMatchObject([{ id: added.id, origin: new URL(receiver.url).origin }]);
      expect(JSON.stringify(readable)).not.toMatch(/whsec_|a-secret-path/);
      expect(await cli('delete', 'oncall')).toEqual({ id: added.id });
    });
  });
}
