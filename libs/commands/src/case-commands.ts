import { applyDecorators } from '@nestjs/common';
import { Field, ID, InputType } from '@nestjs/graphql';
import { IsBoolean, IsEnum, IsIn, IsOptional, IsString, Length, Matches, MaxLength } from 'class-validator';
import {
  CASE_SOURCES,
  type CaseSource,
  type CheckRecord,
  MAX_CASE_LABEL_CHARACTERS,
  MAX_CASE_TEXT_CHARACTERS,
  MAX_CASE_TITLE_CHARACTERS,
  RECORDED_CHECKS,
  RECORDED_STATUSES,
  type Severity,
} from '#domain';
import type { CommandType } from '#log';
import { IsId } from './is-id.js';
import { Optional } from './optional-fields.js';
import type { Changed } from './repository-commands.js';
import { SeverityEnum, wordEnum } from './word-enum.js';

const MAX_NOTE_CHARACTERS = 2000;
const ONE_LINE = /^[^\p{Cc}\p{Cs}]*$/u;

export const CaseSourceEnum = wordEnum('CaseSource', CASE_SOURCES, 'What a case was opened from.', {
  finding: "A remediation's open findings.",
  incident: 'A fault in production.',
  'agent-incident': 'A fault in what an AI agent did.',
});
export const RecordedCheckEnum = wordEnum('RecordedCheckName', RECORDED_CHECKS, 'A check that a person records.', {
  reproduction: 'The fault was reproduced.',
  deployment: 'The fix was deployed.',
  'observation-window': 'The fix was watched after its deployment.',
});
const RecordedStatusEnum = wordEnum('RecordedStatus', RECORDED_STATUSES, 'How a check that a person made came out.', {
  'did-not-run': 'It applies, and was not made.',
  'not-applicable': 'It has no bearing on this case.',
  pass: 'It needs a pointer to its evidence.',
});

@InputType({ isAbstract: true })
class CaseLabelsInput {
  @Optional(ID, 'Where the fault is. A case cannot be scoped or built without one.')
  @IsId()
  repositoryId?: string;

  @Optional(String, "A tracked branch, in place of the repository's default.")
  @Length(1, 255)
  branch?: string;

  @Line(MAX_CASE_LABEL_CHARACTERS, 'Such as `production`.')
  environment?: string;

  @Line(MAX_CASE_LABEL_CHARACTERS, 'The one that is affected.')
  service?: string;

  @Optional(SeverityEnum, 'At first, high. A finding has its own.')
  @IsEnum(SeverityEnum)
  severity?: Severity;

  @Line(MAX_CASE_LABEL_CHARACTERS, 'The key of its ticket, which a build needs where tickets are required.')
  ticket?: string;
}

@InputType({ description: 'A finding, or else a title. A service with no repository gets the one of its name.' })
export class OpenCaseInput extends CaseLabelsInput {
  @Optional(ID, "A finding's id. The case is for all the open findings of its remediation.")
  @IsId()
  findingId?: string;

  @Line(MAX_CASE_TITLE_CHARACTERS, 'What is wrong.')
  title?: string;

  @Optional(String, `What is known, in up to ${MAX_CASE_TEXT_CHARACTERS} characters.`)
  @MaxLength(MAX_CASE_TEXT_CHARACTERS)
  text?: string;

  @Optional(CaseSourceEnum, 'Left out, a ticket if one is named, and otherwise an incident.')
  @IsEnum(CaseSourceEnum)
  source?: CaseSource;

  @Line(MAX_NOTE_CHARACTERS, 'Where the incident or the ticket can be read.')
  @Matches(/^https?:\/\/\S+$/i, { message: '$property must be an http or https address' })
  url?: string;

  @Line(MAX_CASE_LABEL_CHARACTERS, 'Reports with one key are repeats. Left out, those with one title and place are.')
  key?: string;

  @Line(MAX_CASE_LABEL_CHARACTERS, 'A report with one that the case has had is not counted again.')
  occurrence?: string;
}

@InputType({ description: 'What is left out stays as it is.' })
export class EditCaseInput extends CaseLabelsInput {
  @Field(() => ID)
  @IsId()
  id!: string;
}

@InputType({ description: 'It replaces what was recorded under that name.' })
export class RecordCaseCheckInput {
  @Field(() => ID, { description: "The case's." })
  @IsId()
  id!: string;

  @Field(() => RecordedCheckEnum)
  @IsIn(RECORDED_CHECKS)
  name!: CheckRecord['name'];

  @Field(() => RecordedStatusEnum)
  @IsEnum(RecordedStatusEnum)
  status!: string;

  @Line(MAX_NOTE_CHARACTERS, 'Where the evidence is, such as a link.')
  evidence?: string;

  @Optional(String, 'What was seen.')
  @MaxLength(MAX_NOTE_CHARACTERS)
  note?: string;
}

export class CaseIdInput {
  @IsId()
  id!: string;
}

export class BuildCaseInput extends CaseIdInput {
  @IsOptional()
  @IsBoolean()
  hold?: boolean | null;
}

export class CloseCaseInput extends CaseIdInput {
  @Matches(/\S/, { message: 'a case is closed with a reason' })
  @MaxLength(MAX_NOTE_CHARACTERS)
  @IsString()
  reason!: string;
}

/** Only the case knows its repository, so its service asks for authority there. */
const FROM_A_CONTRIBUTOR = {
  owner: 'cases',
  senders: ['gateway'],
  authority: { permission: 'start-fixes', repositoryOf: () => [] },
} as const;

export const OpenCase: CommandType<OpenCaseInput, Changed> = {
  ...FROM_A_CONTRIBUTOR,
  name: 'OpenCase',
  input: OpenCaseInput,
};

export const EditCase: CommandType<EditCaseInput, Changed> = {
  ...FROM_A_CONTRIBUTOR,
  name: 'EditCase',
  input: EditCaseInput,
};

export const ScopeCase: CommandType<CaseIdInput, Changed> = {
  ...FROM_A_CONTRIBUTOR,
  name: 'ScopeCase',
  input: CaseIdInput,
};

export const BuildCase: CommandType<BuildCaseInput, Changed> = {
  ...FROM_A_CONTRIBUTOR,
  name: 'BuildCase',
  input: BuildCaseInput,
};

export const RecordCaseCheck: CommandType<RecordCaseCheckInput, Changed> = {
  ...FROM_A_CONTRIBUTOR,
  name: 'RecordCaseCheck',
  input: RecordCaseCheckInput,
};

export const CloseCase: CommandType<CloseCaseInput, Changed> = {
  ...FROM_A_CONTRIBUTOR,
  name: 'CloseCase',
  authority: { permission: 'dismiss-findings', repositoryOf: () => [] },
  input: CloseCaseInput,
};

/** Has the queue start the build or the retry that the case asks for. It can be sent again. */
export const StartCaseBuild: CommandType<CaseIdInput, null> = {
  name: 'StartCaseBuild',
  owner: 'triggers',
  senders: ['cases'],
  authority: null,
  input: CaseIdInput,
};

export const CASE_COMMANDS: readonly CommandType[] = [
  OpenCase,
  EditCase,
  ScopeCase,
  BuildCase,
  RecordCaseCheck,
  CloseCase,
  StartCaseBuild,
];

function Line(characters: number, description: string): PropertyDecorator {
  return applyDecorators(
    Optional(String, description),
    MaxLength(characters),
    Matches(ONE_LINE, { message: '$property must be one line, with no control character' }),
  );
}
