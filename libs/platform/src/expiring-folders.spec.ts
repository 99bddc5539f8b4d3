import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DAY_MS } from '#domain';
import { expiringFolder, removeExpiredFolders } from './expiring-folders.js';

const root = mkdtempSync(join(tmpdir(), 'suture-expiry-'));
afterAll(() => rmSync(root, { recursive: true }));

it("removes a cache only a day after its last use, and leaves two of one repository's at most", async () => {
  const folderOn = (day) => expiringFolder(join(root, 'cache'), ['mirrors', 'a'], day * DAY_MS);
  mkdirSync(join(root, 'cache/programs'), { recursive: true });
  for (let day = 100; day < 200; day++) {
    mkdirSync(folderOn(day), { recursive: true });
    await removeExpiredFolders(join(root, 'cache'), day * DAY_MS, root);
    expect([existsSync(folderOn(day)), day === 100 || existsSync(folderOn(day - 1))]).toEqual([true, true]);
    expect(readdirSync(join(root, 'cache')).length).toBeLessThanOrEqual(3);
  }
  expect(readdirSync(join(root, 'cache'))).toContain('programs');
});

it('removes what a killed job left behind, and nothing else', async () => {
  const work = join(root, 'work');
  for (const name of ['suture-job-abc123/go/pkg', 'suture-notes']) mkdirSync(join(work, name), { recursive: true });
  chmodSync(join(work, 'suture-job-abc123/go'), 0o500);
  await removeExpiredFolders(join(root, 'none'), Date.now(), work);
  expect(readdirSync(work)).toHaveLength(2);
  await removeExpiredFolders(join(root, 'none'), Date.now() + 2 * DAY_MS, work);
  expect(readdirSync(work)).toEqual(['suture-notes']);
});
