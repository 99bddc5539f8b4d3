import { ArgsType, Field, ID, Mutation, ObjectType, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { IsOptional, IsString } from 'class-validator';
import { type ApprovalAddress, type Changed, DiscardApproval, GrantApproval, IsId, wordEnum } from '#commands';
import { APPROVAL_KINDS, APPROVAL_STATUSES, unknownApproval } from '#domain';
import { type Page, queries, type Reader, type RunRow } from '#read-models';
import { IdArgs, ValidArgs } from './arguments.js';
import { byKey } from './by-key.js';
import { orRefusal, refusalAsResult } from './errors.js';
import { CursorArgs, pageOf } from './paging.js';
import { Run } from './run-types.js';
import { CurrentSession, type Session } from './session.js';

const ApprovalKindEnum = wordEnum('ApprovalKind', APPROVAL_KINDS, 'What an approval allows.', {
  hold: 'That a held fix is pushed. Its run has the diff, the checks and the findings.',
  merge: "That a case's pull request is merged.",
  action: 'That a runner runs one command.',
});

const ApprovalStatusEnum = wordEnum('ApprovalStatus', APPROVAL_STATUSES, 'Where an approval stands.', {
  cancelled: 'What it was for ended or changed first.',
  expired: 'Nobody decided in time.',
  discarded: 'An administrator turned it down.',
});

@ObjectType({ description: 'A held fix, a merge or an action, and the decision on it.' })
export class Approval {
  @Field(() => ID) id!: string;
  @Field(() => ApprovalKindEnum) kind!: string;
  @Field(() => ID, { nullable: true }) repositoryId?: string | null;
  @Field(() => ID, { nullable: true, description: 'Of a hold.' }) runId?: string | null;
  @Field(() => ID, { nullable: true, description: 'Of a merge or an action.' }) caseId?: string | null;
  @Field(() => ID, { nullable: true, description: 'Of an action.' }) actionId?: string | null;
  @Field(() => String, { nullable: true, description: 'The one that a fix would go to.' }) branch?: string | null;
  @Field(() => String, { nullable: true, description: 'What a merge or an action would do.' }) summary?: string | null;
  @Field(() => String, { description: 'Names the exact fix or command. `grantApproval` takes it.' }) digest!: string;
  @Field(() => ApprovalStatusEnum) status!: string;
  @Field(() => Date) requestedAt!: Date;
  @Field(() => Date) expiresAt!: Date;
  @Field(() => String, { nullable: true }) decidedBy?: string | null;
  @Field(() => Date, { nullable: true }) decidedAt?: Date | null;
  @Field(() => String, { nullable: true, description: 'Why it was discarded.' }) reason?: string | null;
}

@ArgsType()
class ApprovalArgs extends CursorArgs {
  @Field(() => ID, { nullable: true })
  @IsOptional()
  @IsId()
  repositoryId?: string;

  @Field(() => ApprovalStatusEnum, { nullable: true, defaultValue: 'waiting', description: 'Null gives all.' })
  @IsOptional()
  status?: string | null;

  @Field(() => ApprovalKindEnum, { nullable: true, description: 'Only those of this kind.' })
  @IsOptional()
  kind?: string | null;
}

@ArgsType()
class ApproveArgs extends IdArgs {
  @Field(() => String, { description: 'That of what was looked at.' })
  @IsString()
  digest!: string;
}

@ArgsType()
class DiscardArgs extends IdArgs {
  @Field(() => String, { nullable: true, description: 'Why. A merge needs one.' })
  @IsOptional()
  reason?: string | null;
}

const ApprovalPage = pageOf('ApprovalPage', Approval);
const ApprovalResult = orRefusal('ApprovalResult', Approval);

@Resolver(() => Approval)
export class ApprovalResolver {
  @Query(() => ApprovalPage, { description: 'Newest first.' })
  approvals(@CurrentSession() session: Session, @ValidArgs(ApprovalArgs) args: ApprovalArgs): Promise<Page<Approval>> {
    const { repositoryId, status, kind } = args;
    return queries.approvals(session.reader(), { repositoryId, status, kind }, args);
  }

  @Query(() => Approval, { nullable: true, description: 'One approval, waiting or ended.' })
  async approval(@CurrentSession() session: Session, @ValidArgs(IdArgs) { id }: IdArgs): Promise<Approval | undefined> {
    return (await queries.approvals(session.reader(), { id })).nodes[0];
  }

  @Mutation(() => ApprovalResult, {
    description: 'Approves exactly that digest. If its branch has moved, a fix is first checked as merged onto it.',
  })
  grantApproval(
    @CurrentSession() session: Session,
    @ValidArgs(ApproveArgs) { id, digest }: ApproveArgs,
  ): Promise<object> {
    return decide(session, id, (address) => session.send(GrantApproval, { ...address, digest }));
  }

  @Mutation(() => ApprovalResult, {
    description: "Turns it down. A held fix's run is cancelled, and an action never runs.",
  })
  discardApproval(
    @CurrentSession() session: Session,
    @ValidArgs(DiscardArgs) { id, reason }: DiscardArgs,
  ): Promise<object> {
    return decide(session, id, (address) => session.send(DiscardApproval, { ...address, reason }));
  }

  @ResolveField(() => Run, { nullable: true, description: 'Of a hold.' })
  async run(@CurrentSession() session: Session, @Parent() { runId }: Approval): Promise<Run | undefined> {
    return runId ? session.batched(runsById, runId) : undefined;
  }
}

@Resolver(() => Run)
export class RunApprovalResolver {
  @ResolveField(() => Approval, { nullable: true, description: 'Set once its fix has been held.' })
  approval(@CurrentSession() session: Session, @Parent() { id }: RunRow): Promise<Approval | undefined> {
    return session.batched(approvalsByRun, id);
  }
}

function decide(session: Session, id: string, send: (address: ApprovalAddress) => Promise<Changed>): Promise<object> {
  const find = async (reader: Reader): Promise<Approval[]> => (await queries.approvals(reader, { id })).nodes;
  return refusalAsResult(async () => {
    const [approval] = await find(session.reader('approve'));
    if (!approval) throw unknownApproval();
    return session.whenReadable(find, (await send({ repositoryId: approval.repositoryId, approvalId: id })).sequence);
  });
}

export const runsById = byKey(
  (reader, ids) => queries.runs(reader, { ids }),
  ({ id }) => id,
);

const approvalsByRun = byKey(
  async (reader, runId) => (await queries.approvals(reader, { runId })).nodes,
  ({ runId }) => runId ?? '',
);
