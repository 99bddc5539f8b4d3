import { Args, ArgsType, Field, ID, Int, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { ArrayMaxSize, IsOptional, Min } from 'class-validator';
import { CancelRun, GoalEnum, StartRun, StartRunInput, wordEnum } from '#commands';
import { getJson, nameOfTarget, refuse, type RunResult } from '#domain';
import { BlobStore } from '#log';
import { type Page, queries, type Reader, type RunRow } from '#read-models';
import { renderJson, renderSarif, renderText } from '#reports';
import { IdArgs, InRepositoryArgs, ValidArgs } from './arguments.js';
import { orRefusal, refusalAsResult } from './errors.js';
import { IsLine } from './finding-filter.js';
import { RunFinding } from './finding-types.js';
import { diffOf, Fix } from './fixes.js';
import { COST } from './limits/cost.js';
import { memoriesAmong, Memory } from './memories.js';
import { pageOf } from './paging.js';
import { repositoriesById, Repository } from './repositories.js';
import { Event, Run, RunStatusEnum } from './run-types.js';
import { CurrentSession, type Session } from './session.js';
import { Attempt } from './transcripts.js';

const RENDERERS = {
  text: (result: RunResult): string => renderText(result, { colour: false }),
  'coloured-text': (result: RunResult): string => renderText(result, { colour: true }),
  json: renderJson,
  sarif: renderSarif,
};

const ReportFormatEnum = wordEnum('ReportFormat', Object.keys(RENDERERS), "How a run's result is written out.", {
  'coloured-text': "Text with a terminal's escape codes.",
});
export const RunResultType = orRefusal('RunResult', Run);
const RunPage = pageOf('RunPage', Run);

@ArgsType()
class RunArgs extends InRepositoryArgs {
  @Field(() => [RunStatusEnum], { nullable: true })
  @IsOptional()
  @ArrayMaxSize(100)
  statuses?: string[];

  @Field(() => GoalEnum, { nullable: true })
  @IsOptional()
  goal?: string;

  @Field(() => String, { nullable: true })
  @IsOptional()
  @IsLine()
  branch?: string;

  @Field(() => Int, { nullable: true, description: 'Its number on the forge.' })
  @IsOptional()
  @Min(1)
  pullRequest?: number;
}

const fixesOf = perRun(async (reader, runs) =>
  (await queries.fixPage(reader, { runIds: runs.map(({ id }) => id) })).nodes.reverse(),
);
const eventsOf = perRun(queries.eventsOf);
const agentAttemptsOf = perRun(queries.agentAttemptsOf);

@Resolver(() => Run)
export class RunResolver {
  constructor(private readonly blobs: BlobStore) {}

  @Query(() => RunPage, { description: 'Newest first.' })
  runs(@CurrentSession() session: Session, @ValidArgs(RunArgs) args: RunArgs): Promise<Page<Run>> {
    return queries.runPage(session.reader(), args, args);
  }

  @Query(() => Run, { nullable: true, description: 'One run.' })
  async run(@CurrentSession() session: Session, @ValidArgs(IdArgs) { id }: IdArgs): Promise<Run | undefined> {
    return (await queries.runs(session.reader(), { ids: [id] }))[0];
  }

  @Mutation(() => RunResultType, { description: "Scans or fixes a branch's head. A fix goes to a new branch." })
  startRun(@CurrentSession() session: Session, @Args('input') input: StartRunInput): Promise<object> {
    return refusalAsResult(async () => {
      const { runId } = await session.send(StartRun, input);
      return session.whenReadable((reader) => queries.runs(reader, { ids: [runId] }));
    });
  }

  @Mutation(() => RunResultType, { description: 'Stops a run, unless it has begun to publish.' })
  cancelRun(@CurrentSession() session: Session, @ValidArgs(IdArgs) { id }: IdArgs): Promise<object> {
    const find = (reader: Reader): Promise<RunRow[]> => queries.runs(reader, { ids: [id] });
    return refusalAsResult(async () => {
      const [run] = await find(session.reader('start-fixes'));
      if (!run) throw refuse('NOT_FOUND', 'There is no such run.');
      const { sequence } = await session.send(CancelRun, { repositoryId: run.repositoryId, runId: id });
      return session.whenReadable(find, sequence);
    });
  }

  @ResolveField(() => Repository)
  repository(@CurrentSession() session: Session, @Parent() run: RunRow): Promise<Repository | undefined> {
    return session.batched(repositoriesById, run.repositoryId);
  }

  @ResolveField(() => [RunFinding], {
    complexity: COST.blob,
    description: 'Worst first. Read from a blob, so ask it of few runs.',
  })
  findings(@Parent() run: RunRow): Promise<RunFinding[]> {
    return queries.findingsOf(this.blobs, run);
  }

  @ResolveField(() => [Fix], { description: 'Oldest first, refuted ones too.' })
  async fixes(
    @CurrentSession() session: Session,
    @Parent() run: RunRow,
    @Args('id', { type: () => ID, nullable: true, description: 'Only that one, as to read one diff.' })
    id?: string | null,
  ): Promise<Fix[]> {
    return (await session.batched(fixesOf, run)).filter((fix) => fix.id === (id ?? fix.id));
  }

  @ResolveField(() => String, {
    nullable: true,
    complexity: COST.blob,
    description: 'The diff of the verified fix that the run came to.',
  })
  patch(@Parent() run: RunRow): Promise<string | null> {
    return diffOf(this.blobs, run);
  }

  @ResolveField(() => [ID], { description: 'The memories whose content its agent was given, deleted ones too.' })
  memoryIds(@Parent() { usage }: RunRow): readonly string[] {
    return usage.memoryIds;
  }

  @ResolveField(() => [Memory], { description: 'Those of `memoryIds` that still exist, as they are now.' })
  memories(@CurrentSession() session: Session, @Parent() { usage }: RunRow): Promise<Memory[]> {
    return session.batched(memoriesAmong, usage.memoryIds);
  }

  @ResolveField(() => [Attempt], { description: 'The attempts that used a model, oldest first.' })
  async transcript(@CurrentSession() session: Session, @Parent() run: RunRow): Promise<Attempt[]> {
    const attempts = await session.batched(agentAttemptsOf, run);
    return attempts.map((attempt) => ({ ...attempt, target: nameOfTarget(attempt.target) }));
  }

  @ResolveField(() => [Event], { description: 'Its entries of the log, oldest first.' })
  events(@CurrentSession() session: Session, @Parent() run: RunRow): Promise<Event[]> {
    return session.batched(eventsOf, run);
  }

  @ResolveField(() => String, {
    nullable: true,
    complexity: COST.blob,
    description: 'The result, as `suture fix` would print it.',
  })
  async report(
    @Parent() { resultBlob }: RunRow,
    @Args('format', { type: () => ReportFormatEnum }) format: keyof typeof RENDERERS,
  ): Promise<string | null> {
    return resultBlob ? RENDERERS[format](await getJson<RunResult>(this.blobs, resultBlob)) : null;
  }
}

function perRun<Row extends { readonly runId?: string | null }>(
  query: (reader: Reader, runs: readonly RunRow[]) => Promise<Row[]>,
): (reader: Reader, runs: readonly RunRow[]) => Promise<Row[][]> {
  return async (reader, runs) => {
    const byRun = Map.groupBy(await query(reader, runs), ({ runId }) => runId);
    return runs.map(({ id }) => byRun.get(id) ?? []);
  };
}
