import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { chromiumProgram, GitRepository, launchChromium, User, withLeavingPackages } from '#testing';
import { Client, type Connection } from '../cli/src/remote/client.js';
import { signInLink } from '../cli/src/remote/sign-in-link.js';
import { medianOf } from './median.js';
import { ROOT, run } from './programs.js';
import { table } from './report.js';
import { startSuture } from './start-suture.js';

const TIMES = 7;
const TOKEN = 'benchmark';
const OTHER_PAGES = [
  'findings/remediations',
  'cases',
  'runs',
  'approvals',
  'pull-requests',
  'settings',
  'settings/audit',
];

/** When that has been painted, by the page's own clock. */
const painted = (condition: string): string => `new Promise((done) => {
  const look = () => !document.querySelector('[aria-busy=true]') && ${condition}
    ? setTimeout(() => done(performance.now())) : requestAnimationFrame(look);
  look();
})`;
const paintedWith = (text: string): string =>
  painted(`document.querySelector('tbody tr')?.textContent.includes('${text}')`);

/** The longest wait between two frames while the diff is scrolled from its top to its end. */
const SCROLL = `(async () => {
  const diff = document.querySelector('[aria-label=Diff]');
  let longestMs = 0;
  for (let step = 1, atMs = performance.now(); step <= 50; step++, atMs = performance.now()) {
    diff.scrollTo(0, (diff.scrollHeight * step) / 50);
    await new Promise(requestAnimationFrame);
    longestMs = Math.max(longestMs, performance.now() - atMs);
  }
  return longestMs;
})()`;

/** Times the findings list, Home and the other lists in Chromium, from the load or the click until they are on screen. */
export async function benchConsole(connection: Connection): Promise<string> {
  await using cleanUp = new AsyncDisposableStack();
  const page = await signedIn(connection, cleanUp);
  const [loadMs, filteringMs] = await medianTimes(page, '/findings', paintedWith('Critical'), () => filterMs(page));
  const [homeMs] = await medianTimes(page, '/', painted("document.querySelector('.recharts-bar-rectangle')"));
  const others = [];
  for (const path of OTHER_PAGES) {
    const [pageMs] = await medianTimes(page, `/${path}`, painted("document.querySelector('h1')"));
    others.push([`Loading /${path}`, pageMs]);
  }
  return table([
    ['In Chromium', 'Median (ms)'],
    ['Loading the list, with its assets cached', loadMs],
    ['Filtering by severity', filteringMs],
    ['Loading Home, with its chart and figures', homeMs],
    ...others,
  ]);
}

/** Times the page of a real held fix whose lockfile loses 20,000 lines. */
export async function benchDiff(): Promise<string> {
  await using cleanUp = new AsyncDisposableStack();
  const user = cleanUp.adopt(await User.start(), (it) => it.stop());
  const files = withLeavingPackages(await user.files(['merge']), 'merge', 4000);
  const project = GitRepository.create(files, user.folder().dir);
  const env = { ...user.env, SUTURE_DATA: join(user.home, 'data'), SUTURE_ADMIN_TOKEN: TOKEN };
  const url = await startSuture(env, cleanUp);
  const suture = async <Row>(...args: string[]): Promise<Row> =>
    JSON.parse((await user.suture(project, [...args, '--format', 'json'], env)).stdout) as Row;
  // The install has the example too.
  const { id } = await suture<{ id: string }>('repo', 'add', project.dir);
  let finding: { id: string } | undefined;
  while (!finding) [finding] = await suture<{ id: string }[]>('findings', 'list', '--repo', id);
  const held = await suture<{ id: string; status: string }>('findings', 'fix', finding.id, '--hold');
  if (held.status !== 'awaiting-approval') throw new Error(`The fix was not held: its run is ${held.status}.`);

  const page = await signedIn({ url, token: TOKEN }, cleanUp);
  const diffShown = painted("document.querySelector('[data-kind=removed]')");
  const [loadMs, frameMs] = await medianTimes(page, `/runs/${held.id}`, diffShown, () => page.evaluate<number>(SCROLL));
  return table([
    [`In Chromium, ${await page.getByText(/^−[\d,]+$/).textContent()} lines`, 'Median (ms)'],
    ['Loading the run, with its diff', loadMs],
    ['The longest frame while scrolling through it', frameMs],
  ]);
}

/** Of loading a page until `shown` resolves, and of what is then done on it. */
async function medianTimes(
  page: Page,
  path: string,
  shown: string,
  timeUse = (): Promise<number> => Promise.resolve(0),
): Promise<[loadMs: number, useMs: number]> {
  const [loads, uses]: [number[], number[]] = [[], []];
  for (let count = 0; count < TIMES; count++) {
    await page.goto(path, { waitUntil: 'commit' });
    loads.push(await page.evaluate<number>(shown));
    if ((await page.getByRole('alert').count()) > 0) throw new Error(`${path} shows an error.`);
    uses.push(await timeUse());
  }
  return [medianOf(loads), medianOf(uses)];
}

async function signedIn(connection: Connection, cleanUp: AsyncDisposableStack): Promise<Page> {
  await run([process.execPath, 'scripts/build-console.js'], ROOT);
  const browser = cleanUp.use(await launchChromium(await chromiumProgram()));
  const page = await browser.newPage({ baseURL: connection.url });
  await page.goto((await signInLink(new Client(connection))).url);
  await page.waitForURL(`${connection.url}/`);
  return page;
}

async function filterMs(page: Page): Promise<number> {
  await page.getByRole('button', { name: 'Severity' }).click();
  await page.evaluate("addEventListener('click', (event) => (window.clickedAtMs = event.timeStamp), true)");
  const [elapsedMs] = await Promise.all([
    page.evaluate<number>(`${paintedWith('Medium')}.then((atMs) => atMs - window.clickedAtMs)`),
    page.getByRole('menuitem', { name: 'Medium' }).click(),
  ]);
  return elapsedMs;
}
