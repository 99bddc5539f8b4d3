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
  CancelAction,
  type Changed,
  IsId,
  ProposeAction,
  ProposeActionInput,
  SettleAction,
  SettleActionInput,
  SuggestAction,
  wordEnum,
} from '#commands';
import { ACTION_STATUSES, actionDigestOf, commandLineOf, PROPOSAL_SOURCES, runner } from '#domain';
import { present } from '#events';
import { BlobStore, Log } from '#log';
import { type ActionRow, type Page, queries, type Reader } from '#read-models';
import { Approval } from '../approvals.js';
import { IdArgs, InRepositoryArgs, ValidArgs } from '../arguments.js';
import { byKey } from '../by-key.js';
import { orRefusal, refusalAsResult } from '../errors.js';
import { pageOf } from '../paging.js';
import { CurrentSession, type Session } from '../session.js';

const ActionStatusEnum = wordEnum('ActionStatus', ACTION_STATUSES, 'Where an action stands.', {
  succeeded: 'It exited with 0, or a person settled it so.',
  proposed: 'It waits for an administrator.',
  approved: 'It waits for its runner.',
  unknown: 'Nobody knows how far it got. It is not run again, and waits for `settleAction`.',
  rejected: 'An administrator turned it down.',
  expired: 'It was not approved, or not picked up, in time.',
  cancelled: 'It was withdrawn, or its entry, its runner or its case changed.',
  refused: 'Its runner would not start it.',
});

const ActionSourceEnum = wordEnum('ActionSource', PROPOSAL_SOURCES, 'Who chose an action.', {
  person: 'A member proposed it.',
  model: 'The model picked it from the catalog.',
  window: 'It is the rollback of an action whose recovery window failed.',
});

@ObjectType({ description: 'The value of one parameter.' })
class ActionValue {
  @Field(() => String) name!: string;
  @Field(() => String) value!: string;
}

@ObjectType({ description: 'One command for one runner. `grantApproval` and `discardApproval` take its id.' })
export class Action {
  @Field(() => ID) id!: string;
  @Field(() => ID) caseId!: string;
  @Field(() => ID, { nullable: true }) repositoryId?: string | null;
  @Field(() => ID) runnerId!: string;
  @Field(() => String) runnerName!: string;
  @Field(() => String, { description: "That of the catalog's entry." }) name!: string;
  @Field(() => String, { nullable: true, description: "The entry's label." }) platform?: string;
  @Field(() => [ActionValue], { description: 'By name.' }) values!: ActionValue[];
  @Field(() => [String], { description: 'The program and its arguments, exactly as they run.' }) argv!: string[];
  @Field(() => String, { description: 'The same on one line, quoted where an argument needs it.' }) command!: string;
  @Field(() => String, { description: 'Of the command, its timeout and its runner.' }) digest!: string;
  @Field(() => Int, { description: 'After which it is ended.' }) timeoutSeconds!: number;
  @Field(() => ActionSourceEnum) source!: string;
  @Field(() => String, { description: 'Who proposed it, or asked the model to.' }) requester!: string;
  @Field(() => String, { nullable: true, description: "Why it was proposed, in the proposer's words." })
  rationale?: string;
  @Field(() => ActionStatusEnum) status!: string;
  @Field(() => String, { nullable: true, description: 'Why it stands so.' }) reason?: string;
  @Field(() => Date) proposedAt!: Date;
  @Field(() => String, { nullable: true }) approvedBy?: string;
  @Field(() => Date, { nullable: true }) approvedAt?: Date | null;
  @Field(() => Date, { nullable: true, description: 'While it is approved: when that lapses.' }) startBy?: Date;
  @Field(() => Date, { nullable: true }) startedAt?: Date;
  @Field(() => Date, { nullable: true }) endedAt?: Date | null;
  @Field(() => Int, { nullable: true, description: "128 and the signal's number, if one ended it." }) exitCode?: number;
  @Field(() => Boolean, { description: 'Whether it was ended at its timeout.' }) timedOut!: boolean;
  @Field(() => String, { nullable: true, description: 'Who said how an unknown result came out.' }) settledBy?: string;
  @Field(() => Int, { nullable: true, description: 'Of the window that its success opens.' }) windowHours?: number;
  @Field(() => ID, { nullable: true, description: 'The window that its success opened.' }) windowId?: string;
  @Field(() => String, { nullable: true, description: 'Why that could not be opened.' }) windowRefusal?: string;
  outputBlob?: string;
}

@ArgsType()
class ActionArgs extends InRepositoryArgs {
  @Field(() => ID, { nullable: true })
  @IsOptional()
  @IsId()
  caseId?: string;

  @Field(() => ID, { nullable: true })
  @IsOptional()
  @IsId()
  runnerId?: string;

  @Field(() => [ActionStatusEnum], { nullable: true, description: 'Only those that stand in one of these ways.' })
  @IsOptional()
  status?: string[] | null;
}

@ArgsType()
class OnCaseArgs {
  @Field(() => ID)
  @IsId()
  caseId!: string;
}

const ActionPage = pageOf('ActionPage', Action);
const ActionResult = orRefusal('ActionResult', Action);

@Resolver(() => Action)
export class ActionResolver {
  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
  ) {}

  @Query(() => ActionPage, { description: 'Newest first.' })
  async actions(@CurrentSession() session: Session, @ValidArgs(ActionArgs) args: ActionArgs): Promise<Page<Action>> {
    const { caseId, repositoryId, runnerId, status } = args;
    const { nodes, pageInfo } = await queries.actions(
      session.reader(),
      { caseId, repositoryId, runnerId, status },
      args,
    );
    return { nodes: nodes.map(shown), pageInfo };
  }

  @Query(() => Action, { nullable: true, description: 'One action, open or ended.' })
  async action(@CurrentSession() session: Session, @ValidArgs(IdArgs) { id }: IdArgs): Promise<Action | undefined> {
    return (await queries.actions(session.reader(), { id })).nodes.map(shown)[0];
  }

  @Mutation(() => ActionResult, { description: 'Proposes an action on a case. Nothing runs until it is approved.' })
  proposeAction(
    @CurrentSession() session: Session,
    @Args('input', { description: 'Which, and with what.' }) input: ProposeActionInput,
  ): Promise<object> {
    return changed(session, session.send(ProposeAction, input));
  }

  @Mutation(() => ActionResult, {
    description: 'Has the model propose one, out of the daily budget. It may take 45 s.',
  })
  suggestAction(@CurrentSession() session: Session, @ValidArgs(OnCaseArgs) { caseId }: OnCaseArgs): Promise<object> {
    return changed(session, session.send(SuggestAction, { caseId }));
  }

  @Mutation(() => ActionResult, { description: 'Withdraws an action that has yet to start, approved or not.' })
  cancelAction(@CurrentSession() session: Session, @ValidArgs(IdArgs) { id }: IdArgs): Promise<object> {
    return changed(session, session.send(CancelAction, { id }));
  }

  @Mutation(() => ActionResult, { description: 'Records how an action with an unknown result came out. Nothing runs.' })
  settleAction(
    @CurrentSession() session: Session,
    @Args('input', { description: 'What was found.' }) input: SettleActionInput,
  ): Promise<object> {
    return changed(session, session.send(SettleAction, input));
  }

  @ResolveField(() => Approval, { nullable: true, description: 'It has the same id.' })
  approval(@CurrentSession() session: Session, @Parent() { id }: Action): Promise<Approval | undefined> {
    return session.batched(approvalsById, id);
  }

  @ResolveField(() => String, { nullable: true, description: 'Up to 64,000 characters, with secrets masked.' })
  async output(@Parent() { outputBlob }: Action): Promise<string | undefined> {
    return outputBlob && Buffer.from(await this.blobs.get(outputBlob)).toString();
  }

  @ResolveField(() => Boolean, {
    nullable: true,
    description: 'While it has yet to start: whether its runner last said that it allows the program.',
  })
  async allowed(@Parent() { status, runnerId, argv }: Action): Promise<boolean | undefined> {
    const state = status === 'proposed' || status === 'approved' ? await this.log.read(runner, runnerId) : undefined;
    return state?.programs.length ? state.programs.includes(argv[0] ?? '') : undefined;
  }
}

/** A proposal is returned once it can be approved. */
function changed(session: Session, sent: Promise<Changed>): Promise<object> {
  return refusalAsResult(async () => {
    const { id, sequence } = await sent;
    const find = async (reader: Reader): Promise<Action[]> => {
      const { nodes } = await queries.actions(reader, { id });
      const isEarly = nodes[0]?.status === 'proposed' && (await queries.approvals(reader, { id })).nodes.length === 0;
      return isEarly ? [] : nodes.map(shown);
    };
    return session.whenReadable(find, sequence);
  });
}

const approvalsById = byKey(
  async (reader, id) => (await queries.approvals(reader, { id })).nodes,
  ({ id }) => id,
);

function shown({ state, ...row }: ActionRow): Action {
  const { proposed, approved, started, finished, settled, watched } = state;
  const { runnerName, name, argv, timeoutSeconds, source } = proposed;
  const values = Object.entries(proposed.values).map(([parameter, value]) => ({ name: parameter, value }));
  return {
    ...row,
    runnerName,
    name,
    argv,
    timeoutSeconds,
    source,
    platform: proposed.platform || undefined,
    values: values.sort((a, b) => (a.name < b.name ? -1 : 1)),
    command: commandLineOf(argv),
    digest: actionDigestOf(proposed),
    requester: present(proposed.requester).name,
    rationale: proposed.rationale || undefined,
    reason: state.reason || undefined,
    approvedBy: approved?.approver,
    startBy: row.status === 'approved' ? new Date(present(approved?.seal).untilMs) : undefined,
    startedAt: started && new Date(started.startedAtMs),
    exitCode: finished?.exitCode,
    timedOut: finished?.timedOut ?? false,
    outputBlob: finished?.outputBlob,
    settledBy: settled?.settledBy,
    windowHours: proposed.windowHours || undefined,
    windowId: watched?.windowId || undefined,
    windowRefusal: watched?.refusal || undefined,
  };
}
