import {
  Args,
  ArgsType,
  Field,
  ID,
  Int,
  Mutation,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { IsOptional } from 'class-validator';
import {
  AcceptLesson,
  AcceptLessonInput,
  type Changed,
  DiscardLesson,
  ProposeLessons,
  ProposeLessonsInput,
  wordEnum,
} from '#commands';
import { getJson, LESSON_STATUSES, type MemoryText } from '#domain';
import { BlobStore, validated } from '#log';
import { type LessonRow, type Page, queries } from '#read-models';
import { IdArgs, InCaseArgs, ValidArgs } from '../arguments.js';
import { orRefusal, refusalAsResult } from '../errors.js';
import { COST } from '../limits/cost.js';
import { memoriesAmong, Memory } from '../memories.js';
import { pageOf } from '../paging.js';
import { CurrentSession, type Session } from '../session.js';

const StatusEnum = wordEnum('LessonStatus', LESSON_STATUSES, "Where a lesson's review stands.", {
  draft: 'Its fix is not merged yet.',
  waiting: 'Its fix is merged, and a person is to review it.',
  accepted: 'It was made a memory.',
  discarded: 'A person turned it down, or rejected its fix.',
});

@ObjectType({ description: 'A lesson as Suture wrote it.' })
class LessonText implements MemoryText {
  @Field(() => String) title!: string;
  @Field(() => String) description!: string;
  @Field(() => String) content!: string;
}

@ObjectType({ description: "What a merged fix teaches. No agent sees it before a person's review." })
export class Lesson {
  @Field(() => ID) id!: string;
  @Field(() => ID) caseId!: string;
  @Field(() => ID) repositoryId!: string;
  @Field(() => StatusEnum) status!: string;
  @Field(() => ID, { nullable: true, description: 'Set once it is accepted.' }) memoryId?: string | null;
  @Field(() => Boolean, { description: 'Whether its reviewer changed its text.' }) edited!: boolean;
  @Field(() => Date) writtenAt!: Date;
  @Field(() => String, { nullable: true }) reviewedBy?: string | null;
  @Field(() => Date, { nullable: true }) reviewedAt?: Date | null;
}

@ObjectType({ description: "The pull request that puts lessons into a repository's instructions for agents." })
class LessonProposal {
  @Field(() => String) file!: string;
  @Field(() => String) branch!: string;
  @Field(() => String) commit!: string;
  @Field(() => Int, { nullable: true, description: 'Null where the forge has none.' }) pullRequest?: number;
  @Field(() => String, { nullable: true }) url?: string;
  @Field(() => [ID]) lessonIds!: string[];
}

@ArgsType()
class LessonArgs extends InCaseArgs {
  @Field(() => StatusEnum, { nullable: true })
  @IsOptional()
  status?: string;
}

const LessonPage = pageOf('LessonPage', Lesson);
const LessonResult = orRefusal('LessonResult', Lesson);
const ProposalResult = orRefusal('LessonProposalResult', LessonProposal);

@Resolver(() => Lesson)
export class LessonResolver {
  constructor(private readonly blobs: BlobStore) {}

  @Query(() => LessonPage, { description: 'The lessons of merged fixes, newest first.' })
  lessons(@CurrentSession() session: Session, @ValidArgs(LessonArgs) args: LessonArgs): Promise<Page<Lesson>> {
    const { repositoryId, caseId, status } = args;
    return queries.lessons(session.reader(), { repositoryId, caseId, status }, args);
  }

  @Query(() => Lesson, { nullable: true, description: 'One lesson.' })
  async lesson(@CurrentSession() session: Session, @ValidArgs(IdArgs) { id }: IdArgs): Promise<Lesson | undefined> {
    return (await queries.lessons(session.reader(), { id })).nodes[0];
  }

  @Mutation(() => LessonResult, { description: 'Makes a lesson, with any edits, a memory of its repository.' })
  acceptLesson(@CurrentSession() session: Session, @Args('input') input: AcceptLessonInput): Promise<object> {
    return reviewed(session, session.send(AcceptLesson, input));
  }

  @Mutation(() => LessonResult, { description: "Turns a lesson down. Its fix's guard stays." })
  discardLesson(@CurrentSession() session: Session, @ValidArgs(IdArgs) { id }: IdArgs): Promise<object> {
    return reviewed(session, session.send(DiscardLesson, { id }));
  }

  @Mutation(() => ProposalResult, {
    description: 'Opens a pull request with accepted lessons, or updates the open one.',
  })
  proposeLessons(@CurrentSession() session: Session, @Args('input') input: ProposeLessonsInput): Promise<object> {
    return refusalAsResult(async () => {
      const reader = session.reader('manage-memories');
      const { repositoryId, lessonIds, file } = validated(ProposeLessonsInput, input);
      const accepted = lessonIds ? [] : (await queries.lessons(reader, { repositoryId, status: 'accepted' })).nodes;
      const kept = await Promise.all(accepted.map((row) => this.memory(session, row)));
      const all = accepted.filter((_, at) => kept[at]).map(({ id }) => id);
      return session.send(ProposeLessons, { repositoryId, file, lessonIds: lessonIds ?? all.reverse() });
    });
  }

  @ResolveField(() => LessonText, { complexity: COST.blob, description: 'Before any edit.' })
  written(@Parent() { lessonBlob }: LessonRow): Promise<MemoryText> {
    return getJson<MemoryText>(this.blobs, lessonBlob);
  }

  @ResolveField(() => Memory, { nullable: true, description: 'What agents see of it. Null too once that is deleted.' })
  async memory(@CurrentSession() session: Session, @Parent() { memoryId }: LessonRow): Promise<Memory | undefined> {
    return memoryId ? (await session.batched(memoriesAmong, [memoryId]))[0] : undefined;
  }
}

function reviewed(session: Session, sending: Promise<Changed>): Promise<object> {
  return refusalAsResult(async () => {
    const { id, sequence } = await sending;
    return session.whenReadable(async (reader) => (await queries.lessons(reader, { id })).nodes, sequence);
  });
}
