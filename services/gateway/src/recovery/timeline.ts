import { ArgsType, Field, Float, ID, Int, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { IsOptional } from 'class-validator';
import { IsId, WindowCheckStatusEnum, wordEnum } from '#commands';
import { WINDOW_CHECK_KINDS } from '#domain';
import { present } from '#events';
import { type Page, queries } from '#read-models';
import { ValidArgs } from '../arguments.js';
import { COST } from '../limits/cost.js';
import { CursorArgs, pageOf } from '../paging.js';
import { CurrentSession, type Session } from '../session.js';

const SPANS = 120;

const KindEnum = wordEnum('WindowEntryKind', ['deployment', ...WINDOW_CHECK_KINDS], 'What a window recorded.', {
  deployment: 'The fix reached the environment (a pass), or left it.',
  person: "A person's check.",
  probe: "A probe's first failure, or what its readings came to.",
  guard: "A run of the fix's guard. It fails when the guard fires.",
  recurrence: 'A decision on a guard that fired. It fails when the recurrence is confirmed.',
});

@ObjectType({ description: "One line of a window's record." })
class WindowEntry {
  @Field(() => ID) id!: string;
  @Field(() => KindEnum) kind!: string;
  @Field(() => String) name!: string;
  @Field(() => WindowCheckStatusEnum) status!: string;
  @Field(() => String, { description: 'What was seen. It may be empty.' }) summary!: string;
  @Field(() => String, { nullable: true, description: 'Where the evidence is.' }) pointer?: string | null;
  @Field(() => String) recordedBy!: string;
  @Field(() => Date) at!: Date;
}

@ObjectType({ description: 'What a probe found.' })
export class ProbeResult {
  @Field(() => WindowCheckStatusEnum) status!: string;
  @Field(() => Float, {
    nullable: true,
    description: 'HTTP: milliseconds to answer. Prometheus: that of the worst series, if it is finite.',
  })
  value?: number | null;
  @Field(() => String, { description: 'Why it has its status.' }) summary!: string;
}

@ObjectType({ description: 'One reading of a probe in a window.' })
class ProbeReading extends ProbeResult {
  @Field(() => ID) id!: string;
  @Field(() => ID) probeId!: string;
  @Field(() => String) probeName!: string;
  @Field(() => Boolean, { description: 'False before the fix was deployed, and while it settled.' }) counts!: boolean;
  @Field(() => Date) at!: Date;
}

@ObjectType({ description: `A probe's readings in one of the ${SPANS} equal parts of a window.` })
class ProbeSpan {
  @Field(() => Date) startsAt!: Date;
  @Field(() => Date) endsAt!: Date;
  @Field(() => Float, { nullable: true, description: 'Of their values.' }) lowest!: number | null;
  @Field(() => Float, { nullable: true, description: 'Of their values.' }) highest!: number | null;
  @Field(() => Int) passCount!: number;
  @Field(() => Int) failCount!: number;
  @Field(() => Int) inconclusiveCount!: number;
  @Field(() => Int, { description: 'Of all three, those that do not count.' }) uncountedCount!: number;
}

@ObjectType({ description: "One probe's readings over a whole window, for a chart." })
class ProbeSeries {
  @Field(() => ID) probeId!: string;
  @Field(() => String) probeName!: string;
  @Field(() => [ProbeSpan], { description: 'Oldest first. A part with no reading is left out.' }) spans!: ProbeSpan[];
}

@ArgsType()
class OfWindowArgs {
  @Field(() => ID)
  @IsId()
  windowId!: string;
}

@ArgsType()
class EntryArgs extends CursorArgs {
  @Field(() => ID)
  @IsId()
  windowId!: string;
}

@ArgsType()
class ReadingArgs extends EntryArgs {
  @Field(() => ID, { nullable: true })
  @IsOptional()
  @IsId()
  probeId?: string;
}

const EntryPage = pageOf('WindowEntryPage', WindowEntry);
const ReadingPage = pageOf('ProbeReadingPage', ProbeReading);

@Resolver()
export class TimelineResolver {
  @Query(() => EntryPage, { description: "A window's record, newest first." })
  windowEntries(@CurrentSession() session: Session, @ValidArgs(EntryArgs) args: EntryArgs): Promise<Page<WindowEntry>> {
    return queries.windowEntries(session.reader(), args.windowId, args);
  }

  @Query(() => ReadingPage, { description: "Every reading of a window's probes, newest first." })
  probeReadings(
    @CurrentSession() session: Session,
    @ValidArgs(ReadingArgs) { windowId, probeId, ...page }: ReadingArgs,
  ): Promise<Page<ProbeReading>> {
    return queries.probeReadings(session.reader(), { windowId, probeId }, page);
  }

  @Query(() => [ProbeSeries], { description: "A window's probe values as a timeline.", complexity: COST.manyRows })
  async probeSeries(
    @CurrentSession() session: Session,
    @ValidArgs(OfWindowArgs) { windowId }: OfWindowArgs,
  ): Promise<ProbeSeries[]> {
    const [window] = (await queries.windows(session.reader(), { id: windowId })).nodes;
    if (!window) return [];
    const partMs = (window.closesAt.getTime() - window.opensAt.getTime()) / SPANS;
    const startOf = (part: number): Date => new Date(window.opensAt.getTime() + part * partMs);
    const byProbe = Map.groupBy(await queries.probeSpans(session.reader(), window, partMs), ({ probeId }) => probeId);
    return [...byProbe].map(([probeId, spans]) => ({
      probeId,
      probeName: present(spans.at(-1)).probeName,
      spans: spans.map((span) => ({ ...span, startsAt: startOf(span.part), endsAt: startOf(span.part + 1) })),
    }));
  }
}
