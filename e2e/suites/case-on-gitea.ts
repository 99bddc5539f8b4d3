import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HOUR_MS } from '#domain';
import { eventually } from '#testing';
import { caseNamed, FIVE_PASSES, statusesOf } from '../fixtures/cases.js';
import { backlogOf } from '../fixtures/fixes.js';
import { mutate } from '../fixtures/mutate.js';
import { pipelineOf, serviceFiles } from '../fixtures/service.js';

export function describeCaseOnGitea(getWorld, getGitea) {
  it('takes a service from a finding to a brief, five checks, an approval, a merge and a probed window', async () => {
    const world = getWorld();
    const forge = await getGitea().createRepository('shop', await serviceFiles(world));
    const { id: repositoryId } = await world.connect({ address: forge.url });
    const pipeline = pipelineOf(world, forge);
    await mutate(world, 'configureCasePolicy(input: { windowHours: 1 })');
    const finding = await backlogOf(world, { id: repositoryId, forge }).findingIn('merge');
    const { id } = await world.cliJson('cases', 'open', '--finding', finding, '--service', 'shop');
    const shop = caseNamed(world, id, forge);

    await world.cli('cases', 'scope', id);
    expect((await world.cli('cases', 'show', id)).stdout).toMatch(/Cause .*merge.*May touch .*package-lock\.json/s);
    const { pullRequest, digest } = await world.cliJson('cases', 'build', id);
    expect(statusesOf(await shop.until({ band: 'UNVERIFIED' }))).toMatch(/guard PASS, ci (DID_NOT_RUN|PENDING)$/);
    await pipeline.test(pullRequest.head);
    const verified = await shop.until({ band: 'VERIFIED' });
    expect(statusesOf(verified)).toBe(FIVE_PASSES);
    expect(verified.checks.filter(({ evidence }) => evidence.length === 0)).toEqual([]);

    await forge.pushTo('main', { 'README.md': 'The target has moved.' });
    const { merge } = await world.cliJson('cases', 'approve', id, '--digest', digest);
    expect(merge).toMatchObject({ approved: true, digest, head: pullRequest.head });

    const deployed = await pipeline.deploy(merge.commit);
    const [receipt, key] = ['receipt.json', 'suture.pub'].map((name) => join(world.user.home, name));
    writeFileSync(receipt, (await world.cli('cases', 'receipt', id)).stdout);
    writeFileSync(key, (await world.cli('receipt', 'key')).stdout);
    const checked = await world.user.suture(deployed.clone, ['receipt', 'verify', receipt, '.', '--key', key]);
    expect(checked).toMatchObject({ code: 0, stdout: expect.stringContaining(digest) });

    const probe = ['--kind', 'http', '--url', `${deployed.url}/health`, '--expected-text', 'merge 1.0.1'];
    await world.cli('probes', 'add', 'Health', ...probe, '--service', 'shop', '--interval-seconds', '3600');
    const { windows } = await shop.until({ band: 'WATCHING', windows: [{}], lessons: [{ status: 'WAITING' }] });
    await world.cli('windows', 'deployed', '--repo', repositoryId, '--commit', merge.commit);
    await eventually(async () =>
      expect(await world.list(`probeReadings(windowId: "${windows[0].id}")`, 'status counts')).toContainEqual({
        status: 'PASS',
        counts: true,
      }),
    );
    await world.pass(HOUR_MS);
    await shop.until({ band: 'RESOLVED', windows: [{ state: 'ELAPSED', outcome: 'PASSED', recovered: true }] });
    await deployed.stop();
  }, 180_000);
}
