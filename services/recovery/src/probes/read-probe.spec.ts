import { create, ProbeDefinedSchema } from '#events';
import { eventually, prometheusProgram, startPrometheus, startReceiver, unlessMissing } from '#testing';
import { readProbe } from './read-probe.js';

const secrets = { get: async (id) => (id === 'kept' ? 'Bearer hush' : undefined) };
const read = (probe) => readProbe(create(ProbeDefinedSchema, probe), secrets);

async function closedAddress() {
  await using receiver = await startReceiver();
  return receiver.url;
}

describe('an HTTP probe', () => {
  it.each([
    [{}, { status: 204 }, 'pass', 'It answered 204.'],
    [{}, { status: 503, body: 'hush' }, 'fail', 'It answered 503.'],
    [{}, { status: 302, headers: { location: '/' } }, 'fail', 'It answered 302, and a redirect is not followed.'],
    [{ expectedStatus: 401 }, { status: 401 }, 'pass', 'It answered 401.'],
    [{ expectedText: 'héalthy' }, { status: 200, body: 'all héalthy' }, 'pass', 'It answered 200.'],
    [{ expectedText: 'up' }, { status: 200, body: 'down' }, 'fail', 'It answered 200, without the expected text.'],
  ])('with %j reads %j as a %s', async (expected, reply, status, summary) => {
    await using service = await startReceiver('/health', () => reply);
    const reading = await read({ kind: 'http', url: service.url, credentialId: 'kept', ...expected });
    expect(reading).toEqual({ status, summary, value: expect.any(Number) });
    expect(service.requests).toMatchObject([{ path: '/health', headers: { authorization: 'Bearer hush' } }]);
  });

  it('fails for a service that is down, and is inconclusive without its credential', async () => {
    const probe = { kind: 'http', url: await closedAddress() };
    expect(await read(probe)).toEqual({ status: 'fail', summary: 'It could not be reached (ECONNREFUSED).' });
    expect(await read({ ...probe, credentialId: 'lost' })).toMatchObject({ status: 'inconclusive' });
  });
});

describe('a Prometheus probe', () => {
  const probe = { kind: 'prometheus', query: 'vector(0)', atMost: 1, credentialId: 'kept' };
  const partial = {
    status: 'success',
    warnings: ['a store is down'],
    data: { resultType: 'scalar', result: [1, '0'] },
  };

  it.each([
    ['a sign-in page', { status: 200, body: '<html>' }],
    ['an error that quotes its credential', { status: 400, body: '{"status":"error","error":"bad hush"}' }],
    ['a partial answer', { status: 200, body: JSON.stringify(partial) }],
    ['an answer over 1 MB', { status: 200, body: ' '.repeat(2 ** 21) }],
  ])('takes %s from what stands before Prometheus as inconclusive', async (_what, reply) => {
    await using front = await startReceiver('/prometheus/', () => reply);
    const reading = await read({ ...probe, url: front.url });
    expect(reading).toEqual({ status: 'inconclusive', summary: expect.not.stringContaining('hush') });
    expect(front.requests[0].path).toBe('/prometheus/api/v1/query?query=vector%280%29');
  });

  it('is inconclusive when Prometheus cannot be reached', async () => {
    expect(await read({ ...probe, url: await closedAddress() })).toMatchObject({ status: 'inconclusive' });
  });
});

const hasPrometheus = await unlessMissing('Prometheus', prometheusProgram);

(hasPrometheus ? describe : describe.skip)('a real Prometheus', () => {
  let metrics = 'errors{pod="a"} 0.01\nerrors{pod="b"} 0.04\nratio{pod="a"} 0\nratio{pod="b"} NaN\n';
  let service, prometheus;
  const ask = (query, bounds = { atMost: 0.05 }) => read({ kind: 'prometheus', url: prometheus.url, query, ...bounds });

  beforeAll(async () => {
    service = await startReceiver('/metrics', () => ({ status: 200, body: metrics }));
    prometheus = await startPrometheus(service.url);
    await eventually(async () => expect((await ask('errors')).status).toBe('pass'));
  }, 60_000);
  afterAll(() => Promise.all([prometheus, service].map((each) => each?.[Symbol.asyncDispose]())));

  it.each([
    ['errors', { atMost: 0.04 }, { status: 'pass', value: 0.04 }],
    ['errors', { atLeast: 0.02 }, { status: 'fail', value: 0.01, summary: '0.01 is below 0.02.' }],
    ['errors{pod=~"a|b"} + 1', { atLeast: 0, atMost: 1.02 }, { status: 'fail', value: 1.04 }],
    ['scalar(max(errors))', undefined, { status: 'pass', value: 0.04 }],
    ['errors / 0', undefined, { status: 'fail', value: undefined, summary: 'Infinity is above 0.05.' }],
    ['no_such_metric', undefined, { status: 'inconclusive', summary: 'The query gave no data.' }],
    ['ratio', undefined, { status: 'inconclusive', summary: expect.stringContaining('NaN') }],
    ['ratio', { atLeast: 1 }, { status: 'fail', value: 0 }],
    ['errors[1m]', undefined, { status: 'inconclusive', summary: expect.stringContaining('matrix') }],
    ['errors{', undefined, { status: 'inconclusive', summary: expect.stringContaining('parse error') }],
  ])('reads %s within %j', async (query, bounds, reading) => {
    expect(await ask(query, bounds)).toMatchObject(reading);
  });

  it('follows the service as it worsens, and as it stops reporting', async () => {
    metrics = 'errors{pod="a"} 0.5\n';
    await eventually(async () => expect(await ask('errors')).toMatchObject({ status: 'fail', value: 0.5 }));
    metrics = '';
    await eventually(async () => expect((await ask('errors')).status).toBe('inconclusive'));
  });
});
