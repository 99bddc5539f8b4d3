import { link, paragraphs, text } from '../markdown.js';
import { shorten } from '../printable.js';
import { showCommand } from '../run-report.js';
import { fitLists } from '../sections.js';
import { draftNotice, isCodeFix, type Part, partsOf, type PullRequestFacts } from './description.js';
import { type HistoryEntry, renderHistory } from './history.js';
import { type Described, inDefaultSections, openHeadings, underTemplate, type WrittenPart } from './layout.js';
import { parseTemplate } from './template.js';
import { titleOf, titleOfReport } from './title.js';

const MAX_NAME_LENGTH = 100;
const MAX_BRIEF_BYTES = 8000;
const MAX_BRIEF_HEADINGS = 20;
const MAX_HEADING_LENGTH = 120;

export interface PullRequestLayout {
  readonly template: string;
  readonly footer: boolean;
  readonly history: boolean;
}

export interface PullRequestInput extends PullRequestFacts {
  /** The name of the person who asked, if one did. */
  readonly requestedBy?: string;
  readonly layout: PullRequestLayout;
  readonly described?: Described;
  /** The page that the footer links to. Without one there is no footer. */
  readonly page?: { readonly url: string; readonly expiresAtMs: number };
  readonly runUrl?: string;
  readonly transcript?: readonly HistoryEntry[];
  /** Written as it is, on the last line. */
  readonly marker: string;
  /** Counted in bytes, which is the stricter way. */
  readonly maxBodyLength: number;
}

type Arrangement = (parts: readonly WrittenPart[]) => string;

/** A body that is too long loses its history, then the ends of its lists, then the model's words, then the template. */
export function renderPullRequest(input: PullRequestInput): { title: string; body: string } {
  const { result, tickets, requestedBy, layout, page, runUrl, transcript = [], marker, maxBodyLength } = input;
  const opening = paragraphs(
    requestedBy ? `Requested by ${text(requestedBy, MAX_NAME_LENGTH)}.` : '',
    draftNotice(input),
  );
  const footer = layout.footer && page && !input.brief?.report ? footerOf(page, result.fix?.claims.length === 1) : '';
  const history = footer && layout.history && runUrl ? renderHistory(transcript, runUrl) : '';
  const around = (description: string, last = ''): string => paragraphs(opening, description, footer, last, marker);
  const parts = partsOf(input);
  const remedy = `${showCommand(input.request)} lists them all.`;

  function* bodies(): Generator<string> {
    for (const arrange of arrangementsOf(input)) {
      const within = (room: number): string => arrange(written(parts, room, remedy));
      const description = within(maxBodyLength - Buffer.byteLength(around(within(0))));
      yield around(description, history);
      yield around(description);
    }
    yield around(parts[0]?.lead ?? '');
  }
  const body = bodies().find((candidate) => Buffer.byteLength(candidate) <= maxBodyLength) ?? marker;
  const report = input.brief?.report;
  return { title: report ? titleOfReport(report.title) : titleOf(result, tickets?.[0]?.id), body };
}

/** What a model needs to write under a template's headings. It gets no other line of it, so it can fill in none. */
export function briefFor(
  template: string,
  facts: PullRequestFacts,
): { headings: Record<number, string>; facts: string } {
  const headings = openHeadings(parseTemplate(template)).slice(0, MAX_BRIEF_HEADINGS);
  const parts = written(partsOf(facts), MAX_BRIEF_BYTES, '');
  return {
    headings: Object.fromEntries(headings.map(({ index, title }) => [index, shorten(title, MAX_HEADING_LENGTH)])),
    facts: paragraphs(draftNotice(facts), inDefaultSections(parts, isCodeFix(facts.result))),
  };
}

function arrangementsOf({ result, layout, described = {} }: PullRequestInput): Arrangement[] {
  const byDefault: Arrangement = (parts) => inDefaultSections(parts, isCodeFix(result));
  if (layout.template.trim() === '') return [byDefault];
  const template = parseTemplate(layout.template);
  return [
    (parts) => underTemplate(template, parts, described),
    (parts) => underTemplate(template, parts, {}),
    byDefault,
  ];
}

function written(parts: readonly Part[], room: number, remedy: string): WrittenPart[] {
  return fitLists(parts, room, remedy).map(({ topic, lead, list }) => ({ topic, markdown: paragraphs(lead, list) }));
}

function footerOf({ url, expiresAtMs }: NonNullable<PullRequestInput['page']>, isOne: boolean): string {
  const day = new Date(expiresAtMs).toISOString().slice(0, 'YYYY-MM-DD'.length);
  const details = link(`Read about ${isOne ? 'this finding' : 'these findings'}`, url);
  return paragraphs('---', `Opened by Suture. ${details}: the page needs no account, and expires on ${day}.`);
}
