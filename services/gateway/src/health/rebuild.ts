import { Field, Float, Mutation, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { RebuildReadModels } from '#commands';
import { queries, type Reader, rebuiltSequence } from '#read-models';
import { orRefusal, refusalAsResult } from '../errors.js';
import { CurrentSession, type Session } from '../session.js';

@ObjectType({ description: 'How the read models stand, and a second set that is being built from the log.' })
class ReadModels {
  @Field(() => Float, { description: 'That of the last event which queries show.' }) sequence!: number;
  @Field(() => Float, { nullable: true, description: 'How far the second set has got. Null when there is none.' })
  rebuiltSequence!: number | null;
}

const ReadModelsResult = orRefusal('ReadModelsResult', ReadModels);

@Resolver()
export class RebuildResolver {
  @Query(() => ReadModels, { description: 'How far the read models, and a rebuild of them, have got in the log.' })
  readModels(@CurrentSession() session: Session): Promise<ReadModels> {
    return readModelsOf(session.reader('see-operations'));
  }

  @Mutation(() => ReadModelsResult, {
    description:
      'Begins to build the read models anew. Queries are answered from the old ones until the new are level.',
  })
  rebuildReadModels(@CurrentSession() session: Session): Promise<object> {
    return refusalAsResult(async () => {
      await session.send(RebuildReadModels, {});
      return readModelsOf(session.reader('see-operations'));
    });
  }
}

async function readModelsOf(reader: Reader): Promise<ReadModels> {
  return {
    rebuiltSequence: (await rebuiltSequence(reader)) ?? null,
    sequence: await queries.projectedSequence(reader),
  };
}
