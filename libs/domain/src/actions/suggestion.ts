import {
  create,
  type SuggestionAsked,
  SuggestionAskedSchema,
  type SuggestionEnded,
  SuggestionEndedSchema,
} from '#events';
import type { Decider, Refusal } from '../decider.js';
import type { Runner } from './runner.js';

type Suggestion = { readonly caseId: string; readonly ended: boolean } | undefined;

type SuggestionCommand =
  | { readonly type: 'Ask'; readonly caseId: string; readonly repositoryId: string }
  | { readonly type: 'End'; readonly refusal?: Refusal };

export const suggestion: Decider<Suggestion, SuggestionCommand, SuggestionAsked | SuggestionEnded> = {
  aggregate: 'suggestion',
  initial: undefined,

  decide(command, state) {
    if (command.type === 'Ask') {
      const { caseId, repositoryId } = command;
      return state ? [] : [create(SuggestionAskedSchema, { caseId, repositoryId })];
    }
    const { code, message } = command.refusal ?? {};
    return state && !state.ended ? [create(SuggestionEndedSchema, { caseId: state.caseId, code, message })] : [];
  },

  evolve: (_state, { $typeName, caseId }) => ({ caseId, ended: $typeName === 'suture.suggestion.v1.SuggestionEnded' }),
};

export interface MenuItem {
  readonly runner: string;
  readonly name: string;
  readonly platform: string;
  readonly description: string;
  readonly parameters: readonly object[];
}

/** All that a model is told of the catalogs. Each field is named here, so that no template can come along. */
export function menuOf(runners: Iterable<Runner>): MenuItem[] {
  return [...runners]
    .filter(({ status }) => status === 'enrolled')
    .flatMap(({ name: runner, catalog }) =>
      catalog.map(({ entry: { name, platform, description, parameters } }) => ({
        runner,
        name,
        platform,
        description,
        parameters: parameters.map(({ name: parameter, values, min, max, pattern }) => ({
          name: parameter,
          oneOf: values.length > 0 ? values : undefined,
          min,
          max,
          pattern: pattern || undefined,
        })),
      })),
    );
}
