import picomatch from 'picomatch';
import { z } from 'zod';
import type { AgentTool } from '#agents';
import { refuse } from '#domain';
import type { Draft } from './draft.js';
import { tool } from './tool.js';

const MAX_LINES_SHOWN = 400;
export const MAX_LINE_LENGTH = 500;
const MAX_RESULTS = 100;
const MAX_FILES_SEARCHED = 5000;
const MAX_EDIT_LENGTH = 50_000;
/** Each one multiplies the time that a path can take to match. */
const MAX_WILDCARDS = 4;

const path = z.string().describe("From the repository's root.");
const glob = z.string().min(1).max(200).describe('As `src/**/*.ts`.');

export function fileTools(draft: Draft): AgentTool[] {
  const matching = async (pattern = '**'): Promise<string[]> => {
    if ((pattern.match(/\*+|\{/g)?.length ?? 0) > MAX_WILDCARDS)
      throw refuse('TOO_COMPLEX', `Give a simpler glob, with at most ${MAX_WILDCARDS} wildcards.`);
    // picomatch would read these as a regular expression does.
    const literal = pattern.replaceAll(/[()|+\\]/g, '\\$&');
    const isMatch = picomatch(literal, { dot: true, basename: !pattern.includes('/'), noextglob: true });
    return (await draft.paths()).filter((file) => isMatch(file));
  };
  return [
    tool(
      'read_file',
      `Shows up to ${MAX_LINES_SHOWN} lines of a file, each after its number and a tab.`,
      { path, from_line: z.number().int().min(1).optional() },
      async (input) => numbered(await draft.read(plain(input.path)), input.from_line ?? 1, MAX_LINES_SHOWN),
    ),
    tool('list_files', 'Lists the files whose paths match a glob.', { glob }, async (input) =>
      some(await matching(input.glob)),
    ),
    tool(
      'search',
      'Finds the lines that hold some text, exactly as it is written.',
      { text: z.string().min(2), glob: glob.optional() },
      async (input) => search(draft, await matching(input.glob), input.text),
    ),
    tool(
      'edit_file',
      'Replaces old_text, which must be in the file exactly once, with new_text. Leave out line numbers.',
      { path, old_text: z.string().min(1).max(MAX_EDIT_LENGTH), new_text: z.string().max(MAX_EDIT_LENGTH) },
      async (input) => {
        await draft.replace(plain(input.path), input.old_text, input.new_text);
        return 'Done.';
      },
    ),
  ];
}

export function writeFile(draft: Draft): AgentTool {
  const shape = { path, content: z.string().min(1).max(MAX_EDIT_LENGTH) };
  return tool('write_file', 'Writes the whole of a new file.', shape, async (input) => {
    await draft.create(plain(input.path), input.content);
    return 'Done.';
  });
}

export function numbered(text: string, fromLine: number, count: number): string {
  const lines = linesOf(text);
  const shown = lines
    .slice(fromLine - 1, fromLine - 1 + count)
    .map((line, index) => `${fromLine + index}\t${clipped(line)}`);
  const hasOthers = shown.length === 0 || fromLine + count <= lines.length;
  return [...shown, ...(hasOthers ? [`(The file has ${lines.length} lines.)`] : [])].join('\n');
}

async function search(draft: Draft, files: readonly string[], text: string): Promise<string> {
  if (files.length > MAX_FILES_SEARCHED) return `That is ${files.length} files. Give a narrower glob.`;
  const found: string[] = [];
  for (const file of files) {
    const content = await draft.read(file).catch(() => undefined);
    if (content === undefined) found.push(`${file}\t(It could not be read.)`);
    if (!content?.includes(text) || content.includes('\0')) continue;
    const lines = linesOf(content)
      .entries()
      .filter(([, line]) => line.includes(text));
    found.push(...lines.take(MAX_RESULTS + 1).map(([index, line]) => `${file}:${index + 1}\t${clipped(line)}`));
    if (found.length > MAX_RESULTS) break;
  }
  return some(found);
}

export function linesOf(text: string): string[] {
  return text.replaceAll(/^\uFEFF|\r?\n$/g, '').split(/\r?\n/);
}

function some(results: readonly string[]): string {
  if (results.length === 0) return 'There are none.';
  return [...results.slice(0, MAX_RESULTS), ...(results.length > MAX_RESULTS ? ['(There are more.)'] : [])].join('\n');
}

function clipped(line: string): string {
  return line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH).toWellFormed()}…` : line;
}

function plain(given: string): string {
  return given.replace(/^\.\//, '');
}
