import type { RunRequest } from '#events';

export const FIX_METHODS = ['upgrade', 'base-image', 'codemod', 'agent'] as const;
export type FixMethod = (typeof FIX_METHODS)[number];

/** What only a person can let a fix touch. */
export const ALLOWANCES = ['ci-files', 'install-scripts', 'new-dependencies', 'existing-tests'] as const;
export type Allowance = (typeof ALLOWANCES)[number];

/** Of those that a model names, or a person adds at once. */
export const MAX_BRIEF_FILES = 20;

/** A case's run has this one target. */
export const BRIEF_TARGET = '/brief/';

/** What a case's build is to do. A model or a stranger may have written any of its text. */
export interface Brief {
  readonly method: FixMethod;
  /** The commit in which its paths were found. */
  readonly commit: string;
  /** The incident or the ticket. Null for a finding. */
  readonly report: { readonly title: string; readonly text: string } | null;
  readonly rootCause: string;
  /** All that a fix may touch, but for the regression test. */
  readonly files: readonly string[];
  /** The new file that the regression test goes in. Null where a scanner's match, both ways, stands for one. */
  readonly testFile: string | null;
  readonly doneWhen: string;
  readonly notInScope: readonly string[];
  /** Files that the fix seems to need, and may not touch until a person allows their kind. */
  readonly withheld: readonly { readonly path: string; readonly needs: Allowance }[];
  /** What people have allowed. */
  readonly allowances: readonly Allowance[];
  /** Why people rejected earlier fixes, oldest first. */
  readonly rejections: readonly string[];
}

/** Whether the run builds or checks the fix of an incident or a ticket, which no scanner reports. */
export function hasNoFinding(request: Pick<RunRequest, 'briefBlob' | 'remediationIds'>): boolean {
  return request.briefBlob !== '' && request.remediationIds.length === 0;
}
