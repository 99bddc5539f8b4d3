import { Field, Float, ID, Int, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { wordEnum } from '#commands';
import { BlobLost, getJson, type TranscriptEntry as StoredEntry } from '#domain';
import { BlobStore } from '#log';
import type { AttemptRow } from '#read-models';
import { COST } from './limits/cost.js';

const RoleEnum = wordEnum(
  'TranscriptRole',
  ['instructions', 'user', 'person', 'agent', 'tool', 'error'],
  'Whose words an entry holds.',
  {
    instructions: 'The system prompt.',
    user: 'What Suture asked of the agent.',
    person: 'A comment on the pull request.',
  },
);
const LOST: StoredEntry = { role: 'error', text: "This turn's transcript is no longer stored." };

@ObjectType({ description: 'Secrets are removed, and a memory stands by its id.' })
class TranscriptEntry {
  @Field(() => RoleEnum) role!: string;
  @Field(() => String, { description: 'For a tool, its output.' }) text!: string;
  @Field(() => String, { nullable: true, description: 'For a person, the login that wrote the comment.' })
  name?: string;
  @Field(() => String, { nullable: true, description: 'For a tool, its name.' }) tool?: string;
  @Field(() => String, { nullable: true, description: "The tool's input, as JSON." }) input?: string;
}

@ObjectType({ description: 'One call of a model, and the tools that it used.' })
class Turn {
  @Field(() => String, { description: 'The name of the one that was called.' }) model!: string;
  @Field(() => Float) costUsd!: number;
}

@ObjectType({ description: "The agent's part in one attempt at one target." })
export class Attempt {
  @Field(() => ID) id!: string;
  @Field(() => String, { description: 'What it was to fix, in words: a file, a line of one, or a group of findings.' })
  target!: string;
  @Field(() => Int, { description: 'Counts from 1 for each target.' }) number!: number;
  @Field(() => [Turn], { description: 'Oldest first.' }) turns!: readonly Turn[];
}

@Resolver(() => Turn)
export class TurnResolver {
  constructor(private readonly blobs: BlobStore) {}

  @ResolveField(() => [TranscriptEntry], { complexity: COST.blob, description: 'What was said and done, in order.' })
  async entries(@Parent() { transcriptBlob }: AttemptRow['turns'][number]): Promise<TranscriptEntry[]> {
    const entries = await getJson<StoredEntry[]>(this.blobs, transcriptBlob).catch((error: unknown) => {
      if (error instanceof BlobLost) return [LOST];
      throw error;
    });
    return entries.map((entry) =>
      entry.role === 'tool'
        ? { role: entry.role, text: entry.output, tool: entry.name, input: JSON.stringify(entry.input) }
        : entry,
    );
  }
}
