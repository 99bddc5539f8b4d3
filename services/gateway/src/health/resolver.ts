import { Field, ID, Int, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { diagnose } from '#domain';
import { Check } from '../fixes.js';
import { COST } from '../limits/cost.js';
import { CurrentSession, type Session } from '../session.js';
import { VitalSigns } from './vital-signs.js';

@ObjectType({ description: 'How far one service is behind with one stream. Its replicas share it.' })
class Consumer {
  @Field(() => ID, { description: 'The service and the stream.' }) id!: string;
  @Field(() => String, { description: 'Its name.' }) service!: string;
  @Field(() => String, { description: '`events`, or `deliveries` of webhooks.' }) reads!: string;
  @Field(() => Int, { description: 'Messages for it that it has yet to take.' }) waiting!: number;
  @Field(() => Int, {
    nullable: true,
    description: 'Taken and not finished, or to be tried again. Null for the projector.',
  })
  inProgress!: number | null;
}

@ObjectType({ description: 'How one part of the install stands. What is not set up is `DID_NOT_RUN`.' })
class Diagnosis extends Check {
  @Field(() => String, { nullable: true, description: 'What to do about it. Null for a pass.' })
  remedy!: string | null;
}

@Resolver()
export class HealthResolver {
  constructor(private readonly signs: VitalSigns) {}

  @Query(() => [Consumer], {
    description: 'The lag of each service that follows the log and has ever started.',
    complexity: COST.manyRows,
  })
  async consumers(@CurrentSession() session: Session): Promise<Consumer[]> {
    session.require('see-operations');
    return (await this.signs.consumers()).map((it) => ({ id: `${it.service}-${it.reads}`, ...it }));
  }

  @Query(() => [Diagnosis], {
    description:
      'Asks each service, forge and store how it is, and runs an empty job. What cannot be asked has failed.',
    complexity: COST.manyRows,
  })
  async diagnoses(@CurrentSession() session: Session): Promise<Diagnosis[]> {
    session.require('see-operations');
    return diagnose(await this.signs.all());
  }
}
