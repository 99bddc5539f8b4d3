import type { NewsItem } from '#events';
import { count, shorten } from '#reports';
import { type Dialect, linkOf, listed, summaryOf } from './dialect.js';

/** Slack takes 50 blocks, and a reader fewer. */
const MAX_ITEMS = 20;
/** Escaped, it still fits the 3,000 characters of a text object. */
const MAX_ITEM_LENGTH = 500;

/** An incoming webhook. Slack parses no `plain_text`, so untrusted text goes nowhere else. */
export const slack: Dialect = {
  bodyOf({ digest, publicUrl }) {
    const summary = `Suture: ${summaryOf(digest)}`;
    const { items, omitted } = listed(digest, Math.floor(MAX_ITEMS / Object.keys(digest?.counts ?? {}).length));
    const rest = { type: 'context', elements: [plain(`And ${count(omitted, 'other')}, not listed.`)] };
    return {
      text: summary,
      blocks: [
        { type: 'section', text: marked(`*${summary}*`) },
        ...items.map((item) => sectionOf(item, linkOf(item, publicUrl))),
        ...(omitted > 0 ? [rest] : []),
      ],
      unfurl_links: false,
      unfurl_media: false,
    };
  },

  headersOf: () => ({}),

  isFinal: (httpStatus) => httpStatus >= 400 && httpStatus < 500 && httpStatus !== 408 && httpStatus !== 429,
};

function sectionOf({ repositoryName, branch, text, caseId }: NewsItem, link: string | undefined): object {
  return {
    type: 'section',
    text: plain(shorten(`${repositoryName} (${branch})\n${text}`, MAX_ITEM_LENGTH)),
    ...(link && { fields: [marked(`<${escaped(link)}|The ${caseId ? 'case' : 'run'}>`)] }),
  };
}

function plain(untrusted: string): object {
  return { type: 'plain_text', text: escaped(untrusted), emoji: false };
}

function marked(own: string): object {
  return { type: 'mrkdwn', text: own, verbatim: true };
}

function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
