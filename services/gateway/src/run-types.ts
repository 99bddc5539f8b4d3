import { Field, Float, ID, Int, ObjectType } from '@nestjs/graphql';
import { GoalEnum, wordEnum } from '#commands';
import { RUN_STATUSES } from '#domain';

export const RunStatusEnum = wordEnum('RunStatus', RUN_STATUSES, 'Where a run stands.', {
  completed: 'It ran to its end, whether or not it fixed anything.',
});

@ObjectType({ description: 'Something said about one file.' })
export class FileNote {
  @Field(() => String) file!: string;
  @Field(() => String) reason!: string;
}

@ObjectType({ description: 'The advisories that a run matched against.' })
class AdvisoryAge {
  @Field(() => String) ecosystem!: string;
  @Field(() => Int) advisoryCount!: number;
  @Field(() => Float, { description: 'When its newest advisory was last modified, in milliseconds since 1970.' })
  newestRecordAtMs!: number;
}

@ObjectType({ description: "One scanner's part in a run." })
class ScannerUse {
  @Field(() => String) name!: string;
  @Field(() => Int) fileCount!: number;
  @Field(() => Int, { nullable: true, description: "The account's metered tests that it spent." })
  testsUsed!: number | null;
}

@ObjectType({ description: 'The four do not overlap. Each is a whole number, which may be more than an Int holds.' })
class Tokens {
  @Field(() => Float, { description: 'Sent to the model, and not cached.' }) input!: number;
  @Field(() => Float, { description: "Read from the provider's cache." }) cacheRead!: number;
  @Field(() => Float, { description: "Written to the provider's cache." }) cacheWrite!: number;
  @Field(() => Float, { description: 'Written by the model.' }) output!: number;
}

@ObjectType({ description: 'What a run has used of a model so far, however it ends.' })
class ModelUsage {
  @Field(() => Int, { description: 'Calls of the model.' }) turns!: number;
  @Field(() => Tokens) tokens!: Tokens;
  @Field(() => Float) costUsd!: number;
  @Field(() => Boolean, { description: 'Whether part of the cost is a cautious guess.' }) estimated!: boolean;
}

@ObjectType({ description: 'One request for work on one commit. Its findings appear when it ends or is held.' })
export class Run {
  @Field(() => ID) id!: string;
  @Field(() => GoalEnum) goal!: string;
  @Field(() => RunStatusEnum) status!: string;
  @Field(() => String, { nullable: true, description: 'Why it failed or was cancelled.' }) reason?: string | null;
  @Field(() => String) commit!: string;
  @Field(() => String) branch!: string;
  @Field(() => Int, { nullable: true, description: 'The number of the one that it works on.' }) pullRequest?:
    number | null;
  @Field(() => ID, { nullable: true, description: 'The run that checks its approved fix on a branch that has moved.' })
  continuedAs?: string | null;
  @Field(() => String) requester!: string;
  @Field(() => Date) startedAt!: Date;
  @Field(() => Date, { nullable: true }) endedAt?: Date | null;
  @Field(() => String, { nullable: true }) traceId?: string | null;
  @Field(() => Int) findingCount!: number;
  @Field(() => Int, {
    description: 'The findings that it published a fix for. None while that is held or only suggested.',
  })
  fixedCount!: number;
  @Field(() => Int, { description: 'The findings that its verified fix clears, whether or not that was published.' })
  verifiedCount!: number;
  @Field(() => [String], { description: 'The packages and rules of those findings, by name.' })
  verifiedSubjects!: readonly string[];
  @Field(() => Int, { description: 'How many attempts at a fix it made.' }) iterations!: number;
  @Field(() => [ScannerUse], { description: "Each scanner's part in it." }) scanners!: readonly ScannerUse[];
  @Field(() => [FileNote], { description: 'Files that were not examined, and so are not known to be clean.' })
  notScanned!: readonly FileNote[];
  @Field(() => [FileNote], { description: 'What the reader of its result should know.' })
  warnings!: readonly FileNote[];
  @Field(() => [AdvisoryAge], { description: 'What it matched against, and how new that was.' })
  advisories!: readonly AdvisoryAge[];
  @Field(() => ModelUsage) usage!: ModelUsage;
}

@ObjectType({ description: 'An entry of the log.' })
export class Event {
  @Field(() => ID, { description: 'Its sequence in the log.' }) id!: number;
  @Field(() => String, { description: 'The kind of thing that it happened to, such as `run`.' }) aggregate!: string;
  @Field(() => ID) aggregateId!: string;
  @Field(() => String, { description: 'Its name in the catalog of events, such as `RunStarted`.' }) type!: string;
  @Field(() => Date) at!: Date;
  @Field(() => String, { description: 'Who caused it, as `kind:name`.' }) actor!: string;
  @Field(() => String, { nullable: true }) traceId?: string | null;
  @Field(() => String, { description: 'Its content, as protobuf JSON.' }) json!: string;
}
