import { once } from 'node:events';
import { createServer } from 'node:http';
import { Refusal } from '#domain';
import { GiteaApi } from './api.js';
import { watch } from './webhook.js';

// What a proxy in front of Gitea may do, and Gitea itself cannot be made to.
let api, script, requests;
const server = createServer((request, response) => {
  requests.push(`${request.method} ${request.url}`);
  const [status, headers, body = {}] = script.shift();
  if (status === 'hang up') request.socket.destroy();
  else response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
});
const answering = (...answers) => ([script, requests] = [answers, []]);
const NOW = { 'retry-after': '0' };

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  api = new GiteaApi(`http://127.0.0.1:${server.address().port}/git`, 's3cret');
});
afterAll(() => server.close().closeAllConnections());

it('waits out a rate limit, even for a POST', async () => {
  answering([429, NOW], [429, { 'retry-after': new Date(0).toUTCString() }], [201, {}, { id: 1 }]);
  expect(await api.call('POST', 'a', {})).toEqual({ id: 1 });
});

it.each([
  ['is too long', [[429, { 'retry-after': '3600' }]]],
  ['does not end', Array.from({ length: 6 }, () => [429, NOW])],
])('leaves a rate limit that %s for a later try', async (_, answers) => {
  answering(...answers);
  const error = await api.call('GET', 'a').catch((thrown) => thrown);
  expect(error.message).toContain('429');
  expect(error).not.toBeInstanceOf(Refusal);
  expect(requests).toHaveLength(answers.length);
});

it.each([502, 'hang up'])('repeats a GET but never a POST after: %s', async (status) => {
  answering([status, NOW], [200, {}, { id: 1 }], [status, NOW]);
  expect(await api.call('GET', 'a')).toEqual({ id: 1 });
  await expect(api.call('POST', 'a', {})).rejects.not.toBeInstanceOf(Refusal);
  expect(requests).toEqual(['GET /git/api/v1/a', 'GET /git/api/v1/a', 'POST /git/api/v1/a']);
});

it("follows a redirect only within Gitea's API", async () => {
  const otherOrigin = `http://localhost:${server.address().port}/git/api/v1/a`;
  for (const location of ['/login', '/git/api/v1/../../other', otherOrigin]) {
    answering([302, { location }]);
    await expect(api.call('GET', 'a')).rejects.toThrow('Check SUTURE_GITEA_URL');
    expect(requests).toHaveLength(1);
  }
});

it('reads on past short and empty pages, until the total', async () => {
  const total = { 'x-total-count': '103' };
  answering([200, total, [1, 2]], [200, total, []], [200, total, [3]], [200, total, []]);
  expect(await api.list('a')).toEqual([1, 2, 3]);
  answering([200, { 'x-total-count': '3' }, [1, 2]], [200, { 'x-total-count': '3' }, [3]]);
  expect(await api.list('a')).toEqual([1, 2, 3]);
});

it("dates a list by the server's clock", async () => {
  answering([200, { date: new Date(1e12).toUTCString() }, []]);
  const { asOfMs } = await api.datedList('a', {});
  expect(asOfMs).toBeLessThanOrEqual(1e12);
  expect(asOfMs).toBeGreaterThan(1e12 - 3_600_000);
});

it('says when the address is not that of Gitea, and passes on no terminal escape', async () => {
  answering([200, {}, '<html>'], [403, {}, { message: 'No\u001B[2J\nentry' }]);
  await expect(api.call('GET', 'a')).rejects.toThrow('SUTURE_GITEA_URL');
  await expect(api.call('GET', 'a')).rejects.toThrow('403 to GET a: No [2J entry');
});

it('gives up on an old webhook that is listed however often it is deleted', async () => {
  const url = 'https://suture.example/webhooks/gitea';
  const listed = [200, { 'x-total-count': '2' }, [1, 2].map((id) => ({ id, config: { url } }))];
  answering([201], ...Array.from({ length: 50 }, () => [listed, [404]]).flat());
  await expect(watch({ api, path: 'repos/acme/shop' }, url, 'secret')).rejects.toThrow('still lists webhooks');
  expect(new Set(requests.filter((line) => line.startsWith('DELETE')))).toEqual(
    new Set(['DELETE /git/api/v1/repos/acme/shop/hooks/1']),
  );
});
