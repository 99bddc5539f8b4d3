import { given } from './fixtures/given.js';
import { deploymentIn, rollout } from './rollout.js';

it('knows what was last deployed where a window watches, in whatever order it is told', () => {
  const repository = given(rollout);
  const deploy = (commit, deployedAtMs, environment, service = '') =>
    repository.when({ type: 'Deploy', deployment: { commit, deployedAtMs, environment, service } });
  deploy('web', 3, 'production', 'web');
  deploy('all', 2, 'Production');
  deploy('preview', 4, 'preview-7');
  expect([deploy('late', 1, 'production'), deploy('all', 2, 'production')]).toEqual([[], []]);
  const commitIn = (environment, service) => deploymentIn(repository.state, { environment, service })?.commit;
  expect([commitIn('production', 'web'), commitIn('production', 'api'), commitIn('staging', '')]).toEqual([
    'web',
    'all',
    undefined,
  ]);
});
