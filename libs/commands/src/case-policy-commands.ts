import { Field, ID, InputType } from '@nestjs/graphql';
import { Type } from 'class-transformer';
import { ArrayMaxSize, IsBoolean, IsEnum, IsIn, ValidateNested } from 'class-validator';
import { CASE_LIMITS, FIX_CLASSES, type FixClass, type Level, LEVELS, type Severity } from '#domain';
import type { CommandType } from '#log';
import { IsId } from './is-id.js';
import { Optional, Switch, WholeNumber } from './optional-fields.js';
import type { Changed } from './repository-commands.js';
import { SeverityEnum, wordEnum } from './word-enum.js';

export const FixClassEnum = wordEnum('FixClass', FIX_CLASSES, "A finding's kind, with the method that fixes it.", {
  'dependency-upgrade': 'A planned upgrade of a package.',
  'dependency-agent': 'An upgrade that a model made or adapted.',
  'container-base-image': 'Another base image.',
  'container-agent': "A model's change to a Dockerfile.",
  'code-codemod': "A rule's own fix of source code.",
  'code-agent': "A model's fix of source code.",
  'infrastructure-codemod': "A rule's own fix of configuration.",
  'infrastructure-agent': "A model's fix of configuration.",
});
export const LevelEnum = wordEnum('Level', LEVELS, 'How far a class of fix goes by itself.', {
  never: 'It stays manual: no case builds it.',
  ask: 'It waits before building.',
  build: 'It waits before merging.',
  auto: 'With five passes it merges alone, while the auto-remediation switch is on.',
});

@InputType({ description: "One class's level." })
class LevelInput {
  @Field(() => FixClassEnum)
  @IsEnum(FixClassEnum)
  fixClass!: FixClass;

  @Field(() => LevelEnum)
  @IsEnum(LevelEnum)
  level!: Level;
}

@InputType({ description: 'What is left out stays as it is.' })
export class ConfigureCasePolicyInput {
  @Switch('Whether findings open cases by themselves.') autoOpen?: boolean;
  @Switch('Whether cases get their briefs by themselves.') autoScope?: boolean;
  @Switch('Whether cases that have a brief are built by themselves.') autoBuild?: boolean;

  @WholeNumber(
    CASE_LIMITS.atOnce,
    'Of cases that opened by themselves: not yet built in all, and not yet merged in each repository.',
  )
  maxOpening?: number;
  @WholeNumber(CASE_LIMITS.atOnce, 'How many are scoped unattended at once.') maxScoping?: number;
  @WholeNumber(CASE_LIMITS.atOnce, 'How many are built unattended at once.') maxBuilding?: number;

  @Optional(SeverityEnum, 'The least for which a finding opens a case by itself.')
  @IsEnum(SeverityEnum)
  minimumSeverity?: Severity;

  @Optional(SeverityEnum, 'The least that is built, whoever asks.')
  @IsEnum(SeverityEnum)
  floor?: Severity;

  @WholeNumber(CASE_LIMITS.buildMinutes, 'How long a build may take.') buildMinutes?: number;
  @WholeNumber(CASE_LIMITS.briefsADay, 'How many briefs a model may write in a day.') briefsADay?: number;
  @WholeNumber(CASE_LIMITS.autoMergesADay, 'How many fixes may merge alone in a day.') autoMergesADay?: number;
  @WholeNumber(CASE_LIMITS.windowHours, 'How long a recovery window lasts.') windowHours?: number;

  @Optional([LevelInput], 'The classes that are not named keep their level.')
  @ArrayMaxSize(100)
  @ValidateNested({ each: true })
  @Type(() => LevelInput)
  levels?: LevelInput[];
}

@InputType({ description: 'What is left out stays as it is, and null takes a value away.' })
export class NarrowRepositoryInput {
  @Field(() => ID)
  @IsId()
  repositoryId!: string;

  @Optional(SeverityEnum, "At or above the organisation's.")
  @IsEnum(SeverityEnum)
  floor?: Severity | null;

  @WholeNumber(CASE_LIMITS.capPercent, 'Its share of the daily budget.') capPercent?: number | null;
  @Switch('Whether its cases open, and are never built.') watchOnly?: boolean | null;
}

export class SwitchAutoRemediationInput {
  @IsBoolean()
  on!: boolean;
}

export class DropClassInput {
  @IsEnum(FixClassEnum)
  fixClass!: FixClass;

  @IsId()
  caseId!: string;

  @IsIn(['rollback', 'recurrence'])
  cause!: 'rollback' | 'recurrence';

  /** That of the rollback or the recurrence, so that the command can be sent again. */
  @IsId()
  causeId!: string;
}

const FROM_AN_ADMINISTRATOR = {
  owner: 'settings',
  senders: ['gateway'],
  authority: { permission: 'change-settings', repositoryOf: () => null },
} as const;

export const ConfigureCasePolicy: CommandType<ConfigureCasePolicyInput, Changed> = {
  ...FROM_AN_ADMINISTRATOR,
  name: 'ConfigureCasePolicy',
  input: ConfigureCasePolicyInput,
};

export const NarrowRepository: CommandType<NarrowRepositoryInput, Changed> = {
  ...FROM_AN_ADMINISTRATOR,
  name: 'NarrowRepository',
  input: NarrowRepositoryInput,
};

export const SwitchAutoRemediation: CommandType<SwitchAutoRemediationInput, Changed> = {
  ...FROM_AN_ADMINISTRATOR,
  name: 'SwitchAutoRemediation',
  authority: { permission: 'switch-auto-remediation', repositoryOf: () => null },
  input: SwitchAutoRemediationInput,
};

/** From auto to build. A class at any other level stays there. */
export const DropClass: CommandType<DropClassInput, null> = {
  name: 'DropClass',
  owner: 'settings',
  senders: ['cases'],
  authority: null,
  input: DropClassInput,
};

export const CASE_POLICY_COMMANDS: readonly CommandType[] = [
  ConfigureCasePolicy,
  NarrowRepository,
  SwitchAutoRemediation,
  DropClass,
];
