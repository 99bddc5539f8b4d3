import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Reply } from '../github/holds.js';
import { type Request, serveTracker, type SimulatedTicket, type TrackerServer } from './server.js';

const PROJECT = 'ENG';
const EMAIL = 'bot@example.com';
const MAX_TEXT_LENGTH = 32_767;
/** Far below Jira's own, so that every list has pages. */
const PAGE_SIZE = 2;
const ISSUE_TYPES = [
  { id: '1', name: 'Epic' },
  { id: '2', name: 'Bug' },
  { id: '3', name: 'Task' },
];
/** Only a Bug has it, and requires it. */
const IMPACT = 'customfield_10001';
const NO_ISSUE = 'Issue does not exist or you do not have permission to see it.';

const Link = z.strictObject({ type: z.literal('link'), attrs: z.strictObject({ href: z.string() }) });
const Text = z.strictObject({ type: z.literal('text'), text: z.string().min(1) });
/** The part of the Atlassian Document Format that has paragraphs, links and code. */
const Document = z
  .strictObject({
    version: z.literal(1),
    type: z.literal('doc'),
    content: z.array(
      z.union([
        z.strictObject({
          type: z.literal('paragraph'),
          content: z.array(Text.extend({ marks: z.array(Link).optional() })),
        }),
        z.strictObject({ type: z.literal('codeBlock'), content: z.array(Text) }),
      ]),
    ),
  })
  .refine((document) => JSON.stringify(document).length <= MAX_TEXT_LENGTH);

interface JiraIssue extends SimulatedTicket {
  readonly labels: readonly string[];
}

export interface JiraSimulator extends TrackerServer {
  /** What connects to it. Change its token to revoke that. */
  readonly account: { kind: string; url: string; token: string; project: string; email?: string };
  readonly tickets: JiraIssue[];
  /** While it is set, a search misses the issues that are made. */
  indexLags: boolean;
  /** Gives its key. */
  add(title: string): string;
}

/** Jira on loopback, with one project. Data Center is under a context path, and Cloud also under the gateway's. */
export async function startJira(kind: 'jira-cloud' | 'jira-data-center'): Promise<JiraSimulator> {
  const isCloud = kind === 'jira-cloud';
  const [context, version] = isCloud ? ['', 3] : ['/jira', 2];
  const RichText = isCloud ? Document : z.string().max(MAX_TEXT_LENGTH);
  const Fields = z.strictObject({
    project: z.object({ key: z.literal(PROJECT) }),
    issuetype: z.object({ name: z.enum(ISSUE_TYPES.map(({ name }) => name)) }),
    summary: z.string().regex(/^.{1,255}$/),
    description: RichText,
    labels: z.array(z.string().regex(/^\S{1,255}$/)),
    [IMPACT]: z.string().optional(),
  });
  const tickets: JiraIssue[] = [];
  const unindexed = new Set<JiraIssue>();

  function add(title: string, description?: unknown, labels: readonly string[] = []): string {
    const issue = { key: `${PROJECT}-${tickets.length + 1}`, title, description, labels, comments: [] };
    tickets.push(issue);
    if (jira.indexLags) unindexed.add(issue);
    return issue.key;
  }

  function create(body: unknown): Reply {
    const { data, error } = z.object({ fields: Fields }).safeParse(body);
    if (!data)
      return invalid(Object.fromEntries(error.issues.map(({ path, message }) => [path[1] ?? 'fields', message])));
    const { summary, description, labels, issuetype, [IMPACT]: impact } = data.fields;
    if (issuetype.name === 'Bug' && !impact) return invalid({ [IMPACT]: 'Impact is required.' });
    return { status: 201, body: { id: String(10_001 + tickets.length), key: add(summary, description, labels) } };
  }

  function onIssue({ method, url, body }: Request, key: string, isComment: boolean): Reply {
    const issue = tickets.find((it) => it.key === key);
    if (!issue) return failure(404, NO_ISSUE);
    if (!isComment) return { status: 200, body: { key, fields: { summary: issue.title } } };
    if (method === 'GET')
      return page(
        url,
        'comments',
        issue.comments.map((it) => ({ body: it })),
      );
    const { data } = z.strictObject({ body: RichText }).safeParse(body);
    if (!data) return invalid({ comment: 'Comment body is not valid!' });
    return { status: 201, body: { id: String(issue.comments.push(data.body)) } };
  }

  function search(jql: string | null): Reply {
    const [, label] = /^labels = "([\w-]+)"(?: ORDER BY created ASC)?$/.exec(jql ?? '') ?? [];
    if (!label) return failure(400, 'Error in the JQL Query.');
    const found = tickets.filter((it) => it.labels.includes(label) && !(jira.indexLags && unindexed.has(it)));
    return { status: 200, body: { issues: found.map(({ key }) => ({ key })) } };
  }

  function metadata(url: URL, project: string, typeId: string | undefined): Reply {
    if (project !== PROJECT) return failure(404, `No project could be found with key '${project}'.`);
    if (!typeId) return page(url, isCloud ? 'issueTypes' : 'values', ISSUE_TYPES);
    const field = (fieldId: string, required: boolean, name = fieldId): object => ({
      fieldId,
      name,
      required,
      hasDefaultValue: false,
    });
    return page(url, isCloud ? 'fields' : 'values', [
      ...['project', 'issuetype', 'summary', 'reporter'].map((id) => field(id, true)),
      ...(typeId === '1' ? ['description'] : ['description', 'labels']).map((id) => field(id, false)),
      ...(typeId === '2' ? [field(IMPACT, true, 'Impact')] : []),
    ]);
  }

  function answer(request: Request): Reply {
    const { method, url, authorization, body } = request;
    const { token } = jira.account;
    const [, path = ''] = url.pathname.split(
      new RegExp(`^${isCloud ? '(?:/ex/jira/[\\w-]+)?' : context}/rest/api/${version}/`),
    );
    const isSearch = path === (isCloud ? 'search/jql' : 'search');
    if (authorization !== (isCloud ? `Basic ${btoa(`${EMAIL}:${token}`)}` : `Bearer ${token}`)) {
      // A bad token is taken for a visitor who has not signed in.
      if (isSearch) return { status: 200, body: { issues: [] } };
      return path.startsWith('issue/') ? failure(404, NO_ISSUE) : failure(401, 'Client must be authenticated.');
    }
    if (path === 'myself') return { status: 200, body: { displayName: 'Suture bot' } };
    if (path === 'serverInfo') return { status: 200, body: { baseUrl: 'https://example.atlassian.net' } };
    if (isSearch) return search(url.searchParams.get('jql'));
    if (path === 'issue' && method === 'POST') return create(body);
    const [, project, typeId] = /^issue\/createmeta\/(\w+)\/issuetypes(?:\/(\d+))?$/.exec(path) ?? [];
    if (project) return metadata(url, project, typeId);
    const [, key, comment] = /^issue\/([\w-]+)(\/comment)?$/.exec(path) ?? [];
    return key ? onIssue(request, key, Boolean(comment)) : failure(404, 'There is no such resource.');
  }

  const server = await serveTracker(
    ({ method, url }) => (method === 'GET' ? 'read' : url.pathname.endsWith('/comment') ? 'comment' : 'create'),
    answer,
  );
  const account = {
    kind,
    url: server.url + context,
    token: randomUUID(),
    project: PROJECT,
    ...(isCloud && { email: EMAIL }),
  };
  const jira: JiraSimulator = { ...server, account, tickets, indexLags: false, add };
  return jira;
}

function page({ searchParams }: URL, member: string, items: readonly object[]): Reply {
  const startAt = Number(searchParams.get('startAt'));
  const body = {
    startAt,
    maxResults: PAGE_SIZE,
    total: items.length,
    [member]: items.slice(startAt, startAt + PAGE_SIZE),
  };
  return { status: 200, body };
}

function failure(status: number, message: string): Reply {
  return { status, body: { errorMessages: [message], errors: {} } };
}

function invalid(errors: Readonly<Record<string, string>>): Reply {
  return { status: 400, body: { errorMessages: [], errors } };
}
