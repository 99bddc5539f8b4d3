import { given } from './fixtures/given.js';
import { probes, probesOf } from './probes.js';

const HTTP = { name: 'Up', kind: 'http', url: 'https://shop.test/health' };
const QUERY = { name: 'Errors', kind: 'prometheus', url: 'http://prometheus.test', query: 'errors', atMost: 0 };
const add = (choices, id = choices.name) => ({ type: 'Add', id, choices });

it.each([
  { ...HTTP, url: 'ftp://shop.test' },
  { ...HTTP, url: 'https://me:hush@shop.test' },
  { ...HTTP, atMost: 0 },
  { ...QUERY, atMost: undefined },
  { ...QUERY, query: ' ' },
  { ...QUERY, atLeast: 1 },
  { ...QUERY, expectedStatus: 200 },
  { ...QUERY, credentialId: 'in-the-clear' },
])('refuses %j', (choices) => {
  expect(given(probes).when(add(choices))).toBe('INVALID_INPUT');
});

it('keeps a credential for its own host alone, and a name to one probe', () => {
  const all = given(probes);
  all.when(add({ ...HTTP, credentialId: 'one' }));
  const replace = (change) => all.when({ type: 'Replace', id: 'Up', choices: { ...HTTP, ...change } });
  expect(replace({})).toEqual([]);
  expect(replace({ url: 'https://other.test' })).toBe('INVALID_INPUT');
  expect(replace({ url: 'https://other.test', credentialId: '' })).toEqual(['ProbeDefined']);
  expect(all.when(add({ ...QUERY, name: 'UP' }))).toBe('NAME_TAKEN');
  expect(all.when({ type: 'Replace', id: 'none', choices: QUERY })).toBe('NOT_FOUND');
});

it('matches a window by repository, environment and service, in any letter case', () => {
  const all = given(probes);
  const places = {
    any: {},
    ours: { repositoryIds: ['r'] },
    live: { environment: 'Production' },
    api: { service: 'api' },
  };
  for (const [name, place] of Object.entries(places)) all.when(add({ ...HTTP, name, ...place }));
  const matching = (repositoryId, environment, service) =>
    probesOf(all.state, { repositoryId, environment, service }).map(({ name }) => name);
  expect(matching('r', 'production', 'API')).toEqual(Object.keys(places));
  expect(matching('', 'staging', '')).toEqual(['any']);
});
