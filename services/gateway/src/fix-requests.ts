import {
  Args,
  ArgsType,
  Field,
  ID,
  InputType,
  Int,
  Mutation,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { ArrayMaxSize, IsBoolean, IsOptional } from 'class-validator';
import { FixNow, HOLD, IsId, Rerun, wordEnum } from '#commands';
import { refuse } from '#domain';
import { validated } from '#log';
import { type Page, queries, type Reader, type RunRow } from '#read-models';
import { IdArgs, ValidArgs } from './arguments.js';
import { byKey } from './by-key.js';
import { refusalAsResult } from './errors.js';
import { CursorArgs, pageOf } from './paging.js';
import { Remediation } from './remediations.js';
import { repositoriesById, Repository } from './repositories.js';
import { Run } from './run-types.js';
import { RunResultType } from './runs.js';
import { CurrentSession, type Session } from './session.js';

const LIVE_STAGES = ['waiting', 'running', 'awaiting-approval', 'open', 'declined'];
export const FixStageEnum = wordEnum(
  'FixStage',
  [...LIVE_STAGES, 'merged', 'withdrawn', 'ended'],
  'Where a request for a pull request stands.',
  {
    waiting: 'For room under a cap, or for its turn.',
    declined: 'A person closed it.',
    withdrawn: 'Suture closed it.',
    ended: 'There was no pull request.',
  },
);

@ObjectType({ description: "One pull request of Suture's own, from being asked for to being merged or closed." })
export class FixRequest {
  @Field(() => ID) id!: string;
  @Field(() => ID) repositoryId!: string;
  @Field(() => String, { description: 'The one that it is proposed to.' }) baseBranch!: string;
  @Field(() => String) file!: string;
  @Field(() => [ID], { description: 'Those asked for, and once it is open, those that it fixes.' })
  remediationIds!: readonly string[];
  @Field(() => String) requester!: string;
  @Field(() => ID, { nullable: true }) batchId?: string | null;
  @Field(() => FixStageEnum) stage!: string;
  @Field(() => String, { nullable: true, description: 'Why it ended, or is not being updated.' }) reason?:
    string | null;
  @Field(() => ID, { nullable: true, description: 'Its latest run.' }) runId?: string | null;
  @Field(() => Date) requestedAt!: Date;
  @Field(() => Int, { nullable: true, description: 'Null until it opens, and where there is no forge.' })
  number?: number | null;
  @Field(() => String, { nullable: true }) url?: string | null;
  @Field(() => String, { nullable: true }) branch?: string | null;
  @Field(() => String, { nullable: true }) title?: string | null;
  @Field(() => Boolean, { description: 'Whether the pull request is a draft.' }) draft!: boolean;
  @Field(() => Boolean, { description: 'Whether it conflicts with its base.' }) conflicts!: boolean;
  @Field(() => Date, { nullable: true }) openedAt?: Date | null;
  @Field(() => Date, { nullable: true }) closedAt?: Date | null;
}

const FixRequestPage = pageOf('FixRequestPage', FixRequest);

@ArgsType()
class FixRequestArgs extends CursorArgs {
  @Field(() => ID, { nullable: true })
  @IsOptional()
  @IsId()
  repositoryId?: string;

  @Field(() => ID, { nullable: true })
  @IsOptional()
  @IsId()
  batchId?: string;

  @Field(() => [FixStageEnum], { nullable: true })
  @IsOptional()
  @ArrayMaxSize(100)
  stages?: string[];
}

@InputType('FixNowInput', { description: 'What to fix, and whether to hold it.' })
class FixNowArgs {
  @Field(() => ID, { description: "A remediation's id, or that of any of its findings." })
  @IsId()
  id!: string;

  @Field(() => Boolean, { nullable: true, description: HOLD })
  @IsOptional()
  @IsBoolean()
  hold?: boolean | null;
}

@ArgsType()
class RerunArgs extends IdArgs {
  @Field(() => Boolean, { nullable: true, description: HOLD })
  @IsOptional()
  @IsBoolean()
  hold?: boolean | null;
}

@Resolver(() => FixRequest)
export class FixRequestResolver {
  @Query(() => FixRequestPage, { description: 'Newest first.' })
  fixRequests(
    @CurrentSession() session: Session,
    @ValidArgs(FixRequestArgs) args: FixRequestArgs,
  ): Promise<Page<FixRequest>> {
    const { repositoryId, batchId, stages: stage } = args;
    return queries.fixRequests(session.reader(), { repositoryId, batchId, stage }, args);
  }

  @Mutation(() => RunResultType, { description: 'Fixes one remediation, in a pull request of its own.' })
  fixNow(@CurrentSession() session: Session, @Args('input') input: FixNowArgs): Promise<object> {
    return refusalAsResult(async () => {
      const { id, hold } = validated(FixNowArgs, input);
      const select = (filter: object): ReturnType<typeof queries.selectionOf> =>
        queries.selectionOf(session.reader('start-fixes'), { ...filter, status: 'any' }, 1);
      const [selected] = (await Promise.all([select({ ids: [id] }), select({ remediationIds: [id] })])).flat();
      if (!selected) throw refuse('NOT_FOUND', `No branch has a finding or a remediation with the id ${id}.`);
      return started(
        session,
        await session.send(FixNow, { ...selected, remediationIds: [...selected.remediationIds], hold }),
      );
    });
  }

  @Mutation(() => RunResultType, { description: 'Repeats a run that has ended, on the present head and settings.' })
  rerun(@CurrentSession() session: Session, @ValidArgs(RerunArgs) { id, hold }: RerunArgs): Promise<object> {
    return refusalAsResult(async () => {
      const [run] = await queries.runs(session.reader('start-fixes'), { ids: [id] });
      if (!run) throw refuse('NOT_FOUND', 'There is no such run.');
      return started(session, await session.send(Rerun, { repositoryId: run.repositoryId, runId: id, hold }));
    });
  }

  @ResolveField(() => Repository)
  repository(@CurrentSession() session: Session, @Parent() request: FixRequest): Promise<Repository | undefined> {
    return session.batched(repositoriesById, request.repositoryId);
  }
}

@Resolver(() => Run)
export class RunFixRequestResolver {
  @ResolveField(() => FixRequest, { nullable: true, description: 'The request for a pull request that it serves.' })
  fixRequest(
    @CurrentSession() session: Session,
    @Parent() { fixRequestId }: RunRow,
  ): Promise<FixRequest | undefined> | undefined {
    return fixRequestId ? session.batched(fixRequestsById, fixRequestId) : undefined;
  }
}

@Resolver(() => Remediation)
export class RemediationFixRequestResolver {
  @ResolveField(() => FixRequest, { nullable: true, description: 'The latest that is under way, open or declined.' })
  fixRequest(@CurrentSession() session: Session, @Parent() remediation: Remediation): Promise<FixRequest | undefined> {
    return session.batched(fixRequestsFor, remediation);
  }
}

function started(session: Session, { runId }: { runId: string }): Promise<RunRow> {
  return session.whenReadable((reader) => queries.runs(reader, { ids: [runId] }));
}

export const fixRequestsById = byKey(
  async (reader, id) => (await queries.fixRequests(reader, { id })).nodes,
  ({ id }) => id,
);

async function fixRequestsFor(
  reader: Reader,
  remediations: readonly Remediation[],
): Promise<(FixRequest | undefined)[]> {
  const repositoryId = [...new Set(remediations.map((it) => it.repositoryId))];
  const { nodes } = await queries.fixRequests(reader, { repositoryId, stage: LIVE_STAGES });
  const latest = new Map(nodes.toReversed().flatMap((row) => row.remediationIds.map((id) => [id, row] as const)));
  return remediations.map(({ id }) => latest.get(id));
}
