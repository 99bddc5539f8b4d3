import { Field, Float, ID, Int, ObjectType } from '@nestjs/graphql';
import { CaseSourceEnum, FixClassEnum, RecordedCheckEnum, SeverityEnum, wordEnum } from '#commands';
import {
  BANDS,
  CASE_PHASES,
  type Case as CaseState,
  describeHold,
  HOLD_REASONS,
  isVerified,
  phaseOf,
  SETBACK_KINDS,
  SETBACK_STEPS,
} from '#domain';
import { CheckStatus, FixStage, wordFor } from '#events';
import type { CaseRow } from '#read-models';
import { FixStageEnum } from '../fix-requests.js';
import { CheckStatusEnum } from '../fixes.js';

export const BandEnum = wordEnum('CaseBand', BANDS, 'Where a case is shown. Each is in exactly one.', {
  'waiting-for-you': 'A person is to scope it, build it or release its held fix, unless a switch does so first.',
  'held-by-policy': '`hold` says why.',
  unverified: 'It has a pull request, and some of the five checks have not passed.',
  'needs-attention': 'A step was refused or failed. `setback` says which.',
  verified: 'Its pull request has five passes, and waits for a decision.',
  watching: 'Its recovery window is open.',
  'in-progress': 'It is being scoped or built.',
  resolved: 'A watched window passed.',
  closed: 'It ended with no such window.',
});
export const SetbackKindEnum = wordEnum('SetbackKind', SETBACK_KINDS, 'Why a step did not go through.', {
  refusal: 'A rule was at work.',
  failure: 'Something went wrong.',
});
const PhaseEnum = wordEnum('CasePhase', CASE_PHASES, 'How far a case has come.', {
  scoping: 'Its brief is being written.',
  scoped: 'It has a brief.',
  building: 'Its fix is being made, or is held.',
  resolved: 'A watched window passed.',
  proposed: 'It has a pull request.',
});
const HoldReasonEnum = wordEnum('CaseHoldReason', HOLD_REASONS, 'Why policy keeps a case from being built.', {
  'below-floor': 'Its severity is below the build floor.',
  'cap-reached': "It needs a model, and the day's cap is spent.",
  'watch-only': 'Its repository builds no cases.',
});
const StepEnum = wordEnum('CaseStep', SETBACK_STEPS, 'A step of a case.', {
  scope: 'Writing the brief.',
  build: 'Making the fix and its pull request.',
  merge: 'Checking the head again, and merging it.',
  window: 'Watching the recovery.',
});

@ObjectType({ description: 'Policy keeps the case from being built, whoever asks.' })
class CaseHold {
  @Field(() => HoldReasonEnum) reason!: string;
  @Field(() => String, { description: 'The cause, and what changes it.' }) message!: string;
}

@ObjectType({ description: 'A step that was refused or failed. The case stays open.' })
class CaseSetback {
  @Field(() => SetbackKindEnum) kind!: string;
  @Field(() => StepEnum) step!: string;
  @Field(() => String, { description: 'For programs, such as `TICKET_REQUIRED`.' }) code!: string;
  @Field(() => String, { description: 'For people: the cause, and what to do.' }) message!: string;
}

@ObjectType({ description: "The making of a case's pull request." })
class CaseBuild {
  @Field(() => String) requester!: string;
  @Field(() => Boolean, { description: 'Whether the building switch started it.' }) unattended!: boolean;
  @Field(() => Boolean, { description: 'Whether a run is at work on it.' }) running!: boolean;
  @Field(() => Boolean, { description: 'Whether its fix is held, and waits for an administrator.' })
  awaitsApproval!: boolean;
  @Field(() => Int, { description: 'How many attempts at a fix its runs made. Each run has its own.' })
  attempts!: number;
  @Field(() => String, { nullable: true, description: 'What CI said, if the fix was made anew for that.' })
  retriedFor?: string;
}

@ObjectType({ description: "A case's pull request, as it was last seen." })
class CasePullRequest {
  @Field(() => Int, { nullable: true, description: 'Null where there is no forge.' }) number!: number | null;
  @Field(() => String) url!: string;
  @Field(() => String) branch!: string;
  @Field(() => String, { description: 'The commit at its head.' }) head!: string;
  @Field(() => FixStageEnum) stage!: string;
  @Field(() => Boolean, { description: 'Whether a person has pushed to it.' }) touched!: boolean;
}

@ObjectType({ description: 'A check that a person made.' })
class RecordedCheck {
  @Field(() => RecordedCheckEnum) name!: string;
  @Field(() => CheckStatusEnum) status!: string;
  @Field(() => String, { nullable: true, description: 'Where the evidence is.' }) evidence!: string | null;
  @Field(() => String, { nullable: true, description: 'What was seen.' }) note!: string | null;
  @Field(() => String, { description: 'Who recorded it.' }) by!: string;
  @Field(() => Date) at!: Date;
}

@ObjectType({ description: 'A person turned a fix down.' })
class CaseRejection {
  @Field(() => String) reason!: string;
  @Field(() => String, { description: 'Who did.' }) by!: string;
  @Field(() => Date) at!: Date;
}

@ObjectType({ description: "How a case's pull request was merged." })
class CaseMerge {
  @Field(() => String, { nullable: true, description: 'Null if no run had checked that head.' })
  digest!: string | null;
  @Field(() => String, { description: 'The one that the merge made on the target branch.' }) commit!: string;
  @Field(() => String, { description: 'The commit that was merged.' }) head!: string;
  @Field(() => Boolean, { description: 'False for a merge by hand on the forge.' }) approved!: boolean;
  @Field(() => String, { description: 'Who decided.' }) by!: string;
  @Field(() => Date) at!: Date;
}

@ObjectType({ description: "The dossier around a remediation's findings, an incident or a ticket." })
export class Case {
  /** For the resolvers of further fields. */
  state!: CaseState;

  @Field(() => ID) id!: string;
  @Field(() => CaseSourceEnum) source!: string;
  @Field(() => String) title!: string;
  @Field(() => SeverityEnum) severity!: string;
  @Field(() => ID, { nullable: true, description: 'Null until it is known where the fault is.' })
  repositoryId!: string | null;
  @Field(() => String, { nullable: true }) branch!: string | null;
  @Field(() => String, { nullable: true, description: 'Such as `production`.' }) environment!: string | null;
  @Field(() => String, { nullable: true, description: 'The one that is affected.' }) service!: string | null;
  @Field(() => String, { nullable: true, description: 'Where the incident or ticket can be read.' })
  url!: string | null;
  @Field(() => String, { nullable: true, description: "A ticket's key. Findings have tickets of their own." })
  ticket!: string | null;
  @Field(() => ID, { nullable: true }) remediationId!: string | null;
  @Field(() => [ID], { description: 'Up to 1,000.' }) findingIds!: readonly string[];
  @Field(() => Boolean, { description: 'Whether the opening switch opened it.' }) openedUnattended!: boolean;
  @Field(() => Int, { description: 'How many later reports joined it.' }) repeatCount!: number;

  @Field(() => BandEnum) band!: string;
  @Field(() => PhaseEnum) phase!: string;
  @Field(() => CaseHold, { nullable: true, description: 'Why policy keeps it from its build.' }) hold?: CaseHold;
  @Field(() => CaseSetback, { nullable: true, description: 'What stopped its last step.' }) setback?: CaseSetback;
  @Field(() => FixClassEnum, { nullable: true, description: "Known once a finding's case has a brief." })
  fixClass?: string | null;
  @Field(() => CaseBuild, { nullable: true, description: 'Null until it is built, and after a rejection.' })
  build?: CaseBuild;
  @Field(() => CasePullRequest, { nullable: true, description: 'That of its build.' }) pullRequest?: CasePullRequest;
  @Field(() => String, { nullable: true, description: 'That of the fix which was last checked.' })
  digest!: string | null;
  @Field(() => Boolean, { description: "Whether the pull request's present head has five passes." })
  verified!: boolean;
  @Field(() => [RecordedCheck], { description: 'The latest of each name that people have recorded.' })
  recordedChecks!: RecordedCheck[];
  @Field(() => [CaseRejection], { description: 'Oldest first.' }) rejections!: CaseRejection[];
  @Field(() => CaseMerge, { nullable: true, description: 'Null until its fix is merged.' }) merge?: CaseMerge;
  @Field(() => [ID], { description: 'Of all its builds and verifications, oldest first.' })
  runIds!: readonly string[];
  @Field(() => Float, { description: 'What its briefs and builds spent on a model, failed ones too.' })
  costUsd!: number;

  @Field(() => Date) openedAt!: Date;
  @Field(() => Date) lastReportedAt!: Date;
  @Field(() => Date) updatedAt!: Date;
  @Field(() => Date, { nullable: true }) endedAt?: Date;
  @Field(() => String, { nullable: true, description: 'Why it was resolved or closed.' }) endReason?: string;
}

export function shownCase(row: CaseRow): Case {
  const { state } = row;
  const { held, build, pullRequest, merge, ended } = state;
  return {
    ...row,
    ...state,
    repositoryId: state.repositoryId || null,
    branch: state.branch || null,
    environment: state.environment || null,
    service: state.service || null,
    url: state.url || null,
    ticket: state.ticket || null,
    remediationId: state.remediationId || null,
    phase: phaseOf(state),
    hold: held && { reason: held, message: describeHold(held) },
    build: build && {
      ...build,
      requester: build.requested.requester?.name ?? '',
      unattended: build.requested.unattended,
      retriedFor: build.retries.find(({ failure }) => failure)?.failure,
    },
    pullRequest: pullRequest && {
      ...pullRequest,
      number: pullRequest.number || null,
      stage: wordFor(FixStage, merge ? FixStage.MERGED : pullRequest.stage),
    },
    digest: state.checked?.digest || null,
    verified: isVerified(state),
    recordedChecks: state.recorded.map((check) => ({
      ...dated(check),
      status: wordFor(CheckStatus, check.status),
      evidence: check.evidence || null,
      note: check.note || null,
    })),
    rejections: state.rejections.map(dated),
    merge: merge && { ...dated(merge), digest: merge.digest || null },
    lastReportedAt: new Date(state.lastReportedAtMs),
    endedAt: ended && new Date(ended.atMs),
    endReason: ended?.reason,
  };
}

function dated<Fact extends { readonly atMs: number }>(fact: Fact): Fact & { at: Date } {
  return { ...fact, at: new Date(fact.atMs) };
}
