import { describeInBrowser, expectAccessible, newPage } from '../fixtures/browser.js';
import { ME } from '../fixtures/mutate.js';

export function describeConsoleShell(getWorld) {
  describeInBrowser("the console's shell", () => {
    it('is served for a deep link under a strict policy, with assets that are compressed and kept', async () => {
      const { url } = getWorld();
      const page = await fetch(`${url}/runs/some/where`);
      expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none';.* script-src 'self';/);
      expect(page.headers.get('content-security-policy')).not.toContain('unsafe');
      const { headers } = await fetch(url + /\/assets\/\S+\.js/.exec(await page.text())[0]);
      expect(headers.get('content-encoding')).toMatch(/br|gzip/);
      expect(headers.get('cache-control')).toContain('immutable');
      for (const path of ['/assets/none.js', '/none']) expect((await fetch(url + path)).status).toBe(404);
    });

    it('signs in once by a link, is driven by the keyboard, and signs out', async () => {
      const world = getWorld();
      const viewer = await world.as('viewer');
      const link = (await viewer.cli('console')).stdout.trim();
      const code = new URL(link).hash.slice(1);
      expect((await world.withToken(code).post({ query: ME })).status).toBe(401);
      const foreign = await fetch(`${world.url}/auth/link`, {
        method: 'POST',
        headers: { origin: 'null', 'suture-link': code },
      });
      expect(foreign.status).toBe(403);

      const page = await newPage(world);
      await page.goto('/sign-in');
      await page.getByRole('heading', { name: 'Sign in' }).waitFor();
      await page.goto(link);
      await page.getByText('Live', { exact: true }).waitFor();
      expect(page.url()).toBe(`${world.url}/`);
      await page.keyboard.press('Control+k');
      await page.getByRole('textbox', { name: 'Command' }).fill('dark');
      await expectAccessible(page);
      await page.keyboard.press('Enter');
      await page.locator('html[data-mantine-color-scheme=dark]').waitFor();

      const [session] = await page.context().cookies();
      await page.getByRole('button', { name: viewer.name }).click();
      await page.getByRole('menuitem', { name: 'Sign out' }).click();
      await page.getByRole('heading', { name: 'Sign in' }).waitFor();
      await page.context().addCookies([session]);
      await page.goto('/runs');
      await page.getByRole('heading', { name: 'Sign in' }).waitFor();
      await page.goto(link);
      await page.getByText('That link has been used').waitFor();
      await expectAccessible(page);
      expect((await viewer.graphql(ME)).role).toBe('VIEWER');
    });
  });
}
