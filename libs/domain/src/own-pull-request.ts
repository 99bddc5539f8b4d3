import {
  type Ci,
  CiSchema,
  type CiSeen,
  CiSeenSchema,
  create,
  equals,
  type ForgeMerge,
  FixStage,
  present,
  type PullRequestOpened_Layout,
  type Requester,
  type PullRequestExtended,
  PullRequestExtendedSchema,
  type PullRequestOpened,
  type PullRequestReworded,
  PullRequestRewordedSchema,
  type PullRequestSeen,
  PullRequestSeenSchema,
  type PullRequestUpdated,
  type WithdrawalIntended,
  WithdrawalIntendedSchema,
} from '#events';
import { type Decider, type Refusal, refuse } from './decider.js';
import type { OwnText } from './own-text.js';

const ALREADY_OPEN = 'ALREADY_OPEN';
const CLOSED_BY_PERSON = 'CLOSED_BY_PERSON';

export interface OwnPullRequest {
  readonly opened: PullRequestOpened;
  /** The fix that it holds now. */
  readonly fix: Pick<PullRequestUpdated, 'runId' | 'commit' | 'cleared'>;
  /** The runs in which comments have changed that fix, oldest first. */
  readonly revisionRunIds: readonly string[];
  readonly text: OwnText;
  /** The newest commit that is Suture's work alone. */
  readonly ownHead: string;
  /** Whoever pushed it. */
  readonly headCommit: string;
  /** The latest that was read, which may be an earlier head's: use `ciCheckOf`. */
  readonly ci?: Ci;
  readonly ciSeenAtMs?: number;
  readonly merge?: ForgeMerge;
  readonly stage: FixStage;
  readonly touched: boolean;
  readonly conflictsWith: string;
  readonly withdrawing: boolean;
  /** How often a person has reopened it, whoever had closed it. */
  readonly reopenings: number;
}

export interface Presentation {
  readonly requester: Requester;
  readonly layout: Pick<PullRequestOpened_Layout, 'template' | 'footer' | 'history'>;
  readonly page: { readonly id: string; readonly expiresAtMs: number };
}

/** What one look at the forge found. */
export interface Sighting {
  readonly state: 'open' | 'merged' | 'closed' | 'deleted';
  readonly headCommit: string;
  readonly conflictsWith: string;
  readonly merge?: Omit<ForgeMerge, '$typeName'>;
  /** Of that head. */
  readonly ci?: Ci;
}

type Command =
  | { readonly type: 'Record'; readonly event: PullRequestOpened | PullRequestUpdated }
  | { readonly type: 'Extend'; readonly parent: string; readonly commit: string }
  | { readonly type: 'Reword'; readonly runId: string; readonly before: OwnText; readonly after: OwnText }
  | { readonly type: 'Withdraw' }
  | ({ readonly type: 'See' } & Sighting);

export type OwnPullRequestEvent =
  | PullRequestOpened
  | PullRequestUpdated
  | PullRequestExtended
  | PullRequestReworded
  | WithdrawalIntended
  | PullRequestSeen
  | CiSeen;

export const ownPullRequest: Decider<OwnPullRequest | undefined, Command, OwnPullRequestEvent> = {
  aggregate: 'own-pull-request',
  initial: undefined,

  decide(command, state, { nowMs }) {
    if (command.type === 'Record') return state?.fix.runId === command.event.runId ? [] : [command.event];
    const isBack = command.type === 'See' && (command.state === 'open' || command.state === 'merged');
    if (!state || !(isBack ? mayBeOpen(state) : isFollowed(state))) return [];
    switch (command.type) {
      case 'Extend':
        return command.parent === state.ownHead ? [create(PullRequestExtendedSchema, { commit: command.commit })] : [];
      case 'Reword': {
        // A part that a person had edited stays theirs.
        const own = (part: 'title' | 'bodyHash'): string =>
          (command.before[part] === state.text[part] ? command.after : state.text)[part];
        return [
          create(PullRequestRewordedSchema, { runId: command.runId, title: own('title'), bodyHash: own('bodyHash') }),
        ];
      }
      case 'Withdraw':
        return state.withdrawing || state.stage !== FixStage.OPEN ? [] : [create(WithdrawalIntendedSchema)];
      case 'See':
        return newsIn(command, state, nowMs);
    }
  },

  evolve(state, event) {
    const fresh = { stage: FixStage.OPEN, touched: false, conflictsWith: '', withdrawing: false, revisionRunIds: [] };
    if (event.$typeName === 'suture.own_pull_request.v1.PullRequestOpened') {
      const heads = { ownHead: event.commit, headCommit: event.commit };
      return { ...fresh, ...heads, opened: event, fix: event, text: event, reopenings: 0 };
    }
    if (!state) return state;
    switch (event.$typeName) {
      case 'suture.own_pull_request.v1.PullRequestUpdated':
        return { ...state, ...fresh, fix: event, text: event, ownHead: event.commit, headCommit: event.commit };
      case 'suture.own_pull_request.v1.PullRequestExtended':
        return { ...state, ownHead: event.commit, headCommit: event.commit, touched: false };
      case 'suture.own_pull_request.v1.PullRequestReworded':
        return {
          ...state,
          revisionRunIds: [...state.revisionRunIds, event.runId],
          text: { title: event.title, bodyHash: event.bodyHash, draft: state.text.draft },
        };
      case 'suture.own_pull_request.v1.WithdrawalIntended':
        return { ...state, withdrawing: true };
      case 'suture.own_pull_request.v1.PullRequestSeen': {
        const { stage, touched, conflictsWith, headCommit, merge } = event;
        const seen = { ...state, stage, touched, conflictsWith, headCommit, merge };
        const isReopened = stage === FixStage.OPEN && state.stage !== FixStage.OPEN;
        return isReopened ? { ...seen, withdrawing: false, reopenings: state.reopenings + 1 } : seen;
      }
      case 'suture.own_pull_request.v1.CiSeen':
        return { ...state, ci: event.ci, ciSeenAtMs: event.seenAtMs };
    }
  },
};

/** One that a person closed may be reopened. */
export function isFollowed({ stage }: Pick<OwnPullRequest, 'stage'>): boolean {
  return stage === FixStage.OPEN || stage === FixStage.DECLINED;
}

/** A person can reopen one that Suture withdrew, too. A bare branch that was left in place has not been reopened. */
export function mayBeOpen(own: OwnPullRequest): boolean {
  return isFollowed(own) || (own.stage === FixStage.WITHDRAWN && own.opened.number > 0);
}

/** What its body keeps whenever it is written again. A footer whose page has expired is left out. */
export function asOpened({ opened }: OwnPullRequest, nowMs: number): Presentation {
  const { template, footer, history } = present(opened.layout);
  return {
    requester: present(opened.requester),
    layout: { template, footer: footer && nowMs < opened.pageExpiresAtMs, history },
    page: { id: opened.pageId, expiresAtMs: opened.pageExpiresAtMs },
  };
}

/**
 * Only a finished fix shows that it is another's upgrade over again, as when two packages come with one parent. It
 * opens nothing if all that it clears of what was asked for is in a pull request that is open, or that a person closed.
 */
export function objectionToOpening(
  remediationIds: readonly string[],
  cleared: readonly string[],
  others: readonly OwnPullRequest[],
): Refusal | undefined {
  const asked = cleared.filter((key) => remediationIds.some((id) => key.startsWith(id)));
  const same = others.find((other) => isFollowed(other) && asked.every((key) => other.fix.cleared.includes(key)));
  if (!same || asked.length === 0) return undefined;
  const place = same.opened.url || `the branch ${same.opened.branch}`;
  return same.stage === FixStage.OPEN
    ? refuse(ALREADY_OPEN, `The fix in ${place} clears the same findings, so no second pull request was opened.`)
    : refuse(CLOSED_BY_PERSON, `A person closed ${place}, which clears the same findings, so Suture opens no other.`);
}

/** Whether a fix was turned down only because it is not needed, which is no failure of its run. */
export function isRepeat({ code }: { readonly code: string }): boolean {
  return code === ALREADY_OPEN || code === CLOSED_BY_PERSON;
}

function newsIn(sighting: Sighting, own: OwnPullRequest, seenAtMs: number): (PullRequestSeen | CiSeen)[] {
  const { repositoryId } = own.opened;
  const { headCommit, conflictsWith, merge, ci } = sighting;
  const [stage, touched] = [stageOf(sighting, own), headCommit !== own.ownHead];
  const isSame = stage === own.stage && headCommit === own.headCommit && conflictsWith === own.conflictsWith;
  const isSameCi = !ci || (own.ci && equals(CiSchema, ci, own.ci));
  return [
    ...(isSame
      ? []
      : [create(PullRequestSeenSchema, { repositoryId, stage, touched, conflictsWith, headCommit, merge })]),
    ...(isSameCi ? [] : [create(CiSeenSchema, { repositoryId, ci, seenAtMs })]),
  ];
}

function stageOf({ state }: Sighting, { withdrawing }: OwnPullRequest): FixStage {
  if (state === 'open' || state === 'merged') return state === 'open' ? FixStage.OPEN : FixStage.MERGED;
  // What was deleted cannot be reopened, so it must not bar another.
  return withdrawing || state === 'deleted' ? FixStage.WITHDRAWN : FixStage.DECLINED;
}
