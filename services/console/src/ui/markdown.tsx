import { Typography } from '@mantine/core';
import MarkdownIt, { type Token } from 'markdown-it';
import { createElement, Fragment, type ReactNode } from 'react';
import { Outside } from './links.js';
import classes from './markdown.module.css';

// HTML is recognised only so that it can be told from the words. No token is ever given to the browser as HTML.
const parser = new MarkdownIt({ html: true, linkify: true });

/** Much as a forge shows it, except that HTML stays text and no image is loaded. */
export function Markdown({ children }: { readonly children: string }): ReactNode {
  return <Typography className={classes['markdown']}>{nodesOf(parser.parse(children, {}).values())}</Typography>;
}

/** Up to the end of the element that `tokens` are in. */
function nodesOf(tokens: Iterator<Token, undefined>): ReactNode {
  const nodes: ReactNode[] = [];
  for (let token = tokens.next().value; token && token.nesting >= 0; token = tokens.next().value)
    nodes.push(token.nesting > 0 ? elementOf(token, nodesOf(tokens)) : leafOf(token));
  return createElement(Fragment, null, ...nodes);
}

function elementOf(token: Token, children: ReactNode): ReactNode {
  const { tag, hidden } = token;
  if (hidden) return children;
  if (tag === 'a') return <Outside href={String(token.attrGet('href'))}>{children}</Outside>;
  // The page has the first two levels.
  if (/^h\d$/.test(tag)) return createElement(`h${Math.min(6, Math.max(3, Number(tag[1]) + 1))}`, null, children);
  return createElement(tag, { start: token.attrGet('start') ?? undefined }, children);
}

function leafOf({ type, content, children }: Token): ReactNode {
  switch (type) {
    case 'inline':
      return nodesOf((children ?? []).values());
    case 'text':
      return content.replace(/^\[([ x])\] /i, (_box, mark) => (mark === ' ' ? '☐ ' : '☑ '));
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    case 'code_inline':
      return <code>{content}</code>;
    case 'image':
      return <i>[Image{content && `: ${content}`}]</i>;
    case 'html_inline':
      return visible(content);
    case 'html_block':
      return visible(content) && <p>{visible(content)}</p>;
    default:
      return <pre>{content}</pre>;
  }
}

/** A forge hides comments, and folds `details` under their summary. */
function visible(html: string): string {
  return html
    .replaceAll(/<!--.*?-->|<\/?details>|<\/summary>/gs, '')
    .replaceAll('<summary>', '▾ ')
    .trim();
}
