import type { Registries, Tools } from '#dependencies';
import { type Blobs, type Brief, getJson } from '#domain';
import type { RunRequest } from '#events';
import type { ScannerMeans, Survey } from '#scanners';
import type { Change, Tree } from '#workspace';

export interface StepContext extends Pick<ScannerMeans, 'snykCredentials' | 'dependencyAlerts'> {
  readonly request: RunRequest;
  /** The files of `request.commit`. No step changes them. */
  readonly tree: Tree;
  /** From `request.baseCommit`, if there is one. */
  readonly change: Change | undefined;
  /** The files of `request.policyCommit`. */
  readonly policy: Tree;
  /** The files of `request.revision.baseCommit`, if there is one. */
  readonly revisedFrom?: Tree;
  readonly blobs: Blobs;
  readonly registries: Registries;
  readonly tools: Tools;
  readonly nowMs: number;
  readonly signal: AbortSignal;
}

export function surveyOf(context: StepContext, advisories: ScannerMeans['advisories']): Survey {
  const { request, tree, change, policy, tools, snykCredentials, dependencyAlerts, nowMs, signal } = context;
  const means = { advisories, tools, snykCredentials, dependencyAlerts };
  return { choices: request.scanners, tree, change, policy, means, nowMs, signal };
}

/** Undefined for a run that is not a case's. */
export async function briefOf({ request, blobs }: StepContext): Promise<Brief | undefined> {
  return request.briefBlob ? getJson<Brief>(blobs, request.briefBlob) : undefined;
}
