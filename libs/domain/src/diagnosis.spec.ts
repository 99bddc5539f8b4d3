import { diagnose } from './diagnosis.js';

const pulse = { version: '1.0.0', nowMs: 0, freeBytes: 2 ** 40 };
const runs = { service: 'runs', pulse, skewMs: 0 };
const HEALTHY = {
  services: [runs, { ...runs, service: 'fixer' }],
  storage: { behind: [] },
  failingWriters: [],
  certificateLeftMs: 31 * 86_400_000,
  consumers: [{ service: 'runs', waiting: 1000 }],
  parked: [],
  feeds: [{ name: 'npm', ageMs: 60_000, problem: '' }],
  failingBranches: [],
  spending: { spentUsd: 1, limitUsd: 10, refusedCount: 0 },
  paused: false,
  forges: [{ name: 'GitHub', status: 'pass', summary: 'It answered.' }],
  sandbox: [{ name: 'Sandbox', status: 'pass', summary: 'It ran a job.' }],
};
const faultsOf = (change) => diagnose({ ...HEALTHY, ...change }).filter(({ status }) => status !== 'pass');

it('finds nothing in a healthy install', () => {
  expect(faultsOf({})).toEqual([]);
});

it.each([
  ['Services', { services: [runs, { service: 'fixer', skewMs: 0 }] }, 'fixer'],
  ['Versions', { services: [runs, { ...runs, pulse: { ...pulse, version: '1.1.0' } }] }, '1.0.0, 1.1.0'],
  ['Clocks', { services: [{ ...runs, skewMs: -31_000 }] }, 'runs'],
  ['Disks', { services: [{ ...runs, pulse: { ...pulse, freeBytes: 1000 } }] }, 'runs'],
  ['NATS', { storage: { behind: ['nats-1'] } }, 'nats-1'],
  ['Writes', { failingWriters: ['ingest'] }, 'ingest'],
  ['Certificate', { certificateLeftMs: 29.5 * 86_400_000 }, '29'],
  ['Lag', { consumers: [{ service: 'projector', waiting: 1001 }] }, 'projector'],
  ['Parked messages', { parked: [{ service: 'forges', count: 2 }] }, 'forges (2)'],
  ['Advisories', { feeds: [{ name: 'PyPI', ageMs: Infinity, problem: '404' }] }, 'PyPI 404'],
  ['Coverage', { failingBranches: [...'abcdefg'] }, 'a, b, c, d, e, and more'],
  ['Budget', { spending: { spentUsd: 10, limitUsd: 10, refusedCount: 3 } }, '3'],
  ['Pause', { paused: true }, 'commits, comments and pull requests wait'],
  ['Gitea', { forges: [{ name: 'Gitea', status: 'fail', summary: 'It said: 401.' }] }, '401'],
])('names what is wrong with %s, and a remedy', (name, change, culprit) => {
  expect(faultsOf(change)).toEqual([
    { name, status: 'fail', summary: expect.stringContaining(`: ${culprit}.`), remedy: expect.any(String) },
  ]);
});

it.each(Object.keys(HEALTHY))('does not pass %s when it could not be read', (vital) => {
  expect(faultsOf({ [vital]: new Error('No answer.') })).toContainEqual(
    expect.objectContaining({ status: 'fail', summary: 'It could not be examined: No answer.' }),
  );
});
