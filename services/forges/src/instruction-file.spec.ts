import { memoryTree } from '#workspace';
import { instructionFileOf } from './instruction-file.js';

const BLOCK = '<!-- suture:lessons:begin -->\n<!-- suture:lessons:end -->\n';

const treeOf = (files, links = {}) => ({
  ...memoryTree(files),
  links: async () => new Map(Object.entries(links).map(([path, target]) => [path, async () => target])),
});

it.each([
  ['AGENTS.md', {}, {}],
  ['Claude.md', { 'Claude.md': '' }, {}],
  ['AGENTS.md', { 'AGENTS.md': '', 'CLAUDE.md': '' }, {}],
  ['CLAUDE.md', { 'AGENTS.md': '', 'CLAUDE.md': BLOCK }, {}],
  ['docs/rules.md', { 'docs/rules.md': 'Be kind.' }, { 'AGENTS.md': 'docs/rules.md' }],
])('chooses %s among %j', async (path, files, links) => {
  expect(await instructionFileOf(treeOf(files, links))).toEqual({ path, content: files[path] });
});

it.each(['../other.md', '/rules.md', 'package.json', 'AGENTS.md'])('refuses a link to %s', async (target) => {
  await expect(instructionFileOf(treeOf({}, { 'AGENTS.md': target }))).rejects.toMatchObject({ code: 'UNSAFE_PATH' });
});

it('refuses a file that is too large', async () => {
  await expect(instructionFileOf(treeOf({ 'AGENTS.md': 'a'.repeat(1_000_001) }))).rejects.toMatchObject({
    code: 'TOO_LARGE',
  });
});
