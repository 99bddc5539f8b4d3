import { ArgsType, Field, ID, Int, Mutation, ObjectType, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { IsOptional } from 'class-validator';
import { DecideRecurrence, WindowCheckStatusEnum, wordEnum } from '#commands';
import { getJson, type GuardResult as Found, RECURRENCE_STATUSES, unknownRecurrence } from '#domain';
import { BlobStore } from '#log';
import { type GuardRunRow, type Page, queries, type Reader, type RecurrenceRow } from '#read-models';
import { IdArgs, InCaseArgs, InRepositoryArgs, ValidArgs } from '../arguments.js';
import { orRefusal, refusalAsResult } from '../errors.js';
import { COST } from '../limits/cost.js';
import { pageOf } from '../paging.js';
import { CurrentSession, type Session } from '../session.js';

const StatusEnum = wordEnum('RecurrenceStatus', RECURRENCE_STATUSES, 'What a person has made of a recurrence.', {
  confirmed: 'The fault is back.',
});

@ObjectType({ isAbstract: true })
class OnCommit {
  @Field(() => ID) id!: string;
  @Field(() => ID) repositoryId!: string;
  @Field(() => Int, { nullable: true, description: 'Null for a push to a branch.' }) pullRequest?: number | null;
  @Field(() => String, { nullable: true, description: 'Null for a pull request.' }) branch?: string | null;
  @Field(() => String) commit!: string;
}

@ObjectType({ description: "A merged fix's guard fired on later code." })
export class Recurrence extends OnCommit {
  @Field(() => ID) caseId!: string;
  @Field(() => String, { description: 'What it fired on, and where.' }) summary!: string;
  @Field(() => StatusEnum) status!: string;
  @Field(() => Boolean, { description: 'False once the guard has passed there again.' }) firing!: boolean;
  @Field(() => Date) foundAt!: Date;
  @Field(() => String, { nullable: true }) reason?: string | null;
  @Field(() => String, { nullable: true }) decidedBy?: string | null;
  @Field(() => Date, { nullable: true }) decidedAt?: Date | null;
}

@ObjectType({ description: "What one case's guard found on one commit. It fails by firing." })
class GuardResult {
  @Field(() => ID) caseId!: string;
  @Field(() => WindowCheckStatusEnum) status!: string;
  @Field(() => String, { description: 'Why it has its status.' }) summary!: string;
}

@ObjectType({ description: "One run of a repository's guards." })
class GuardRun extends OnCommit {
  @Field(() => Int) quietCount!: number;
  @Field(() => Int) firedCount!: number;
  @Field(() => Int, { description: 'Those that could not run, or had nothing to look at.' }) unexaminedCount!: number;
  @Field(() => Date) at!: Date;
}

@ArgsType()
class RecurrenceArgs extends InCaseArgs {
  @Field(() => StatusEnum, { nullable: true })
  @IsOptional()
  status?: string;
}

@ArgsType()
class DecisionArgs extends IdArgs {
  @Field(() => String, { nullable: true, description: 'A dismissal needs one.' })
  @IsOptional()
  reason?: string | null;
}

const RecurrencePage = pageOf('RecurrencePage', Recurrence);
const RecurrenceResult = orRefusal('RecurrenceResult', Recurrence);
const GuardRunPage = pageOf('GuardRunPage', GuardRun);

@Resolver(() => GuardRun)
export class RecurrenceResolver {
  constructor(private readonly blobs: BlobStore) {}

  @Query(() => RecurrencePage, { description: 'Guards that fired, newest first.' })
  recurrences(
    @CurrentSession() session: Session,
    @ValidArgs(RecurrenceArgs) args: RecurrenceArgs,
  ): Promise<Page<Recurrence>> {
    const { repositoryId, caseId, status } = args;
    return queries.recurrences(session.reader(), { repositoryId, caseId, status }, args);
  }

  @Query(() => GuardRunPage, { description: 'Where the guards of merged fixes have run, newest first.' })
  guardRuns(
    @CurrentSession() session: Session,
    @ValidArgs(InRepositoryArgs) args: InRepositoryArgs,
  ): Promise<Page<GuardRun>> {
    return queries.guardRuns(session.reader(), { repositoryId: args.repositoryId }, args);
  }

  @Mutation(() => RecurrenceResult, {
    description: "Agrees that the fault is back. That fails the case's open window.",
  })
  confirmRecurrence(@CurrentSession() session: Session, @ValidArgs(DecisionArgs) args: DecisionArgs): Promise<object> {
    return decide(session, args, true);
  }

  @Mutation(() => RecurrenceResult, {
    description: 'Says why it is none. That holds while the guard goes on firing there.',
  })
  dismissRecurrence(@CurrentSession() session: Session, @ValidArgs(DecisionArgs) args: DecisionArgs): Promise<object> {
    return decide(session, args, false);
  }

  @ResolveField(() => [GuardResult], { complexity: COST.blob, description: 'Those that did not pass.' })
  async misses(@Parent() { resultsBlob }: GuardRunRow): Promise<Found[]> {
    return (await getJson<Found[]>(this.blobs, resultsBlob)).filter(({ status }) => status !== 'pass');
  }
}

function decide(session: Session, { id, reason }: DecisionArgs, confirmed: boolean): Promise<object> {
  const find = async (reader: Reader): Promise<RecurrenceRow[]> => (await queries.recurrences(reader, { id })).nodes;
  return refusalAsResult(async () => {
    const [found] = await find(session.reader('approve'));
    if (!found) throw unknownRecurrence();
    const { sequence } = await session.send(DecideRecurrence, { id, watchId: found.watchId, confirmed, reason });
    return session.whenReadable(find, sequence);
  });
}
