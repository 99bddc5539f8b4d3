import { Field, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { queries } from '#read-models';
import { byKey } from '../by-key.js';
import { Case } from '../cases/types.js';
import { CurrentSession, type Session } from '../session.js';

@ObjectType({ description: 'Why Suture proposed no action when it last looked for one.' })
class MissedAction {
  @Field(() => String, { description: 'Such as `NO_ACTION` or `INVALID_VALUE`.' }) code!: string;
  @Field(() => String, { description: "It may hold the model's words." }) message!: string;
  @Field(() => Date) at!: Date;
}

const missedByCase = byKey(queries.missedSuggestions, ({ id }) => id);

@Resolver(() => Case)
export class CaseActionResolver {
  @ResolveField(() => MissedAction, {
    nullable: true,
    description: '`actions(caseId:)` lists those that were proposed.',
  })
  missedAction(@CurrentSession() session: Session, @Parent() { id }: Case): Promise<MissedAction | undefined> {
    return session.batched(missedByCase, id);
  }
}
