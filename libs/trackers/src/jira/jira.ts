import { z, type ZodType } from 'zod';
import { MINUTE_MS, refuse, type TicketText } from '#domain';
import { printable } from '#reports';
import { type Answer, Api } from '../api.js';
import type { ConnectableTracker, Found } from '../tracker.js';
import { asDocument, asWikiMarkup } from './formats.js';

const PAGE_SIZE = 50;
const MAX_PAGES = 100;
/** Jira fills in the reporter, though it lists that as required. */
const FILLED = ['project', 'issuetype', 'summary', 'description', 'labels', 'reporter'];
/** Atlassian's gateway, the only address that takes a token with scopes. It serves no pages. */
const GATEWAY = /\/ex\/jira\/[^/]+$/;
const KEY = /^[A-Z]\w*-\d+$/i;

const Issue = z.object({ key: z.string().regex(KEY) });
const IssueType = z.object({ id: z.string().regex(/^\d+$/), name: z.string() });
const Field = z.object({
  fieldId: z.string(),
  name: z.string(),
  required: z.boolean(),
  hasDefaultValue: z.boolean().optional(),
});
const ServerInfo = z.object({ baseUrl: z.url({ protocol: /^https$/ }) });
const Complaint = z.object({
  errorMessages: z.array(z.string()).default([]),
  errors: z.record(z.string(), z.string()).default({}),
});

interface JiraSettings {
  readonly site: string;
  readonly token: string;
  /** Only Cloud has one. */
  readonly email: string | undefined;
  readonly project: string;
  readonly issueType: string;
  readonly fields: Readonly<Record<string, unknown>>;
}

/** Version 3 of the REST API on Cloud, and version 2 on Data Center. */
export class Jira implements ConnectableTracker {
  /** Only a search finds a ticket by its label, and Atlassian says that Cloud's may lag by minutes. */
  readonly lagMs = 5 * MINUTE_MS;
  private readonly api: Api;
  private readonly isCloud: boolean;
  private siteBehindGateway: string | undefined;

  constructor(private readonly settings: JiraSettings) {
    const { site, token, email } = settings;
    this.isCloud = email !== undefined;
    const authorization = email ? `Basic ${Buffer.from(`${email}:${token}`).toString('base64')}` : `Bearer ${token}`;
    this.api = new Api({ name: 'Jira', root: `${site}/rest/api/${email ? 3 : 2}/`, authorization, token });
  }

  async check(): Promise<{ site: string; account: string }> {
    const { project, issueType, fields } = this.settings;
    const account = await this.account();
    const path = `issue/createmeta/${project}/issuetypes`;
    const types = await this.list(IssueType, path, this.isCloud ? 'issueTypes' : 'values');
    const type = types.find(({ name }) => name === issueType);
    if (!type) {
      const offered = printable(types.map(({ name }) => name).join(', ')) || 'none';
      throw refuse(
        'TRACKER_REFUSED',
        `This account cannot make a ${issueType} in ${project}. It can make: ${offered}.`,
      );
    }
    const screen = await this.list(Field, `${path}/${type.id}`, this.isCloud ? 'fields' : 'values');
    const absent = ['description', 'labels', ...Object.keys(fields)].filter(
      (id) => !screen.some((it) => it.fieldId === id),
    );
    if (absent.length > 0) {
      throw refuse(
        'TRACKER_REFUSED',
        `Add to the screen that creates a ${issueType} in ${project}: ${absent.join(', ')}.`,
      );
    }
    const unfilled = screen
      .filter((it) => it.required && !it.hasDefaultValue && !FILLED.includes(it.fieldId) && !(it.fieldId in fields))
      .map(({ name, fieldId }) => printable(`${name} (${fieldId})`));
    if (unfilled.length > 0) {
      throw refuse(
        'TRACKER_REFUSED',
        `A ${issueType} in ${project} requires ${unfilled.join(', ')}. Give them as fields.`,
      );
    }
    return { site: await this.site(), account };
  }

  /** One that was moved answers under its new key. */
  async find(key: string): Promise<Found | undefined> {
    if (!KEY.test(key)) return undefined;
    const answer = await this.api.send(`issue/${key.toUpperCase()}?fields=summary`);
    if (answer.status !== 404) return this.found(this.read(Issue, answer));
    await this.account();
    return undefined;
  }

  async create(writeId: string, text: TicketText): Promise<Found> {
    const { project, issueType, fields: more } = this.settings;
    const fields = {
      ...more,
      project: { key: project },
      issuetype: { name: issueType },
      summary: text.title,
      description: this.formatted(text),
      labels: [more['labels'] ?? [], markerOf(writeId)].flat(),
    };
    // A refusal after the write would say that nothing was made.
    await this.site();
    return this.found(this.read(Issue, await this.api.send('issue', { fields })));
  }

  async findCreated(writeId: string): Promise<Found | undefined> {
    await this.account();
    const query = new URLSearchParams({
      jql: `labels = "${markerOf(writeId)}" ORDER BY created ASC`,
      fields: 'key,summary',
    });
    const answer = await this.api.send(`${this.isCloud ? 'search/jql' : 'search'}?${query.toString()}`);
    const [issue] = this.read(z.object({ issues: z.array(Issue) }), answer).issues;
    return issue && this.found(issue);
  }

  async note(key: string, writeId: string, text: TicketText): Promise<void> {
    const body = this.formatted({ ...text, facts: [...text.facts, `Reference: ${markerOf(writeId)}`] });
    this.read(z.object({ id: z.string() }), await this.api.send(`issue/${key}/comment`, { body }));
  }

  async hasNote(key: string, writeId: string): Promise<boolean> {
    const comments = await this.list(z.object({ body: z.unknown() }), `issue/${key}/comment`, 'comments');
    return comments.some((comment) => JSON.stringify(comment).includes(markerOf(writeId)));
  }

  /** Jira may take a bad token for an anonymous visitor, who finds nothing. Only this call always refuses one. */
  private async account(): Promise<string> {
    return this.read(z.object({ displayName: z.string() }), await this.api.send('myself')).displayName;
  }

  private async list<Item>(item: ZodType<Item>, path: string, member: string): Promise<Item[]> {
    const items: Item[] = [];
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const answer = await this.api.send(`${path}?startAt=${items.length}&maxResults=${PAGE_SIZE}`);
      const page = this.read(z.looseObject({ total: z.number() }), answer);
      const more = this.api.parse(z.array(item), page[member]);
      items.push(...more);
      if (more.length === 0 || items.length >= page.total) return items;
    }
    throw refuse('TOO_LARGE', `Jira has more than ${MAX_PAGES} pages of ${path}, which is more than Suture reads.`);
  }

  private read<Body>(schema: ZodType<Body>, { status, body }: Answer): Body {
    if (status < 300) return this.api.parse(schema, body);
    const { errorMessages = [], errors = {} } = Complaint.safeParse(body).data ?? {};
    throw this.api.failure(status, [...errorMessages, ...Object.entries(errors).map((it) => it.join(': '))].join(' '));
  }

  private formatted(text: TicketText): object | string {
    return this.isCloud ? asDocument(text) : asWikiMarkup(text);
  }

  private async found({ key }: { key: string }): Promise<Found> {
    return { key, url: `${await this.site()}/browse/${key}` };
  }

  /** Where people read tickets. */
  private async site(): Promise<string> {
    if (!GATEWAY.test(this.settings.site)) return this.settings.site;
    return (this.siteBehindGateway ??= this.read(ServerInfo, await this.api.send('serverInfo')).baseUrl);
  }
}

function markerOf(writeId: string): string {
  return `suture-${writeId}`;
}
