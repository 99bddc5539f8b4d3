import { readFileSync } from 'node:fs';
import { button, describeInBrowser, expectAccessible, visit } from '../fixtures/browser.js';

/** Read from the router, so that a new page is checked too. Those with an id are checked where they have something to show. */
const PATHS = readFileSync('services/console/src/shell/routes.tsx', 'utf8').match(/(?<=path: ')[^:']+(?=',\s+lazy)/g);
const TEST = `mutation ($input: TestConnectionInput!) { testConnection(input: $input) {
  ... on ConnectionTest { checks { status summary } } ... on Refusal { code } } }`;

export function describeConsoleSettings(getWorld) {
  describeInBrowser("the console's settings, memories and home", () => {
    it('adds a repository, changes a setting of it, and shows it on Home', async () => {
      const world = getWorld();
      const forge = world.github.createRepository('by-console', await world.user.files(['parser']), {
        collaborators: {},
      });
      const page = await visit(world, '/settings?search=by-console');
      await button(page, 'Add a repository').click();
      await page.getByLabel('Address').fill(forge.url);
      await button(page, 'Add').click();
      await page.getByRole('dialog').waitFor({ state: 'detached' });
      await page.getByRole('link', { name: 'by-console' }).click();
      await page.getByLabel('Open at once').fill('3');
      const id = page.url().split('/').at(-1);
      world.connectedIds.push(id);
      await button(page, 'Save').click();
      await button(page, 'Use the default value').waitFor();
      expect(await world.graphql(`{ repository(id: "${id}") { enabled maxOpenPullRequests own } }`)).toMatchObject({
        enabled: true,
        maxOpenPullRequests: 3,
        own: expect.not.arrayContaining(['labels']),
      });
      await expectAccessible(page);

      await page.getByRole('link', { name: 'Home' }).click();
      await page.getByText('Rollback rate').waitFor();
      await expectAccessible(page);
    });

    it('previews a template as Markdown, with no HTML and no image, and saves it', async () => {
      const world = getWorld();
      const page = await visit(world, '/settings/pull-requests');
      await page
        .getByLabel('Template')
        .fill('## Why\n\n**Bold** <u>raw</u> ![logo](/logo.png) [go](mailto:a@b.example) <!-- hint -->');
      const preview = page.getByRole('region', { name: 'Preview' });
      await preview.getByRole('heading', { name: 'Why' }).waitFor();
      await preview.getByText('Bold <u>raw</u> [Image: logo] go', { exact: true }).waitFor();
      expect(await preview.locator('u, img, a:not([href^=http])').count()).toBe(0);
      for (const template of ['## Why', '']) {
        await page.getByLabel('Template').fill(template);
        await button(page, 'Save').click();
        await page.getByText('Not saved yet').waitFor({ state: 'detached' });
        expect(await world.graphql('{ organisation { template } }')).toEqual({ template });
      }
    });

    it('guides someone for whom nothing has been scanned, and says what is not there', async () => {
      const world = getWorld();
      await world.graphql('mutation { addTeam(input: { name: "Newcomers" }) { __typename } }');
      const page = await visit(world, '/', { as: await world.as('team-contributor', { teams: ['Newcomers'] }) });
      await page.getByText('Get your first verified fix').waitFor();
      await expectAccessible(page);
      // A live update would read it again before the button does.
      await page.routeWebSocket(/graphql/, () => {});
      await page.route('/graphql', (route) =>
        route.request().postData().includes('query Run(')
          ? route.fulfill({ json: { errors: [{ message: 'The database is away.' }] } })
          : route.continue(),
      );
      await page.goto(`/runs/${'0'.repeat(20)}`);
      await page.getByRole('alert').getByText('The database is away.').waitFor();
      await page.unroute('/graphql');
      await button(page, 'Try again').click();
      await page.getByText('There is no such run').waitFor();
      await expectAccessible(page);
    });

    it('curates a memory', async () => {
      const world = getWorld();
      const { id, forge } = await world.repository({ 'README.md': 'Hello' });
      const saved = async () =>
        (await world.graphql(`{ memories(repositoryId: "${id}") { nodes { title persistent } } }`)).nodes;
      const page = await visit(world, `/memories?repository=${id}`);
      await button(page, 'Add a memory').click();
      await page.getByLabel('Title').fill('😀'.repeat(121));
      await page.getByText('1 character too many.').waitFor();
      await page.getByLabel('Title').fill('<b>Lockfiles</b>');
      await page.getByLabel('Description').fill('When a dependency is upgraded');
      await page.getByLabel('Content').fill('Change the manifest only.');
      expect(forge.url).toContain(await page.getByRole('dialog').getByLabel('Scope').first().inputValue());
      await expectAccessible(page);
      await button(page, 'Save').click();
      await page.getByRole('dialog').waitFor({ state: 'detached' });
      await page.getByText('1 of 30').waitFor();
      await page.getByRole('switch').press('Space');
      await page.getByRole('switch', { checked: true }).waitFor({ state: 'attached' });
      expect(await saved()).toEqual([{ title: '<b>Lockfiles</b>', persistent: true }]);
      await expectAccessible(page);
      await button(page, 'Delete <b>Lockfiles</b>').click();
      expect(await saved()).toHaveLength(1);
      await button(page, 'Delete').click();
      await page.getByText('No memory in this scope').waitFor();
      expect(await saved()).toEqual([]);
    });

    it('shows a read-only administrator every page, and says why nothing can be changed', async () => {
      const world = getWorld();
      const page = await visit(world, '/settings', { as: await world.as('read-only-administrator') });
      const denial = 'The role read-only-administrator may not change settings. Ask an owner.';
      for (const name of ['Add a repository', 'Pause Suture']) {
        expect(await button(page, name).isDisabled()).toBe(true);
        expect(await button(page, name).getAttribute('aria-description')).toBe(denial);
      }
      expect(PATHS.length).toBeGreaterThan(18);
      for (const path of PATHS) {
        // Without a load of the page, which would take as long as the check.
        const heading = await page.locator('h1').elementHandle();
        await page.evaluate(`history.pushState(null, '', '/${path}'); dispatchEvent(new PopStateEvent('popstate'))`);
        await heading.waitForElementState('hidden');
        await expectAccessible(page);
        expect(await page.getByText(/could not be loaded|cannot see this|no such page/).count()).toBe(0);
      }
      await page.goto('/settings/policy');
      await page.getByText(denial).waitFor();
      expect(await page.getByRole('switch', { name: 'Require a ticket' }).isDisabled()).toBe(true);
    }, 180_000);
  });

  describe('the health of an install', () => {
    it('tests connections, and passes only those that answered', async () => {
      const world = getWorld();
      const statusOf = async (input) => {
        const { checks, code } = await world.graphql(TEST, { input });
        return code ?? checks.map(({ status }) => status).join();
      };
      const npm = (name) => statusOf({ kind: 'REGISTRY', ecosystem: 'npm', package: name });
      expect(await statusOf({ kind: 'FORGES' })).toBe('PASS');
      expect(await statusOf({ kind: 'MODEL' })).toBe('DID_NOT_RUN');
      expect(await statusOf({ kind: 'SNYK' })).toBe('DID_NOT_RUN');
      expect([await npm('parser'), await npm('absent'), await npm('a b')]).toEqual(['PASS', 'FAIL', 'INVALID_INPUT']);
      let asked = 0;
      world.user.mirror.intercept = () => {
        asked++;
      };
      expect(await npm('parser')).toBe('PASS');
      expect(asked).toBeGreaterThan(0);
    });

    it('lists the lag of each consumer', async () => {
      const consumers = JSON.parse((await getWorld().cli('health', 'lag', '--format', 'json')).stdout);
      expect(consumers.map(({ service, reads }) => `${service} ${reads}`)).toEqual(
        expect.arrayContaining(['forges deliveries', 'runs events', 'projector events']),
      );
    });
  });
}
