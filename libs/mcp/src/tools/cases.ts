import { z } from 'zod';
import { CaseDocument, CasesDocument } from '../operations.generated.js';
import { NEXT, nextOf, PAGE, pageArguments } from '../paging.js';
import { found, idOf, READS, tool } from '../tool.js';
import { firstOf, untrusted } from '../untrusted.js';
import { onlyRepository, REPOSITORY } from './repositories.js';

const CASE = z.object({
  id: z.string(),
  source: z.string(),
  title: untrusted(''),
  severity: z.string(),
  repositoryId: z.string().nullable(),
  environment: untrusted('').nullable(),
  service: untrusted('').nullable(),
  band: z.string().describe('Where it stands. Only RESOLVED means that its fix was seen to hold.'),
  hold: z.object({ message: z.string() }).nullable(),
  setback: z.object({ code: z.string(), message: untrusted('', 1000) }).nullable(),
  pullRequest: z.object({ url: untrusted('') }).nullable(),
  costUsd: z.number(),
  openedAt: z.string(),
});

const BRIEF = z.object({
  rootCause: untrusted('', 4000),
  files: firstOf(untrusted(''), 100, 'All that a fix may touch.'),
  doneWhen: untrusted('', 2000),
  notInScope: firstOf(untrusted('', 1000), 20),
});

// Deciding is for people, so no tool changes a case.
export const CASE_TOOLS = [
  tool({
    name: 'list_cases',
    title: 'List cases',
    description: 'Lists cases, newest first: findings, incidents and tickets on their way to a merged and watched fix.',
    annotations: READS,
    input: { repository: REPOSITORY.optional(), ...PAGE },
    output: { cases: z.array(CASE), ...NEXT },
    async answer({ repository, ...page }, { client }) {
      const filter = await onlyRepository(client, repository);
      const { cases } = await client.request(CasesDocument, { filter, ...pageArguments(page) });
      return { cases: cases.nodes, ...nextOf(cases) };
    },
  }),

  tool({
    name: 'get_case',
    title: 'Read a case',
    description: 'Gives one case with its brief and its five checks. A check passes only by PASS.',
    annotations: READS,
    input: { id: idOf('a case, from list_cases') },
    output: {
      case: CASE.extend({
        brief: BRIEF.nullable(),
        checks: firstOf(z.object({ name: z.string(), status: z.string(), summary: untrusted('', 1000) }), 5),
      }),
    },
    answer: async ({ id }, { client }) => ({ case: found((await client.request(CaseDocument, { id })).case, 'case') }),
  }),
];
