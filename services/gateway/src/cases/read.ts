import {
  ArgsType,
  Field,
  Float,
  ID,
  InputType,
  Int,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { Type } from 'class-transformer';
import { ArrayMaxSize, IsDate, IsEnum, IsOptional, ValidateNested } from 'class-validator';
import { CaseSourceEnum, IsId, Optional } from '#commands';
import { type Band, BANDS, type CaseSource } from '#domain';
import { BlobStore } from '#log';
import { type Page, queries, type Reader } from '#read-models';
import { IdArgs, ValidArgs } from '../arguments.js';
import { runsById } from '../approvals.js';
import { IsLine } from '../finding-filter.js';
import { FixRequest, fixRequestsById } from '../fix-requests.js';
import { diffOf } from '../fixes.js';
import { COST } from '../limits/cost.js';
import { CursorArgs, pageOf } from '../paging.js';
import { repositoriesById, Repository } from '../repositories.js';
import { Run } from '../run-types.js';
import { CurrentSession, type Session } from '../session.js';
import { BandEnum, Case, SetbackKindEnum, shownCase } from './types.js';

const MAX_RUNS_SHOWN = 20;

@InputType({ description: 'A case must pass all that is given.' })
class CaseFilter {
  @Optional(ID, 'Only those in that repository.') @IsId() repositoryId?: string;
  @Optional(ID, 'Only the one that this run built or verified.') @IsId() runId?: string;
  @Optional(ID, 'Only those for that remediation.') @IsId() remediationId?: string;
  @Optional(String, 'In any case of letters.') @IsLine() environment?: string;
  @Optional(String, 'In any case of letters.') @IsLine() service?: string;
  @Optional(String, 'Only those whose title has each of its words, in any case of letters.') @IsLine() search?: string;
  @Optional(CaseSourceEnum, 'Only those opened from that.') @IsEnum(CaseSourceEnum) source?: CaseSource;
  @Optional([BandEnum], 'Left out, all, ended ones too.') @ArrayMaxSize(100) bands?: Band[];
  @Optional(SetbackKindEnum, 'Only refusals, or only failures.') @IsEnum(SetbackKindEnum) setbackKind?: string;
  @Optional(Date, 'Opened at or after this time.') @IsDate() since?: Date;
  @Optional(Date, 'Opened before this time.') @IsDate() before?: Date;
}

@ArgsType()
class FilterArgs {
  @Field(() => CaseFilter, { nullable: true })
  @IsOptional()
  @ValidateNested()
  @Type(() => CaseFilter)
  filter?: CaseFilter | null;
}

@ArgsType()
class CasesArgs extends CursorArgs {
  @Field(() => CaseFilter, { nullable: true })
  @IsOptional()
  @ValidateNested()
  @Type(() => CaseFilter)
  filter?: CaseFilter | null;
}

@ObjectType({ description: 'The cases of one band.' })
class CaseBandCount {
  @Field(() => BandEnum) band!: string;
  @Field(() => Int) count!: number;
  @Field(() => Int, { description: 'Of those, how many a rule stopped.' }) refusalCount!: number;
  @Field(() => Int, { description: 'Of those, in how many something went wrong.' }) failureCount!: number;
  @Field(() => Float, { description: 'What they have spent on a model.' }) costUsd!: number;
}

const CasePage = pageOf('CasePage', Case);

@Resolver(() => Case)
export class CaseResolver {
  constructor(private readonly blobs: BlobStore) {}

  @Query(() => CasePage, { description: 'Newest first.' })
  async cases(@CurrentSession() session: Session, @ValidArgs(CasesArgs) args: CasesArgs): Promise<Page<Case>> {
    const { nodes, pageInfo } = await queries.cases(session.reader(), chosenBy(args), args);
    return { nodes: nodes.map(shownCase), pageInfo };
  }

  @Query(() => Case, { nullable: true, description: 'One case, open or ended.' })
  async case(@CurrentSession() session: Session, @ValidArgs(IdArgs) { id }: IdArgs): Promise<Case | undefined> {
    return (await casesNamed(session.reader(), [id]))[0];
  }

  @Query(() => [CaseBandCount], { description: 'Every band, in the order in which they are shown.' })
  async caseBands(
    @CurrentSession() session: Session,
    @ValidArgs(FilterArgs) args: FilterArgs,
  ): Promise<CaseBandCount[]> {
    const counts = await queries.caseCounts(session.reader(), chosenBy(args));
    return BANDS.map((band) => {
      const own = counts.filter((it) => it.band === band);
      const countOf = (kind: string): number => own.find(({ setbackKind }) => setbackKind === kind)?.count ?? 0;
      return {
        band,
        count: own.reduce((sum, { count }) => sum + count, 0),
        refusalCount: countOf('refusal'),
        failureCount: countOf('failure'),
        costUsd: own.reduce((sum, { costUsd }) => sum + costUsd, 0),
      };
    });
  }

  @ResolveField(() => Repository, { nullable: true })
  async repository(
    @CurrentSession() session: Session,
    @Parent() { repositoryId }: Case,
  ): Promise<Repository | undefined> {
    return repositoryId ? session.batched(repositoriesById, repositoryId) : undefined;
  }

  @ResolveField(() => String, { nullable: true, complexity: COST.blob, description: 'What was first reported.' })
  async text(@Parent() { state: { textBlob } }: Case): Promise<string | null> {
    return textBlob ? new TextDecoder().decode(await this.blobs.get(textBlob)) : null;
  }

  @ResolveField(() => String, { nullable: true, complexity: COST.blob, description: 'That of the fix with `digest`.' })
  diff(@Parent() { state }: Case): Promise<string | null> {
    return diffOf(this.blobs, state.checked ?? {});
  }

  @ResolveField(() => FixRequest, { nullable: true, description: 'That of its latest build.' })
  async fixRequest(@CurrentSession() session: Session, @Parent() { state }: Case): Promise<FixRequest | undefined> {
    return state.fixRequestId ? session.batched(fixRequestsById, state.fixRequestId) : undefined;
  }

  @ResolveField(() => [Run], { description: `The last ${MAX_RUNS_SHOWN} of \`runIds\`. Their fixes are its attempts.` })
  async runs(@CurrentSession() session: Session, @Parent() { runIds }: Case): Promise<Run[]> {
    const runs = await Promise.all(runIds.slice(-MAX_RUNS_SHOWN).map((id) => session.batched(runsById, id)));
    return runs.filter((run) => run !== undefined);
  }
}

export async function casesNamed(reader: Reader, id: readonly string[]): Promise<Case[]> {
  return (await queries.cases(reader, { id })).nodes.map(shownCase);
}

function chosenBy({ filter }: FilterArgs): queries.CaseFilter {
  const { bands, ...rest } = filter ?? {};
  return { ...rest, band: bands };
}
