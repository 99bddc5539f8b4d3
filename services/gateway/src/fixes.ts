import { ArgsType, Field, ID, ObjectType, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { ArrayMaxSize, IsOptional } from 'class-validator';
import { wordEnum } from '#commands';
import { BlobStore } from '#log';
import { type FixRow, type Page, queries } from '#read-models';
import { InRepositoryArgs, ValidArgs } from './arguments.js';
import { COST } from './limits/cost.js';
import { pageOf } from './paging.js';
import { CurrentSession, type Session } from './session.js';

const FixStatusEnum = wordEnum(
  'FixStatus',
  ['refuted', 'verified', 'published', 'suggested', 'reverted'],
  'What became of a patch.',
  {
    refuted: 'A required check did not pass.',
    verified: 'It passed, and has not been published.',
    published: 'It was pushed.',
    suggested: 'It went into a review.',
    reverted: 'It was pushed, and then undone.',
  },
);
export const CheckStatusEnum = wordEnum(
  'CheckStatus',
  ['pass', 'fail', 'pending', 'did-not-run', 'not-applicable'],
  'How a check came out.',
  {
    'did-not-run': 'It could not be made, which is not a pass.',
    'not-applicable': 'The patch has nothing of its kind.',
  },
);

@ObjectType({ description: 'One named check of a verdict. A required one passes only by `PASS`.' })
export class Check {
  @Field(() => String) name!: string;
  @Field(() => CheckStatusEnum) status!: string;
  @Field(() => String, { description: 'What it found, or why it did not run.' }) summary!: string;
}

@ObjectType({ description: "A patch, with the verifier's verdict on it." })
export class Fix {
  @Field(() => ID) id!: string;
  @Field(() => ID) runId!: string;
  @Field(() => ID) repositoryId!: string;
  @Field(() => String, { description: "Covers the repository, the base commit and the changed files' contents." })
  digest!: string;
  @Field(() => FixStatusEnum) status!: string;
  @Field(() => [Check], { description: "The verifier's verdict." }) checks!: readonly Check[];
  @Field(() => String, { nullable: true, description: 'Where it was published.' }) branch?: string | null;
  @Field(() => String, { nullable: true }) commit?: string | null;
  @Field(() => String, { nullable: true, description: 'The review that suggested it.' }) reviewId?: string | null;
  @Field(() => String, { nullable: true, description: 'The commit that undid it.' }) revertCommit?: string | null;
}

const FixPage = pageOf('FixPage', Fix);

@ArgsType()
class FixArgs extends InRepositoryArgs {
  @Field(() => [FixStatusEnum], { nullable: true })
  @IsOptional()
  @ArrayMaxSize(100)
  statuses?: string[];
}

@Resolver(() => Fix)
export class FixResolver {
  constructor(private readonly blobs: BlobStore) {}

  @Query(() => FixPage, { description: 'Newest first.' })
  fixes(@CurrentSession() session: Session, @ValidArgs(FixArgs) args: FixArgs): Promise<Page<Fix>> {
    return queries.fixPage(session.reader(), args, args);
  }

  @ResolveField(() => String, {
    nullable: true,
    complexity: COST.blob,
    description: 'A unified diff, which `git apply` accepts.',
  })
  diff(@Parent() row: FixRow): Promise<string | null> {
    return diffOf(this.blobs, row);
  }
}

export async function diffOf(blobs: BlobStore, { diffBlob }: { diffBlob?: string | null }): Promise<string | null> {
  return diffBlob ? new TextDecoder().decode(await blobs.get(diffBlob)) : null;
}
