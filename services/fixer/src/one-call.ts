import { DEFAULT_SETTINGS } from '#domain';
import { create, type ModelChoice, type RunRequest, RunRequestSchema } from '#events';

/** A case's call of the model outside any run. A model as configured has no caps, and the meter would allow it nothing. */
export function oneCallFor(caseId: string, meterId: string, model: ModelChoice): RunRequest {
  const capped = { ...model, maxTurns: 1, maxCostUsd: DEFAULT_SETTINGS.maxCostUsd };
  return create(RunRequestSchema, { runId: meterId, caseId, model: capped, unattended: true });
}
