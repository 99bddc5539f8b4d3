import type { ActionParameter, CatalogEntry } from '#events';
import { type Refusal, refuse } from '../decider.js';
import { objectionToTemplate } from './template.js';
import { faultOf } from './values.js';

export const ACTION_TIMEOUT_SECONDS = { min: 1, usual: 300, max: 6 * 3600 } as const;
export const ACTION_APPROVAL_MINUTES = { min: 1, usual: 60, max: 24 * 60 } as const;

export function objectionToEntry(entry: CatalogEntry): Refusal | undefined {
  const names = entry.parameters.map(({ name }) => name);
  for (const [index, parameter] of entry.parameters.entries()) {
    const fault = names.indexOf(parameter.name) < index ? 'is named twice' : faultOfParameter(parameter);
    if (fault) return refuse('INVALID_INPUT', `The parameter ${parameter.name} ${fault}.`);
  }
  if (entry.rollback && entry.windowHours === 0) {
    return refuse('INVALID_INPUT', 'A rollback is proposed when a window fails, so give the hours of a window too.');
  }
  return objectionToTemplate(entry.command, names);
}

/** A rollback gets the values of the action that it undoes. */
export function objectionToRollback(entry: CatalogEntry, rollback: CatalogEntry | undefined): Refusal | undefined {
  if (!rollback) return refuse('NOT_FOUND', `This catalog has no ${entry.rollback}. Define the rollback first.`);
  const lacking = rollback.parameters.find(({ name }) => !entry.parameters.some((own) => own.name === name));
  return lacking && refuse('INVALID_INPUT', `${rollback.name} needs ${lacking.name}, which ${entry.name} lacks.`);
}

function faultOfParameter({ values, min, max, pattern }: ActionParameter): string | undefined {
  const isRange = min !== undefined || max !== undefined;
  if ([values.length > 0, isRange, pattern].filter(Boolean).length > 1) {
    return 'may have values, a range or a pattern, but only one of those';
  }
  if (isRange && !((min ?? NaN) <= (max ?? NaN))) return 'needs a range with both ends, and the lower one first';
  const fault = values.map(faultOf).find(Boolean);
  return fault && `has a value that ${fault}`;
}
