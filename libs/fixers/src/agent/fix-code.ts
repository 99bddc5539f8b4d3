import { z } from 'zod';
import type { AgentTool } from '#agents';
import { couldNotFix, EMPTY_FIX, filesInScopeOf, type Fix, refuse, type SourceFinding } from '#domain';
import type { Tree } from '#workspace';
import type { AgentJob } from './assistant.js';
import { converse } from './converse.js';
import { Draft } from './draft.js';
import { earlierAttempts } from './earlier-attempts.js';
import { fileTools, numbered } from './file-tools.js';
import { flaggedSecrets } from './flagged-secrets.js';
import { tool } from './tool.js';

const CONTEXT_LINES = 30;
const MAX_FLAGGED_LINES = 100;

const INSTRUCTIONS = `You fix security findings in a repository, with the smallest change that removes the weakness.

- Legitimate input must give the same result as before. Keep the file's style and its comments.
- Look at how the repository already handles such cases, and use its own helpers.
- Add no file and no dependency.
- An independent verifier scans the result again, and parses it. It refutes a change that silences the scanner, hides
  the code from it, removes or disables what the code does, or brings a new finding.
- If untrusted input cannot reach the flagged code, change nothing for that finding, and call false_positive.
- If there is no safe fix within these rules, change nothing and say why.

When you have finished, say in one sentence what you did, and call no more tools.`;

/** `tree` has the known fixes of this attempt already; the job's own is the original. */
export async function fixCode(findings: readonly SourceFinding[], tree: Tree, job: AgentJob): Promise<Fix> {
  const editable = [...new Set(findings.flatMap((finding) => filesInScopeOf(finding, job.change?.files)))];
  const draft = new Draft(tree, editable);
  const judged = new Map<string, string>();
  const prompt = [
    `Fix these findings. You may edit only ${JSON.stringify(editable)}.`,
    ...(await Promise.all(findings.map((finding, index) => withCode(finding, index + 1, job.tree)))),
    await earlierAttempts(job.refuted, editable, job.tree),
  ].join('\n\n');
  const tools = [...fileTools(draft), falsePositive(findings, new Draft(job.tree, editable), judged)];
  const secrets = await flaggedSecrets(findings, job.tree);
  const { stopped, lastWords, quote } = await converse({ instructions: INSTRUCTIONS, prompt, tools, secrets }, job);

  const open = findings.filter(({ id }) => !judged.has(id)).map(({ id }) => id);
  const left = [...judged].map(([id, where]) => couldNotFix(id, 'false-positive', quote(where)));
  // Half of a fix may pass a rescan, and still break the code.
  const patch = stopped || open.length === 0 ? [] : await draft.patch();
  if (patch.length > 0) return { ...EMPTY_FIX, patch, claims: open, left };
  const reason = stopped?.reason ?? `The agent made no change. ${lastWords}`;
  left.push(...open.map((id) => couldNotFix(id, 'attempts-ran-out', reason)));
  return { ...EMPTY_FIX, left, failure: stopped?.isFailure ? stopped.reason : null };
}

export async function withCode(finding: SourceFinding, number: number, tree: Tree): Promise<string> {
  const { rule, title, cwes, file, line, endLine, guidance: hint, flow } = finding;
  const from = Math.max(1, line - CONTEXT_LINES);
  const code = numbered(
    (await tree.read(file)) ?? '',
    from,
    line - from + Math.min(endLine - line, MAX_FLAGGED_LINES) + CONTEXT_LINES,
  );
  return `${JSON.stringify({ finding: number, rule, title, cwes, file, line, endLine, hint, flow })}\n${code}`;
}

function falsePositive(findings: readonly SourceFinding[], original: Draft, judged: Map<string, string>): AgentTool {
  const shape = {
    finding: z.number().int().describe('Its number in the task.'),
    path: z.string(),
    line: z.number().int().min(1),
    explanation: z.string().min(10).describe('What happens to the value on that line that makes it safe.'),
  };
  const description = 'Judges a finding not to be a weakness. Give the file and line where the value becomes safe.';
  return tool('false_positive', description, shape, async ({ finding: number, path, line, explanation }) => {
    const finding = findings[number - 1];
    if (!finding) throw refuse('NOT_FOUND', `The findings are numbered from 1 to ${findings.length}.`);
    if (!(await original.read(path)).split('\n')[line - 1]?.trim())
      throw refuse('NOT_FOUND', `There is no code at ${path}:${line}.`);
    judged.set(finding.id, `The value becomes safe at ${path}:${line}: ${explanation}`);
    return 'Recorded.';
  });
}
