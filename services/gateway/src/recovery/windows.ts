import {
  Args,
  ArgsType,
  Field,
  ID,
  Mutation,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { IsOptional } from 'class-validator';
import {
  type Changed,
  ConfirmDeployment,
  ConfirmDeploymentInput,
  OpenWindow,
  OpenWindowInput,
  RecordDeployment,
  RecordDeploymentInput,
  RecordRollback,
  RecordRollbackInput,
  RecordWindowCheck,
  RecordWindowCheckInput,
  wordEnum,
} from '#commands';
import { WINDOW_OUTCOMES, WINDOW_SOURCES, WINDOW_STATES } from '#domain';
import { BlobStore } from '#log';
import { type Page, queries, type Reader, type WindowRow } from '#read-models';
import { IdArgs, InCaseArgs, ValidArgs } from '../arguments.js';
import { orRefusal, refusalAsResult } from '../errors.js';
import { COST } from '../limits/cost.js';
import { pageOf } from '../paging.js';
import { CurrentSession, type Session } from '../session.js';

const StateEnum = wordEnum('WindowState', WINDOW_STATES, 'Where a recovery window stands.', {
  watching: 'Its time is not up.',
  elapsed: 'Its time is up. That alone is no recovery: see its outcome.',
  'rolled-back': 'A person recorded a rollback.',
});
const OutcomeEnum = wordEnum('WindowOutcome', WINDOW_OUTCOMES, "What a window's record comes to.", {
  passed: "Nothing failed, and a person's check or the probes passed.",
  inconclusive: 'Nothing failed, and no pass counts.',
  unwatched: 'Nothing was recorded.',
});
const SourceEnum = wordEnum('WindowSource', WINDOW_SOURCES, 'What opened a window.', {
  merge: "The merge of its case's fix.",
  hand: 'A person.',
  action: 'An action that succeeded.',
});

@ObjectType({ description: "A person's record that a fix was taken out of its environment." })
class Rollback {
  @Field(() => String, { description: 'What was in the environment afterwards.' }) digest!: string;
  @Field(() => String) reason!: string;
  @Field(() => String, { nullable: true, description: 'Where the revert is.' }) pointer!: string | null;
  @Field(() => String) recordedBy!: string;
  @Field(() => Date) recordedAt!: Date;
}

@ObjectType({ description: 'The watch on a digest after it was merged or deployed.' })
export class RecoveryWindow {
  @Field(() => ID) id!: string;
  @Field(() => ID) caseId!: string;
  @Field(() => ID, { nullable: true }) repositoryId?: string | null;
  @Field(() => String, { description: "Its case's, or else `production`." }) environment!: string;
  @Field(() => String, { nullable: true, description: "Its case's." }) service?: string | null;
  @Field(() => String, { description: 'What it watches.' }) digest!: string;
  @Field(() => String, { nullable: true, description: 'The merge, which a deployment has to contain.' })
  commit?: string | null;
  @Field(() => SourceEnum) source!: string;
  @Field(() => StateEnum) state!: string;
  @Field(() => OutcomeEnum, { nullable: true, description: 'Set when it elapses, or at its first failure.' })
  outcome?: string | null;
  @Field(() => Date) opensAt!: Date;
  @Field(() => Date) closesAt!: Date;
  @Field(() => Date, { nullable: true, description: 'Null unless the fix is recorded as being in the environment.' })
  deployedAt?: Date | null;
}

@ObjectType({ description: 'A deployment that was recorded.' })
class Deployment {
  @Field(() => [RecoveryWindow], { description: 'Those that are watching a fix which it contains.' })
  windows!: RecoveryWindow[];
}

@ArgsType()
class WindowArgs extends InCaseArgs {
  @Field(() => StateEnum, { nullable: true })
  @IsOptional()
  state?: string;
}

const WindowPage = pageOf('RecoveryWindowPage', RecoveryWindow);
const WindowResult = orRefusal('RecoveryWindowResult', RecoveryWindow);
const DeploymentResult = orRefusal('DeploymentResult', Deployment);

@Resolver(() => RecoveryWindow)
export class WindowResolver {
  constructor(private readonly blobs: BlobStore) {}

  @Query(() => WindowPage, { description: 'Recovery windows, newest first.' })
  windows(@CurrentSession() session: Session, @ValidArgs(WindowArgs) args: WindowArgs): Promise<Page<WindowRow>> {
    const { repositoryId, caseId, state } = args;
    return queries.windows(session.reader(), { repositoryId, caseId, state }, args);
  }

  @Query(() => RecoveryWindow, { nullable: true, description: 'One recovery window.' })
  async window(@CurrentSession() session: Session, @ValidArgs(IdArgs) { id }: IdArgs): Promise<WindowRow | undefined> {
    return (await queries.windows(session.reader(), { id })).nodes[0];
  }

  @Mutation(() => WindowResult, { description: 'Opens a window by hand. Its digest counts as deployed from now.' })
  openWindow(@CurrentSession() session: Session, @Args('input') input: OpenWindowInput): Promise<object> {
    return changed(session, session.send(OpenWindow, input));
  }

  @Mutation(() => WindowResult, { description: "Records a person's check. A failure cannot be taken back." })
  recordWindowCheck(@CurrentSession() session: Session, @Args('input') input: RecordWindowCheckInput): Promise<object> {
    return changed(session, session.send(RecordWindowCheck, input));
  }

  @Mutation(() => WindowResult, { description: "Records that a window's fix is deployed, with no commit to show it." })
  confirmDeployment(@CurrentSession() session: Session, @Args('input') input: ConfirmDeploymentInput): Promise<object> {
    return changed(session, session.send(ConfirmDeployment, input));
  }

  @Mutation(() => DeploymentResult, { description: 'For a pipeline: records that a commit was deployed.' })
  recordDeployment(@CurrentSession() session: Session, @Args('input') input: RecordDeploymentInput): Promise<object> {
    return refusalAsResult(async () => {
      const { windowIds, sequence } = await session.send(RecordDeployment, input);
      await session.whenReached(sequence);
      return { windows: (await queries.windows(session.reader(), { id: windowIds })).nodes };
    });
  }

  @Mutation(() => WindowResult, { description: 'Records a rollback, also after the window has elapsed.' })
  recordRollback(@CurrentSession() session: Session, @Args('input') input: RecordRollbackInput): Promise<object> {
    return changed(session, session.send(RecordRollback, input));
  }

  @ResolveField(() => Boolean, { description: 'Whether it elapsed and passed, and was not rolled back since.' })
  recovered(@Parent() { state, outcome }: WindowRow): boolean {
    return state === 'elapsed' && outcome === 'passed';
  }

  @ResolveField(() => String, { description: 'What its record comes to, in a line. A rollback does not change it.' })
  summary(@Parent() { reason, watched, deployedAt, state }: WindowRow): string {
    if (reason) return reason;
    if (!watched) return state === 'watching' ? 'Nothing has been watched so far.' : 'Nothing was watched.';
    return deployedAt ? 'No failure is recorded.' : 'The fix is not recorded as deployed, so no probe counts.';
  }

  @ResolveField(() => Rollback, { nullable: true, description: 'Set once it is rolled back.' })
  rollback(@Parent() { rollback }: WindowRow): Rollback | undefined {
    return rollback ? { ...rollback, recordedAt: new Date(rollback.recordedAtMs) } : undefined;
  }

  @ResolveField(() => String, {
    nullable: true,
    complexity: COST.blob,
    description: 'The signed receipt of its rollback, for `suture receipt verify`.',
  })
  async rollbackReceipt(@Parent() { receiptBlob }: WindowRow): Promise<string | null> {
    return receiptBlob ? new TextDecoder().decode(await this.blobs.get(receiptBlob)) : null;
  }
}

function changed(session: Session, sending: Promise<Changed>): Promise<object> {
  return refusalAsResult(async () => {
    const { id, sequence } = await sending;
    return session.whenReadable(async (reader: Reader) => (await queries.windows(reader, { id })).nodes, sequence);
  });
}
