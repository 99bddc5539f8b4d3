import { ArgsType, Field, Float, Int, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { IsIn, IsInt, IsOptional, Max, Min } from 'class-validator';
import { aggregatesOf, SERVICES } from '#domain';
import { eventSchemas } from '#events';
import { queries } from '#read-models';
import { ValidArgs } from './arguments.js';
import { COST } from './limits/cost.js';
import { MAX_PAGE } from './paging.js';
import { Event } from './run-types.js';
import { CurrentSession, type Session } from './session.js';

const TYPES = [...eventSchemas.values()].map(({ name }) => name);

@ObjectType({ description: 'A stretch of the log.' })
class EventStretch {
  @Field(() => [Event], { description: 'Oldest first.' }) nodes!: Event[];
  @Field(() => Float, { description: 'Pass it as `after` for what follows.' }) sequence!: number;
}

@ArgsType()
class EventArgs {
  @Field(() => Int, { defaultValue: 100, description: 'How many at most, from 1 to 1,000.' })
  @Max(MAX_PAGE)
  @Min(1)
  @IsInt()
  first!: number;

  @Field(() => Float, {
    nullable: true,
    description: 'A sequence, or 0 for the start. Left out, the newest are given.',
  })
  @IsOptional()
  @Max(Number.MAX_SAFE_INTEGER)
  @Min(0)
  @IsInt()
  after?: number;

  @Field(() => String, { nullable: true, description: 'Only those of one kind of thing, such as `run`.' })
  @IsOptional()
  @IsIn(SERVICES.flatMap(aggregatesOf), { message: '$property must be an aggregate of the event catalog, such as run' })
  aggregate?: string;

  @Field(() => String, { nullable: true, description: 'Only those of one type, such as `RunEnded`.' })
  @IsOptional()
  @IsIn(TYPES, { message: '$property must be an event of the catalog, such as RunEnded' })
  type?: string;
}

@Resolver()
export class EventResolver {
  @Query(() => EventStretch, { description: "The whole install's events, in order.", complexity: COST.manyRows })
  events(@CurrentSession() session: Session, @ValidArgs(EventArgs) args: EventArgs): Promise<EventStretch> {
    return queries.loggedEvents(session.reader('see-operations'), args);
  }
}
