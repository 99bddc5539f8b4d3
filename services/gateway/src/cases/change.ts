import { Args, ArgsType, Field, Mutation, Resolver } from '@nestjs/graphql';
import { Allow, IsBoolean } from 'class-validator';
import {
  BuildCase,
  type Changed,
  CloseCase,
  EditCase,
  EditCaseInput,
  HOLD,
  OpenCase,
  OpenCaseInput,
  Optional,
  RecordCaseCheck,
  RecordCaseCheckInput,
  ScopeCase,
} from '#commands';
import { noSuchFinding } from '#domain';
import { validated } from '#log';
import { queries, type Reader } from '#read-models';
import { IdArgs, ValidArgs } from '../arguments.js';
import { orRefusal, refusalAsResult } from '../errors.js';
import { CurrentSession, type Session } from '../session.js';
import { casesNamed } from './read.js';
import { Case } from './types.js';

@ArgsType()
class BuildCaseArgs extends IdArgs {
  @Optional(Boolean, HOLD) @IsBoolean() hold?: boolean | null;
}

@ArgsType()
class CloseCaseArgs extends IdArgs {
  @Field(() => String) @Allow() reason!: string;
}

export const CaseResult = orRefusal('CaseResult', Case);

@Resolver()
export class CaseChangeResolver {
  @Mutation(() => CaseResult, { description: 'Opens a case, or joins the open one that this repeats.' })
  openCase(@CurrentSession() session: Session, @Args('input') input: OpenCaseInput): Promise<object> {
    return changedCase(session, () => openCase(session, input));
  }

  @Mutation(() => CaseResult, { description: 'Says where a case belongs, or how bad it is.' })
  editCase(@CurrentSession() session: Session, @Args('input') input: EditCaseInput): Promise<object> {
    return changedCase(session, () => session.send(EditCase, input));
  }

  @Mutation(() => CaseResult, { description: 'Asks for a brief, in place of any that the case has.' })
  scopeCase(@CurrentSession() session: Session, @ValidArgs(IdArgs) { id }: IdArgs): Promise<object> {
    return changedCase(session, () => session.send(ScopeCase, { id }));
  }

  @Mutation(() => CaseResult, {
    description: 'Builds its fix, if policy allows. One with no brief is scoped first; one that is built is made anew.',
  })
  buildCase(
    @CurrentSession() session: Session,
    @ValidArgs(BuildCaseArgs) { id, hold }: BuildCaseArgs,
  ): Promise<object> {
    return changedCase(session, () => session.send(BuildCase, { id, hold }));
  }

  @Mutation(() => CaseResult, { description: 'Records one of the three checks that people make.' })
  recordCaseCheck(@CurrentSession() session: Session, @Args('input') input: RecordCaseCheckInput): Promise<object> {
    return changedCase(session, () => session.send(RecordCaseCheck, input));
  }

  @Mutation(() => CaseResult, { description: 'Ends a case unresolved, and withdraws its pull request.' })
  closeCase(
    @CurrentSession() session: Session,
    @ValidArgs(CloseCaseArgs) { id, reason }: CloseCaseArgs,
  ): Promise<object> {
    return changedCase(session, () => session.send(CloseCase, { id, reason }));
  }
}

/** The case, once what `send` did to it can be read. */
export function changedCase(session: Session, send: () => Promise<Changed>): Promise<object> {
  return refusalAsResult(async () => {
    const { id, sequence } = await send();
    return session.whenReadable((reader) => casesNamed(reader, [id]), sequence);
  });
}

export async function openCase(session: Session, plain: OpenCaseInput): Promise<Changed> {
  const reader = session.reader('start-fixes');
  const input = validated(OpenCaseInput, plain);
  return session.send(OpenCase, Object.assign(input, await placeOf(reader, input)));
}

async function placeOf(reader: Reader, { findingId, repositoryId, service }: OpenCaseInput): Promise<object> {
  if (findingId) {
    const [found] = await queries.selectionOf(reader, { ids: [findingId], status: 'any' }, 1);
    if (!found) throw noSuchFinding(findingId);
    return { repositoryId: found.repositoryId, branch: found.branch };
  }
  return repositoryId || !service ? {} : { repositoryId: await queries.repositoryOfService(reader, service.trim()) };
}
