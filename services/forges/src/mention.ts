import MarkdownIt from 'markdown-it';
import { Wish } from '#events';

/** As much as a comment on GitHub holds. A mention past it does not count. */
const MAX_COMMENT_LENGTH = 65_536;
const MENTION = /(?<![\w@/-])@suture(?![\w/@-]|\.\w)/i;
/** HTML that shows its content as code or as a quotation. */
const QUOTING_TAG = /^<(\/?)(code|kbd|samp|tt|pre|q|blockquote)\b/i;

const WISHES = new Map(
  Object.entries({ fix: Wish.FIX, scan: Wish.SCAN, verify: Wish.VERIFY, undo: Wish.UNDO, help: Wish.HELP }),
);
const COURTESIES = new Set('please pls can could would you this it these that them now again'.split(' '));
const THANKS = new Set('thanks thank thx'.split(' '));
/** With one of these, a mention may well not be asking for a commit. */
const DOUBTS = new Set('not don never stop cancel revert ignore wrong why what how'.split(' '));

// Anyone can write a comment, and this parser takes linear time whatever it holds.
const parser = new MarkdownIt({ html: true });

export function mayMention(comment: string): boolean {
  return /@suture/i.test(comment);
}

/** Such a comment is a command even where a comment trigger matches it. */
export function isBareCommand(comment: string): boolean {
  return /^@suture(\s+(fix|scan|verify|undo|help))?$/i.test(comment.trim());
}

/** What a comment asks of Suture, if its plain text mentions it: quotes, code and HTML comments do not count. */
export function wishIn(comment: string): Wish | undefined {
  const paragraph = plainParagraphs(comment.slice(0, MAX_COMMENT_LENGTH)).find((text) => MENTION.test(text));
  if (paragraph === undefined) return undefined;
  const [before = [], ...after] = paragraph.split(MENTION).map((text) => text.toLowerCase().match(/\p{L}+/gu) ?? []);
  const words = after.flat().filter((word) => !COURTESIES.has(word));
  const named = words.map((word) => WISHES.get(word)).find((wish) => wish !== undefined);
  if (named === Wish.SCAN || named === Wish.VERIFY || named === Wish.HELP) return named;
  if (named === undefined && [...before.slice(-2), ...words].some((word) => THANKS.has(word))) {
    if (words.every((word) => THANKS.has(word))) return undefined;
  }
  // Both get a reply, as a guess could push a commit that nobody asked for. One strange word is a mistyped command.
  const isUnclear = words.some((word) => DOUBTS.has(word)) || (named === undefined && words.length === 1);
  return isUnclear ? Wish.UNSPECIFIED : (named ?? Wish.FIX);
}

function plainParagraphs(comment: string): string[] {
  const paragraphs: string[] = [];
  let quoted = 0;
  for (const { type, children, content: html } of parser.parse(comment, {})) {
    quoted += Number(type === 'blockquote_open') - Number(type === 'blockquote_close');
    for (const tag of type === 'html_block' ? html.split(/(?=<)/) : []) quoted = Math.max(0, quoted + depthOf(tag));
    if (quoted > 0 || !children) continue;
    let inTag = 0;
    const parts = children.map(({ type: kind, content }) => {
      if (kind === 'html_inline') inTag = Math.max(0, inTag + depthOf(content));
      // Code cannot be the mention, but it can be the word after it.
      if (kind === 'code_inline' || (kind === 'text' && inTag > 0)) return content.replaceAll('@', '');
      return kind === 'text' ? content : /^(em|strong)_/.test(kind) ? '' : ' ';
    });
    paragraphs.push(parts.join(''));
  }
  return paragraphs;
}

/** 1 for a tag that opens code or a quotation, and -1 for one that closes it. */
function depthOf(html: string): number {
  const tag = QUOTING_TAG.exec(html);
  return tag ? (tag[1] ? -1 : 1) : 0;
}
