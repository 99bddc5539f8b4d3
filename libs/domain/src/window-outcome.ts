export const WINDOW_OUTCOMES = ['passed', 'failed', 'inconclusive', 'unwatched'] as const;
export type WindowOutcome = (typeof WINDOW_OUTCOMES)[number];

export const WINDOW_CHECK_KINDS = ['person', 'probe', 'guard', 'recurrence'] as const;
export const WINDOW_CHECK_STATUSES = ['pass', 'fail', 'inconclusive', 'did-not-run', 'not-applicable'] as const;

/** For a guard, `fail` means that it fired. For a recurrence, that a person confirmed it, and `pass` dismissed it. */
export interface WindowCheck {
  readonly key: string;
  readonly kind: (typeof WINDOW_CHECK_KINDS)[number];
  readonly name: string;
  readonly status: (typeof WINDOW_CHECK_STATUSES)[number];
  readonly summary: string;
  readonly pointer?: string;
  readonly recurrenceId?: string;
}

/** What a window's checks come to. */
export interface WindowRecord {
  readonly keys: readonly string[];
  readonly counts: Readonly<Record<WindowCheck['kind'], number>>;
  /** The first. Nothing that is recorded later undoes it. */
  readonly failure?: string;
  readonly passedBy: Readonly<Partial<Record<WindowCheck['kind'], string>>>;
  /** Why a probe that should have covered the window did not. */
  readonly doubt?: string;
  readonly firedIds: readonly string[];
  readonly decidedIds: readonly string[];
}

export const EMPTY_RECORD: WindowRecord = {
  keys: [],
  counts: { person: 0, probe: 0, guard: 0, recurrence: 0 },
  passedBy: {},
  firedIds: [],
  decidedIds: [],
};

export function recordWith(record: WindowRecord, check: WindowCheck): WindowRecord {
  const { key, kind, name, status, summary, recurrenceId } = check;
  const said = summary ? `${name}: ${summary}` : `${name}: ${status}.`;
  const named = recurrenceId ? [recurrenceId] : [];
  return {
    keys: [...record.keys, key],
    counts: { ...record.counts, [kind]: record.counts[kind] + 1 },
    // Whether a guard was right to fire is for a person to say.
    failure: record.failure ?? (status === 'fail' && kind !== 'guard' ? said : undefined),
    passedBy: status === 'pass' ? { [kind]: said, ...record.passedBy } : record.passedBy,
    doubt: record.doubt ?? (kind === 'probe' && status === 'inconclusive' ? said : undefined),
    firedIds: kind === 'guard' ? [...record.firedIds, ...named] : record.firedIds,
    decidedIds: kind === 'recurrence' ? [...record.decidedIds, ...named] : record.decidedIds,
  };
}

/** A quiet guard says nothing of the environment, so only a person or the probes can pass a window. */
export function outcomeOfWindow(record: WindowRecord): { readonly outcome: WindowOutcome; readonly summary: string } {
  const { keys, failure, passedBy, doubt, firedIds, decidedIds } = record;
  if (failure) return { outcome: 'failed', summary: failure };
  if (keys.length === 0) return { outcome: 'unwatched', summary: 'Nothing was watched.' };
  if (firedIds.some((id) => !decidedIds.includes(id))) {
    return { outcome: 'inconclusive', summary: 'The guard fired, and nobody confirmed or dismissed the recurrence.' };
  }
  const pass = passedBy.person ?? (doubt ? undefined : passedBy.probe);
  if (pass) return { outcome: 'passed', summary: pass };
  return { outcome: 'inconclusive', summary: doubt ?? 'No person or probe recorded a pass that counts.' };
}
