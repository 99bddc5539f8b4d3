import 'reflect-metadata';
import * as fc from 'fast-check';
import { Refusal } from '#domain';
import { describeTicket, describeTicketNews, ticketMarkdown } from '#reports';
import { startJira, startLinear } from '#testing';
import { nodesOf } from '../../reports/src/fixtures/markdown-tree.js';
import { connectTo } from './connect.js';
import { asWikiMarkup } from './jira/formats.js';

const entry = (text) => ({ findingId: 'f', severity: 'high', rule: text, aliases: [text], file: text, line: 1 });
const textOf = (text, count = 1) =>
  describeTicket(
    { repository: text, branch: text },
    Array.from({ length: count }, () => entry(text)),
  );
const NEWS = describeTicketNews('opened', 'shop', {
  number: 1,
  url: 'https://forge.example/pull/1',
  branch: 'a',
  baseBranch: 'b',
});
const failureOf = (promise) =>
  promise.then(
    () => undefined,
    (error) => error,
  );

describe.each([
  ['Jira Cloud', () => startJira('jira-cloud')],
  ['Jira Data Center', () => startJira('jira-data-center')],
  ['Linear', startLinear],
])('%s', (_name, start) => {
  let server, tracker;
  beforeEach(async () => void (tracker = connectTo((server = await start()).account)));
  afterEach(() => server.close());

  it('finds a ticket in any letter case, under the site that the check gives, and no other', async () => {
    const [{ site, account }, key] = [await tracker.check(), server.add('A title')];
    const found = await tracker.find(key.toLowerCase());
    expect([account, found.key, found.url.startsWith(`${site}/`), found.url.endsWith(key)]).toEqual([
      'Suture bot',
      key,
      true,
      true,
    ]);
    for (const other of [`${key}0`, '#1', '1']) expect(await tracker.find(other)).toBeUndefined();
  });

  it('refuses a bad token or project, and never takes a bad token for an absent ticket', async () => {
    const stale = connectTo({ ...server.account, token: 'revoked-token' });
    const other = connectTo({ ...server.account, project: 'NONE' });
    const calls = [stale.check(), stale.find(server.add('A')), stale.findCreated('w'), other.check()];
    expect(await Promise.all(calls.map(failureOf))).toMatchObject([
      ...Array(3).fill({ code: 'TRACKER_REFUSED', message: expect.stringContaining('Check the token') }),
      { code: 'TRACKER_REFUSED', message: expect.stringContaining('NONE') },
    ]);
  });

  it('finds the ticket and the note whose answers were lost', async () => {
    expect(await tracker.findCreated('w1')).toBeUndefined();
    server.hold('create', 'after').fail(502);
    const lost = await failureOf(tracker.create('w1', textOf('rule')));
    expect([lost instanceof Error, lost instanceof Refusal]).toEqual([true, false]);
    const { key } = await tracker.findCreated('w1');
    expect([server.tickets.map((it) => it.key), await tracker.findCreated('w2')]).toEqual([[key], undefined]);

    for (const id of ['n1', 'n2', 'n3']) await tracker.note(key, id, NEWS);
    expect([await tracker.hasNote(key, 'n3'), await tracker.hasNote(key, 'n4')]).toEqual([true, false]);
    expect(JSON.stringify(server.tickets[0].comments[0])).toContain('https://forge.example/pull/1');
  });

  it('makes a ticket for a thousand findings with long names', async () => {
    await tracker.create('w', textOf('long\nname '.repeat(500), 1000));
    expect(JSON.stringify(server.tickets[0].description)).toContain('And 950 more.');
  });

  it('waits out a rate limit, follows no redirect, and reads no answer that is too long', async () => {
    server.hold('create', 'before').fail(429, { headers: { 'retry-after': '0' } });
    await tracker.create('w', textOf('rule'));
    expect(server.tickets).toHaveLength(1);
    server.hold('read', 'before').fail(302, { headers: { location: `${server.url}/elsewhere` } });
    expect((await failureOf(tracker.check())).message).toContain('redirect');
    server.hold('read', 'before').fail(200, { message: 'x'.repeat(6 * 2 ** 20) });
    expect((await failureOf(tracker.check())).message).toContain('bytes');
  });
});

it("links to Jira's site when it is reached through Atlassian's gateway", async () => {
  const jira = await startJira('jira-cloud');
  const tracker = connectTo({ ...jira.account, url: `${jira.account.url}/ex/jira/a-cloud-id` });
  expect(await tracker.create('w', textOf('rule'))).toEqual({
    key: 'ENG-1',
    url: 'https://example.atlassian.net/browse/ENG-1',
  });
  expect(await tracker.check()).toMatchObject({ site: 'https://example.atlassian.net' });
  await jira.close();
});

it.each(['jira-cloud', 'jira-data-center'])(
  '%s says what its project lacks or requires, and quotes no token',
  async (kind) => {
    const jira = await startJira(kind);
    const faultWith = async (more) => (await failureOf(connectTo({ ...jira.account, ...more }).check()))?.message;
    expect(await faultWith({ issueType: 'Story' })).toContain('It can make: Epic, Bug, Task.');
    expect(await faultWith({ issueType: 'Epic' })).toMatch(/screen.*labels/);
    expect(await faultWith({ issueType: 'Bug' })).toContain('Impact (customfield_10001)');
    const filled = { issueType: 'Bug', fields: '{"customfield_10001": "High", "labels": ["security"]}' };
    expect(await faultWith(filled)).toBeUndefined();
    await connectTo({ ...jira.account, ...filled }).create('w', textOf('rule'));
    expect(jira.tickets[0].labels).toEqual(['security', 'suture-w']);
    // Its complaint about a project quotes the key, which here is the token too.
    jira.account.token = 'SECRET123';
    expect(await faultWith({ project: 'SECRET123' })).toContain("with key '…'");
    await jira.close();
  },
);

it('Linear makes nothing twice even when asked twice, and links no ticket in the trash', async () => {
  const linear = await startLinear();
  const tracker = connectTo(linear.account);
  const [first, second] = await Promise.all([tracker.create('w', textOf('a')), tracker.create('w', textOf('a'))]);
  await Promise.all([tracker.note(first.key, 'n', NEWS), tracker.note(first.key, 'n', NEWS)]);
  expect([second, linear.tickets]).toMatchObject([first, [{ comments: [expect.any(String)] }]]);
  linear.tickets[0].trashed = true;
  expect(await tracker.find(first.key)).toBeUndefined();
  await linear.close();
});

it('keeps untrusted text inside its block, in Markdown and in wiki markup', async () => {
  const pieces = [
    '{noformat}',
    '{NOFORMAT:title=x}',
    '{',
    '```',
    '~~~',
    '\n',
    '\r',
    '[~admin]',
    '@admin',
    '<!-- suture:x -->',
    ' ',
    'a',
  ];
  const untrusted = fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join(''));
  const property = fc.property(untrusted, (value) => {
    const text = textOf(value);
    expect(nodesOf(ticketMarkdown(text)).map(({ type }) => type)).toEqual(['root', 'paragraph', 'text', 'code']);
    expect(ticketMarkdown(text)).not.toContain('<!--');
    expect(asWikiMarkup(text).split(/\{noformat/i)).toEqual([`${text.lead}\n\n`, expect.any(String), '}']);
    expect(text.title).not.toMatch(/\n| @admin/);
  });
  await fc.assert(property, { seed: 7 });
});
