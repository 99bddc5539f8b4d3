import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type * as AstGrep from '@ast-grep/napi';
import type { Grammar } from './languages.js';

type Registration = AstGrep.DynamicLangRegistrations[string];

const require = createRequire(import.meta.url);
const HCL_PACKAGE = '@tree-sitter-grammars/tree-sitter-hcl';
const TREE_BYTES_PER_CHARACTER = 40;
let astGrep: typeof AstGrep | undefined;

/** Parses on the thread pool. */
export async function parse(grammar: Grammar, text: string): Promise<AstGrep.SgNode> {
  const root = (await (astGrep ??= load()).parseAsync(grammar, text)).root();
  // V8 does not see a tree's memory, and would let gigabytes of dead ones pile up. It does see a buffer, which takes
  // no real memory while nothing is written to it.
  return Object.assign(root, { weight: Buffer.allocUnsafeSlow(text.length * TREE_BYTES_PER_CHARACTER) });
}

function load(): typeof AstGrep {
  const loaded = require('@ast-grep/napi') as typeof AstGrep;
  // ast-grep publishes no HCL grammar, but the grammar's own Node addon exports the function that it needs.
  const prebuilds = join(dirname(require.resolve(`${HCL_PACKAGE}/package.json`)), 'prebuilds');
  loaded.registerDynamicLanguage({
    python: require('@ast-grep/lang-python') as Registration,
    yaml: require('@ast-grep/lang-yaml') as Registration,
    hcl: {
      libraryPath: join(prebuilds, `${process.platform}-${process.arch}`, `${HCL_PACKAGE.replace('/', '+')}.node`),
      extensions: ['tf'],
      languageSymbol: 'tree_sitter_hcl',
      expandoChar: '_',
    },
  });
  return loaded;
}

/** The children that mean something: no punctuation, no comments. */
export function partsOf(node: AstGrep.SgNode | null | undefined): AstGrep.SgNode[] {
  return node?.namedChildren().filter((child) => !child.is('comment') && !child.is('line_continuation')) ?? [];
}

/** The operands of `a + b + c`, in order. */
export function termsOf(sum: AstGrep.SgNode): AstGrep.SgNode[] {
  const terms: AstGrep.SgNode[] = [];
  let left: AstGrep.SgNode | null = sum;
  for (; left?.kind() === sum.kind() && left.field('operator')?.text() === '+'; left = left.field('left')) {
    terms.push(left.field('right') ?? left);
  }
  return [...terms, ...(left ? [left] : [])].reverse();
}

export function kindOf(node: AstGrep.SgNode | null | undefined): string {
  return String(node?.kind() ?? '');
}

export function allOfKind(node: AstGrep.SgNode, ...kinds: string[]): AstGrep.SgNode[] {
  return node.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } });
}
