import { Args, Field, Mutation, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { AllowanceEnum, WidenBrief, WidenBriefInput, wordEnum } from '#commands';
import { type Brief as Written, FIX_METHODS, getJson } from '#domain';
import { BlobStore } from '#log';
import { COST } from '../limits/cost.js';
import { CurrentSession, type Session } from '../session.js';
import { CaseResult, changedCase } from './change.js';
import { Case } from './types.js';

const MethodEnum = wordEnum('FixMethod', FIX_METHODS, 'How a fix is made. Only the brief for `AGENT` takes a model.', {
  upgrade: "The planner's upgrade of a package.",
  'base-image': 'Another base image.',
  codemod: "A rule's own fix.",
});

@ObjectType({ description: 'A file that the fix seems to need, and may not touch until a person allows its kind.' })
class WithheldFile {
  @Field(() => String, { description: "From the repository's root." }) path!: string;
  @Field(() => AllowanceEnum) needs!: string;
}

@ObjectType({ description: "What a case's build is to do. A model may have written its text." })
class Brief {
  @Field(() => MethodEnum) method!: string;
  @Field(() => String, { description: 'The one in which its paths were found.' }) commit!: string;
  @Field(() => String, { description: 'Why the fault happens.' }) rootCause!: string;
  @Field(() => [String], { description: 'All that a fix may touch, but for `testFile`.' }) files!: readonly string[];
  @Field(() => String, {
    nullable: true,
    description: "The new file for the regression test. Null where a scanner's match, both ways, stands for one.",
  })
  testFile!: string | null;
  @Field(() => String, { description: 'What can be seen once it is fixed.' }) doneWhen!: string;
  @Field(() => [String], { description: 'What the fix must leave alone.' }) notInScope!: readonly string[];
  @Field(() => [WithheldFile], { description: '`widenBrief` releases them.' }) withheld!: readonly WithheldFile[];
  @Field(() => [AllowanceEnum], { description: 'What people have allowed.' }) allowances!: readonly string[];
  @Field(() => [String], { description: 'Why people rejected earlier fixes, oldest first.' })
  rejections!: readonly string[];
}

@Resolver(() => Case)
export class BriefResolver {
  constructor(private readonly blobs: BlobStore) {}

  @ResolveField(() => Brief, { nullable: true, complexity: COST.blob, description: 'Null until it is scoped.' })
  async brief(@Parent() { state: { brief } }: Case): Promise<Brief | undefined> {
    return brief && getJson<Written>(this.blobs, brief.blob);
  }

  @Mutation(() => CaseResult, { description: "Lets the case's next build touch more than its brief lists." })
  widenBrief(@CurrentSession() session: Session, @Args('input') input: WidenBriefInput): Promise<object> {
    return changedCase(session, () => session.send(WidenBrief, input));
  }
}
