import { Field, ID, InputType } from '@nestjs/graphql';
import { ArrayMaxSize, IsArray, IsEnum, IsString } from 'class-validator';
import { type Allowance, ALLOWANCES, MAX_BRIEF_FILES } from '#domain';
import type { CommandType } from '#log';
import { CaseIdInput } from './case-commands.js';
import { IsId } from './is-id.js';
import type { Changed } from './repository-commands.js';
import { wordEnum } from './word-enum.js';

export const AllowanceEnum = wordEnum('Allowance', ALLOWANCES, 'What only a person can let a fix touch.', {
  'ci-files': "Pipelines, CODEOWNERS and scanners' ignore files.",
  'install-scripts': 'What runs at an install or a build.',
  'new-dependencies': 'Packages that the project did not declare.',
  'existing-tests': 'Tests that are there, and what sets them up.',
});

@InputType({ description: 'What the next build of a case may touch besides what its brief lists.' })
export class WidenBriefInput {
  @Field(() => ID, { description: "The case's." })
  @IsId()
  id!: string;

  @Field(() => [AllowanceEnum], { defaultValue: [], description: 'Each releases the withheld files of its kind.' })
  @IsArray()
  @IsEnum(AllowanceEnum, { each: true })
  allow!: Allowance[];

  @Field(() => [String], {
    defaultValue: [],
    description: `Up to ${MAX_BRIEF_FILES} more files. A new one needs its folder.`,
  })
  @ArrayMaxSize(MAX_BRIEF_FILES)
  @IsString({ each: true })
  paths!: string[];
}

/** Only the case knows its repository, so the fixer asks for authority there. */
export const WidenBrief: CommandType<WidenBriefInput, Changed> = {
  name: 'WidenBrief',
  owner: 'fixer',
  senders: ['gateway'],
  authority: { permission: 'approve', repositoryOf: () => [] },
  input: WidenBriefInput,
};

/** Has the case take its latest widening, so that a build which is asked for next has it. It can be sent again. */
export const TakeWidening: CommandType<CaseIdInput, Changed> = {
  name: 'TakeWidening',
  owner: 'cases',
  senders: ['fixer'],
  authority: null,
  input: CaseIdInput,
};
