import { Field, ID, InputType } from '@nestjs/graphql';
import { Type } from 'class-transformer';
import { ArrayMaxSize, IsBoolean, IsOptional, IsString, ValidateNested } from 'class-validator';
import { type Memory, MEMORY_LIMITS } from '#domain';
import type { CommandType } from '#log';
import { IsId } from './is-id.js';
import type { Changed } from './repository-commands.js';

/** So many fit a message of 1 MB, even if JSON spends six bytes on every character. */
export const MEMORIES_A_REPLY = 30;

const { characters } = MEMORY_LIMITS;
const PERSISTENT = 'Whether agents are given it whole, and dependency fixes are checked against it.';

@InputType({ description: 'A new memory.' })
export class AddMemoryInput {
  @Field(() => String, { description: `At most ${characters.title} characters.` })
  @IsString()
  title!: string;

  @Field(() => String, { description: `At most ${characters.description} characters.` })
  @IsString()
  description!: string;

  @Field(() => String, { description: `At most ${characters.content} characters.` })
  @IsString()
  content!: string;

  @Field(() => ID, { nullable: true, description: 'Left out for a global memory.' })
  @IsOptional()
  @IsId()
  repositoryId?: string | null;

  @Field(() => Boolean, { nullable: true, description: PERSISTENT })
  @IsOptional()
  @IsBoolean()
  persistent?: boolean | null;
}

@InputType({ description: 'What is left out stays as it is.' })
export class EditMemoryInput {
  @Field(() => ID)
  @IsId()
  id!: string;

  @Field(() => String, { nullable: true })
  @IsOptional()
  @IsString()
  title?: string | null;

  @Field(() => String, { nullable: true })
  @IsOptional()
  @IsString()
  description?: string | null;

  @Field(() => String, { nullable: true })
  @IsOptional()
  @IsString()
  content?: string | null;

  @Field(() => ID, { nullable: true, description: 'Moves it to this repository. Null makes it global.' })
  @IsOptional()
  @IsId()
  repositoryId?: string | null;

  @Field(() => Boolean, { nullable: true, description: PERSISTENT })
  @IsOptional()
  @IsBoolean()
  persistent?: boolean | null;
}

/** A memory, and the scope that it was last seen in. */
export class MemoryAddress {
  @IsId()
  id!: string;

  @IsOptional()
  @IsId()
  repositoryId?: string | null;
}

export class EditMemoryAtInput extends EditMemoryInput {
  @IsOptional()
  @IsId()
  fromRepositoryId?: string | null;
}

export class ReadMemoriesInput {
  @ValidateNested({ each: true })
  @ArrayMaxSize(MEMORIES_A_REPLY)
  @Type(() => MemoryAddress)
  addresses!: MemoryAddress[];
}

export class RecallMemoriesInput {
  @IsId()
  runId!: string;

  /** Empty at first, and then the `next` of the reply before. */
  @IsString()
  after!: string;
}

export class DeleteAgentMemoryInput {
  @IsId()
  runId!: string;

  @IsId()
  id!: string;
}

export class SaveAgentMemoryInput {
  @IsId()
  runId!: string;

  @IsOptional()
  @IsId()
  id?: string;

  @IsString()
  title!: string;

  @IsString()
  description!: string;

  @IsString()
  content!: string;
}

const FROM_A_PERSON = {
  owner: 'memories',
  senders: ['gateway'],
  authority: { permission: 'manage-memories', repositoryOf: () => null },
} as const;

/** The run says what its agent may do. */
const FROM_AN_AGENT = { owner: 'memories', senders: ['fixer'], authority: null } as const;

export const AddMemory: CommandType<AddMemoryInput, Changed> = {
  ...FROM_A_PERSON,
  name: 'AddMemory',
  input: AddMemoryInput,
};

export const EditMemory: CommandType<EditMemoryAtInput, Changed> = {
  ...FROM_A_PERSON,
  name: 'EditMemory',
  input: EditMemoryAtInput,
};

export const DeleteMemory: CommandType<MemoryAddress, Changed> = {
  ...FROM_A_PERSON,
  name: 'DeleteMemory',
  input: MemoryAddress,
};

/** The reply has those that are still there. The gateway names only what a query with a scope gave it. */
export const ReadMemories: CommandType<ReadMemoriesInput, Memory[]> = {
  name: 'ReadMemories',
  owner: 'memories',
  senders: ['gateway', 'forges'],
  authority: null,
  input: ReadMemoriesInput,
};

/** The global memories and those of the run's repository, in the order of their ids. */
export const RecallMemories: CommandType<RecallMemoriesInput, { memories: Memory[]; next: string | null }> = {
  ...FROM_AN_AGENT,
  name: 'RecallMemories',
  input: RecallMemoriesInput,
};

export const SaveAgentMemory: CommandType<SaveAgentMemoryInput, Changed> = {
  ...FROM_AN_AGENT,
  name: 'SaveAgentMemory',
  input: SaveAgentMemoryInput,
};

export const DeleteAgentMemory: CommandType<DeleteAgentMemoryInput, Changed> = {
  ...FROM_AN_AGENT,
  name: 'DeleteAgentMemory',
  input: DeleteAgentMemoryInput,
};
