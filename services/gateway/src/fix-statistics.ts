import { ArgsType, Field, Float, ID, Int, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { IsDate, IsOptional } from 'class-validator';
import { IsId } from '#commands';
import { queries } from '#read-models';
import { ValidArgs } from './arguments.js';
import { COST } from './limits/cost.js';
import { CurrentSession, type Session } from './session.js';

@ObjectType({
  description:
    "The findings that were fixed in a period, and what became of its requests for Suture's own pull requests.",
})
class FixStatistics {
  @Field(() => Int, { description: 'Findings that closed as fixed, whoever fixed them.' }) fixedCount!: number;
  @Field(() => Float, { nullable: true, description: 'From their opening to their closing. Null with none.' })
  medianSecondsToFix!: number | null;
  @Field(() => Int, { description: 'Requests that led to a pull request.' }) openedCount!: number;
  @Field(() => Int, { description: 'Requests that ended with none, as when cancelled or discarded too.' })
  endedCount!: number;
  @Field(() => Float, { nullable: true, description: 'Opened, of opened and ended, from 0 to 1. Null with neither.' })
  fixRate!: number | null;
  @Field(() => Int, { description: 'Of the pull requests, those that were merged.' }) mergedCount!: number;
  @Field(() => Int, { description: 'Those that a person closed.' }) declinedCount!: number;
  @Field(() => Float, {
    nullable: true,
    description: 'Merged, of merged and declined, from 0 to 1. Null with neither.',
  })
  mergeRate!: number | null;
  @Field(() => Int, { description: 'Fixes for which a recovery window opened.' }) watchedCount!: number;
  @Field(() => Int, { description: 'Of those, the ones that were rolled back.' }) rolledBackCount!: number;
  @Field(() => Float, { nullable: true, description: 'Rolled back, of watched, from 0 to 1. Null with none.' })
  rollbackRate!: number | null;
}

@ArgsType()
class FixStatisticsArgs {
  @Field(() => Date, { description: 'When the period begins. It ends now.' })
  @IsDate()
  from!: Date;

  @Field(() => ID, { nullable: true, description: "Only that repository's." })
  @IsOptional()
  @IsId()
  repositoryId?: string | null;
}

@Resolver()
export class FixStatisticsResolver {
  @Query(() => FixStatistics, {
    description: 'The time to fix, and the fix, merge and rollback rates.',
    complexity: COST.manyRows,
  })
  async fixStatistics(
    @CurrentSession() session: Session,
    @ValidArgs(FixStatisticsArgs) args: FixStatisticsArgs,
  ): Promise<FixStatistics> {
    const counts = await queries.fixCounts(session.reader(), args);
    return {
      ...counts,
      fixRate: share(counts.openedCount, counts.endedCount),
      mergeRate: share(counts.mergedCount, counts.declinedCount),
      rollbackRate: share(counts.rolledBackCount, counts.watchedCount - counts.rolledBackCount),
    };
  }
}

function share(some: number, others: number): number | null {
  return some + others > 0 ? some / (some + others) : null;
}
