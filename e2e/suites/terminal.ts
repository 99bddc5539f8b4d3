import { resolve } from 'node:path';
import { inTerminal } from '#testing';
import { connected } from '../fixtures/fixes.js';

const ERASE = '\r\u001B[K';

export function describeTerminal(getWorld) {
  describe('on a terminal', () => {
    it('a fix shows what its run is doing, and erases that before the result', async () => {
      const world = getWorld();
      const repository = await connected(world, await world.user.files(['merge']));
      const id = await repository.findingIn('merge');
      const env = { ...world.user.env, SUTURE_URL: world.url, SUTURE_TOKEN: world.token };
      const suture = (words) => inTerminal(`'${resolve('bin/suture')}' ${words}`, { env });

      const frames = (await suture(`findings fix ${id}`)).split(ERASE);
      expect(frames.pop()).toMatch(/^\S*ID .*The fix is in.*tests \(did-not-run\)/s);
      expect(frames).toContainEqual(expect.stringMatching(/ \d+:\d\d {2}Run \w+: (Scanning|Fixing|Verifying)/));

      const [scan, fixes, usage] = await Promise.all([
        suture(`repo scan ${repository.id} --wait --format json`),
        world.cliJson('fixes', 'list', '--repo', repository.id),
        world.cliJson('memories', 'usage', '--repo', repository.id),
      ]);
      expect(JSON.parse(scan)).toMatchObject({ status: 'completed' });
      expect(fixes).toMatchObject([{ status: 'published', branch: expect.stringMatching(/^suture\//) }]);
      expect(usage).toEqual({ id: repository.id, count: 0, limit: expect.any(Number) });
    });
  });
}
