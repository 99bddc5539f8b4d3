import { ArgsType, Field, ID, Mutation, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { Allow } from 'class-validator';
import { ApproveCase, Optional, RejectCase, VerifyCase, wordEnum } from '#commands';
import { DECISION_STAGES, decisionStageOf } from '#domain';
import { BlobStore } from '#log';
import { IdArgs, ValidArgs } from '../arguments.js';
import { COST } from '../limits/cost.js';
import { CurrentSession, type Session } from '../session.js';
import { CaseResult, changedCase } from './change.js';
import { Case } from './types.js';

const StageEnum = wordEnum('DecisionStage', DECISION_STAGES, "How the decision on a case's fix stands.", {
  none: 'It has no open pull request, or that is being made anew.',
  unchecked: "No run has checked the pull request's present head. `verifyCase` does.",
  verifying: 'A run checks the head, and will not merge it.',
  waiting: 'Its head can be approved.',
  merging: 'Suture waits for CI, checks the head again or merges it.',
  merged: '`Case.merge` says how.',
});

@ArgsType()
class ApproveCaseArgs extends IdArgs {
  @Optional(String, 'That of what you looked at. Without it, the answer is `DIGEST_REQUIRED`.')
  @Allow()
  digest?: string | null;
}

@ArgsType()
class RejectCaseArgs extends IdArgs {
  @Optional(String, 'Without it, the answer is `REASON_REQUIRED`.') @Allow() reason?: string | null;
}

@ObjectType({ description: 'A merge that was asked for, and did not happen.' })
class MissedMerge {
  @Field(() => String, { description: 'For programs, such as `BRANCH_MOVED`.' }) code!: string;
  @Field(() => String, { description: 'For people: the cause, and what to do.' }) message!: string;
  @Field(() => String, { description: 'The commit that was to be merged.' }) head!: string;
  @Field(() => Date) at!: Date;
}

@ObjectType({ description: "The decision on a case's fix: approve, verify without merging, or reject." })
class CaseDecision {
  receiptBlob?: string;

  @Field(() => StageEnum) stage!: string;
  @Field(() => String, {
    nullable: true,
    description: 'What `approveCase` must name. Null unless one can be approved.',
  })
  digest?: string;
  @Field(() => ID, { nullable: true, description: 'That of the approval which waits.' }) approvalId?: string;
  @Field(() => String, { nullable: true, description: 'Who decided on the merge that is under way or done.' })
  by?: string;
  @Field(() => Boolean, { description: 'Whether policy did, and `by` is the owner who turned auto-remediation on.' })
  automatic!: boolean;
  @Field(() => MissedMerge, { nullable: true, description: 'Why the latest merge did not happen.' })
  missed?: MissedMerge;
}

@Resolver(() => Case)
export class CaseDecisionResolver {
  @ResolveField(() => CaseDecision, { description: 'How its approval and its merge stand.' })
  decision(@Parent() { state }: Case): CaseDecision {
    const { offer, merging, merge, missed } = state;
    const { by, automatic = false } = merge ?? merging ?? {};
    return {
      stage: decisionStageOf(state),
      digest: offer?.digest,
      approvalId: offer?.approvalId,
      by,
      automatic,
      missed: missed && { ...missed, at: new Date(missed.atMs) },
      receiptBlob: merge?.receiptBlob,
    };
  }

  @Mutation(() => CaseResult, {
    description: 'Checks its head again as merged onto the target, and merges it. `Case.decision` says how that goes.',
  })
  approveCase(
    @CurrentSession() session: Session,
    @ValidArgs(ApproveCaseArgs) { id, digest }: ApproveCaseArgs,
  ): Promise<object> {
    return changedCase(session, () => session.send(ApproveCase, { id, digest }));
  }

  @Mutation(() => CaseResult, { description: "Checks its pull request's present head, and does not merge it." })
  verifyCase(@CurrentSession() session: Session, @ValidArgs(IdArgs) { id }: IdArgs): Promise<object> {
    return changedCase(session, () => session.send(VerifyCase, { id }));
  }

  @Mutation(() => CaseResult, {
    description: 'Closes its pull request, and discards its guard and lesson. The next brief and build get the reason.',
  })
  rejectCase(
    @CurrentSession() session: Session,
    @ValidArgs(RejectCaseArgs) { id, reason }: RejectCaseArgs,
  ): Promise<object> {
    return changedCase(session, () => session.send(RejectCase, { id, reason }));
  }
}

@Resolver(() => CaseDecision)
export class MergeReceiptResolver {
  constructor(private readonly blobs: BlobStore) {}

  @ResolveField(() => String, {
    nullable: true,
    complexity: COST.blob,
    description: 'The signed receipt of its merge, for `suture receipt verify`. A merge by hand has none.',
  })
  async receipt(@Parent() { receiptBlob }: CaseDecision): Promise<string | null> {
    return receiptBlob ? new TextDecoder().decode(await this.blobs.get(receiptBlob)) : null;
  }
}
