import { Field, ID, InputType } from '@nestjs/graphql';
import { ArrayMaxSize, IsBoolean, IsIn, IsOptional, IsString, MaxLength } from 'class-validator';
import { INSTRUCTION_FILES } from '#domain';
import type { CommandType } from '#log';
import { IsId } from './is-id.js';
import { Optional, Switch } from './optional-fields.js';
import type { Changed } from './repository-commands.js';

export const MAX_PROPOSED_LESSONS = 100;

@InputType({ description: 'The text that is left out stays as it was written.' })
export class AcceptLessonInput {
  @Field(() => ID)
  @IsId()
  id!: string;

  @Optional(String, 'In place of its own.')
  @IsString()
  title?: string | null;

  @Optional(String, 'In place of its own.')
  @IsString()
  description?: string | null;

  @Optional(String, 'In place of its own.')
  @IsString()
  content?: string | null;

  @Switch('Whether agents are given it whole, and dependency fixes are checked against it.')
  persistent?: boolean | null;
}

export class DiscardLessonInput {
  @IsId()
  id!: string;
}

@InputType({ description: "What a repository's managed block is to hold, in place of what it holds." })
export class ProposeLessonsInput {
  @Field(() => ID)
  @IsId()
  repositoryId!: string;

  @Optional([ID], 'By default, all that are accepted and whose memory is still there.')
  @ArrayMaxSize(MAX_PROPOSED_LESSONS)
  @IsId({ each: true })
  lessonIds?: string[] | null;

  @Optional(
    String,
    '`AGENTS.md` or `CLAUDE.md`. By default, the one that has the block, or else the first that exists.',
  )
  @IsIn(INSTRUCTION_FILES)
  file?: string | null;
}

export interface ProposedLessons {
  readonly file: string;
  readonly branch: string;
  readonly commit: string;
  readonly pullRequest?: number;
  readonly url?: string;
  readonly lessonIds: readonly string[];
}

export class DecideRecurrenceInput {
  @IsId()
  id!: string;

  @IsId()
  watchId!: string;

  @IsBoolean()
  confirmed!: boolean;

  @IsOptional()
  @MaxLength(2000)
  reason?: string | null;
}

const FROM_A_REVIEWER = {
  senders: ['gateway'],
  authority: { permission: 'manage-memories', repositoryOf: () => null },
} as const;

export const AcceptLesson: CommandType<AcceptLessonInput, Changed> = {
  ...FROM_A_REVIEWER,
  name: 'AcceptLesson',
  owner: 'memories',
  input: AcceptLessonInput,
};

export const DiscardLesson: CommandType<DiscardLessonInput, Changed> = {
  ...FROM_A_REVIEWER,
  name: 'DiscardLesson',
  owner: 'memories',
  input: DiscardLessonInput,
};

/** The gateway names the lessons, and `forges` reads each one's review itself. */
export const ProposeLessons: CommandType<ProposeLessonsInput, ProposedLessons> = {
  ...FROM_A_REVIEWER,
  name: 'ProposeLessons',
  owner: 'forges',
  input: ProposeLessonsInput,
};

export const DecideRecurrence: CommandType<DecideRecurrenceInput, Changed> = {
  name: 'DecideRecurrence',
  owner: 'recovery',
  senders: ['gateway'],
  authority: { permission: 'approve', repositoryOf: () => null },
  input: DecideRecurrenceInput,
};

export const PREVENTION_COMMANDS: readonly CommandType[] = [
  AcceptLesson,
  DiscardLesson,
  ProposeLessons,
  DecideRecurrence,
];
