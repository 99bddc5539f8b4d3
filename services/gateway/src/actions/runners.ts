import { randomBytes } from 'node:crypto';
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
import { IsOptional, IsString } from 'class-validator';
import {
  AddRunner,
  type Changed,
  DefineAction,
  DefineActionInput,
  DeleteAction,
  IsId,
  ReadContacts,
  RenewRunner,
  RevokeRunner,
  wordEnum,
} from '#commands';
import {
  authorise,
  readRunners,
  runner,
  RUNNER_SILENCE_MS,
  RUNNER_STATUSES,
  type Runner as RunnerState,
  runnerTokenOf,
  sha256,
  unknownEntry,
} from '#domain';
import { present } from '#events';
import { Clock, Log } from '#log';
import type { Page, Reader } from '#read-models';
import { IdArgs, ValidArgs } from '../arguments.js';
import { orRefusal, refusalAsResult } from '../errors.js';
import { CursorArgs, pageBy, pageOf } from '../paging.js';
import { CurrentSession, type Session } from '../session.js';

const RunnerStatusEnum = wordEnum('RunnerStatus', RUNNER_STATUSES, 'Whether a runner has a credential.', {
  enrolled: 'It has one, and may poll for jobs.',
  invited: 'Its token has yet to be used.',
});

@ObjectType({ description: 'A slot of a command. It is narrowed in one way at most.' })
class ActionParameter {
  @Field(() => String) name!: string;
  @Field(() => [String], { description: 'If there are any, the only ones that it takes.' }) values!: string[];
  @Field(() => Int, { nullable: true, description: 'The least whole number that it takes.' }) min?: number;
  @Field(() => Int, { nullable: true, description: 'The greatest.' }) max?: number;
  @Field(() => String, { nullable: true, description: 'What the whole value has to match.' }) pattern?: string;
}

@ObjectType({ description: 'One action that a runner can be asked for.' })
class CatalogEntry {
  @Field(() => ID, { description: "Its runner's id, a slash and its name." }) id!: string;
  @Field(() => ID) runnerId!: string;
  @Field(() => String) runnerName!: string;
  @Field(() => String) name!: string;
  @Field(() => String, { nullable: true, description: 'A label, such as `kubernetes`.' }) platform?: string;
  @Field(() => String) description!: string;
  @Field(() => [ActionParameter], { description: 'One for each placeholder.' }) parameters!: ActionParameter[];
  @Field(() => String, { nullable: true, description: 'The template. Null for a role that cannot see the settings.' })
  command?: string;
  @Field(() => Int, { description: 'After which it is ended.' }) timeoutSeconds!: number;
  @Field(() => Int, { description: 'How long an approval waits for the runner.' }) approvalMinutes!: number;
  @Field(() => Int, { nullable: true, description: 'Of the window that its success opens.' }) windowHours?: number;
  @Field(() => String, { nullable: true, description: 'The entry that is proposed if that window fails.' })
  rollback?: string;
}

@ObjectType({ description: "A program on the team's premises that runs approved actions." })
class Runner {
  @Field(() => ID) id!: string;
  @Field(() => String) name!: string;
  @Field(() => RunnerStatusEnum) status!: string;
  @Field(() => String, { nullable: true, description: 'Only the replies to `addRunner` and `renewRunner` have it.' })
  token?: string;
  @Field(() => Date, { nullable: true, description: 'Set while its token is unused.' }) tokenExpiresAt?: Date;
  @Field(() => [String], { description: 'Those that it said it allows. Only its own list counts.' })
  programs!: readonly string[];
  @Field(() => [CatalogEntry], { description: 'By name. At most 100.' }) catalog!: CatalogEntry[];
}

@ArgsType()
class CatalogArgs extends CursorArgs {
  @Field(() => ID, { nullable: true })
  @IsOptional()
  @IsId()
  runnerId?: string;
}

@ArgsType()
class NameArgs {
  @Field(() => String)
  @IsString()
  name!: string;
}

@ArgsType()
class EntryArgs extends NameArgs {
  @Field(() => ID)
  @IsId()
  runnerId!: string;
}

const RunnerPage = pageOf('RunnerPage', Runner);
const CatalogPage = pageOf('CatalogEntryPage', CatalogEntry);
const RunnerResult = orRefusal('RunnerResult', Runner);
const EntryResult = orRefusal('CatalogEntryResult', CatalogEntry);

@Resolver(() => Runner)
export class RunnerResolver {
  constructor(
    private readonly log: Log,
    private readonly clock: Clock,
  ) {}

  @Query(() => RunnerPage, { description: 'By name.' })
  async runners(@CurrentSession() session: Session, @ValidArgs(CursorArgs) page: CursorArgs): Promise<Page<Runner>> {
    session.require('see-operations');
    const all = [...(await readRunners(this.log))].map(([id, state]) => shown(id, state));
    return pageBy(all, ({ name }) => name.toLowerCase(), page);
  }

  @Query(() => CatalogPage, {
    description: 'What can be proposed, by runner and name. A revoked runner offers nothing.',
  })
  async actionCatalog(
    @CurrentSession() session: Session,
    @ValidArgs(CatalogArgs) args: CatalogArgs,
  ): Promise<Page<CatalogEntry>> {
    const withheld = authorise(session.caller, 'see-operations', null) && { command: undefined };
    const entries = [...(await readRunners(this.log))]
      .filter(([id, { status }]) => status !== 'revoked' && id === (args.runnerId ?? id))
      .flatMap(([id, state]) => shown(id, state).catalog.map((entry) => Object.assign(entry, withheld)));
    return pageBy(entries, ({ runnerName, name }) => `${runnerName.toLowerCase()}\n${name}`, args);
  }

  @Mutation(() => RunnerResult, { description: 'Names a runner, and shows this once the token that it enrols with.' })
  addRunner(@CurrentSession() session: Session, @ValidArgs(NameArgs) { name }: NameArgs): Promise<object> {
    return this.inviting((tokenHash) => session.send(AddRunner, { name, tokenHash }));
  }

  @Mutation(() => RunnerResult, { description: 'Makes a new token. Its credential and its open approvals are void.' })
  renewRunner(@CurrentSession() session: Session, @ValidArgs(IdArgs) { id }: IdArgs): Promise<object> {
    return this.inviting((tokenHash) => session.send(RenewRunner, { id, tokenHash }));
  }

  @Mutation(() => RunnerResult, { description: 'Ends its token, its credential and its open approvals at once.' })
  revokeRunner(@CurrentSession() session: Session, @ValidArgs(IdArgs) { id }: IdArgs): Promise<object> {
    return refusalAsResult(async () => this.read(await session.send(RevokeRunner, { id })));
  }

  @Mutation(() => EntryResult, {
    description: "Adds an entry to a runner's catalog, or replaces the one of that name.",
  })
  defineAction(
    @CurrentSession() session: Session,
    @Args('input', { description: 'The entry.' }) input: DefineActionInput,
  ): Promise<object> {
    return refusalAsResult(async () => {
      const { catalog } = await this.read(await session.send(DefineAction, input));
      const entry = catalog.find(({ name }) => name === input.name);
      if (!entry) throw unknownEntry();
      return entry;
    });
  }

  @Mutation(() => RunnerResult, { description: 'Takes an entry out of a catalog, and voids its approvals.' })
  deleteAction(
    @CurrentSession() session: Session,
    @ValidArgs(EntryArgs) { runnerId, name }: EntryArgs,
  ): Promise<object> {
    return refusalAsResult(async () => this.read(await session.send(DeleteAction, { runnerId, name })));
  }

  @ResolveField(() => Date, { nullable: true, description: 'When it last called. No change tells of this.' })
  async lastContactAt(@CurrentSession() session: Session, @Parent() { id }: Runner): Promise<Date | undefined> {
    const atMs = await session.batched(contactsOf, id);
    return atMs > 0 ? new Date(atMs) : undefined;
  }

  @ResolveField(() => Boolean, { description: 'Whether it is enrolled, and has called within 90 seconds.' })
  async online(@CurrentSession() session: Session, @Parent() { id, status }: Runner): Promise<boolean> {
    return status === 'enrolled' && this.clock.nowMs() < (await session.batched(contactsOf, id)) + RUNNER_SILENCE_MS;
  }

  private inviting(send: (tokenHash: string) => Promise<Changed>): Promise<object> {
    const secret = randomBytes(32).toString('base64url');
    return refusalAsResult(async () => {
      const invited = await this.read(await send(sha256(secret)));
      return Object.assign(invited, { token: runnerTokenOf(invited.id, secret) });
    });
  }

  private async read({ id }: Changed): Promise<Runner> {
    return shown(id, present(await this.log.read(runner, id)));
  }
}

function contactsOf(_reader: Reader, ids: readonly string[], session: Session): Promise<number[]> {
  return session.send(ReadContacts, { ids: [...ids] });
}

function shown(id: string, { name, status, invitation, programs, catalog }: RunnerState): Runner {
  const entries = catalog.map(({ entry }): CatalogEntry => ({
    ...entry,
    id: `${id}/${entry.name}`,
    runnerId: id,
    runnerName: name,
    parameters: entry.parameters.map((each) => ({ ...each, pattern: each.pattern || undefined })),
    platform: entry.platform || undefined,
    windowHours: entry.windowHours || undefined,
    rollback: entry.rollback || undefined,
  }));
  const tokenExpiresAt = status === 'invited' && invitation ? new Date(invitation.expiresAtMs) : undefined;
  return { id, name, status, tokenExpiresAt, programs, catalog: entries.sort((a, b) => (a.name < b.name ? -1 : 1)) };
}
