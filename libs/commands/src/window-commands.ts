import { applyDecorators } from '@nestjs/common';
import { Field, ID, InputType } from '@nestjs/graphql';
import { IsIn, IsOptional, Matches, MaxLength } from 'class-validator';
import { WINDOW_CHECK_STATUSES, WINDOW_HOURS, type WindowCheck } from '#domain';
import type { CommandType } from '#log';
import { IsId } from './is-id.js';
import { IsShortName } from './notification-commands.js';
import { Optional, WholeNumber } from './optional-fields.js';
import type { Changed } from './repository-commands.js';
import { wordEnum } from './word-enum.js';

const MAX_TEXT_LENGTH = 2000;

export const WindowCheckStatusEnum = wordEnum('WindowCheckStatus', WINDOW_CHECK_STATUSES, 'What a check found.', {
  inconclusive: 'It ran, and showed neither.',
  'did-not-run': 'It was not made.',
  'not-applicable': 'There was nothing for it to look at.',
});

@InputType({ description: 'A window for a deployment that was made elsewhere, or to watch a case once more.' })
export class OpenWindowInput {
  @Field(() => ID)
  @IsId()
  caseId!: string;

  @Optional(String, "What was deployed. By default, that of the case's last window.")
  @IsDigest()
  digest?: string | null;

  @WholeNumber(WINDOW_HOURS, "From 1 to 336. By default, the organisation's setting.")
  hours?: number | null;

  @Pointer('Where the deployment can be seen.')
  pointer?: string | null;

  /** Only from `actions`. One action opens one window, however often it asks. */
  @IsOptional()
  @IsId()
  actionId?: string;
}

@InputType({ description: "A person's word that a window's fix is in its environment." })
export class ConfirmDeploymentInput {
  @Field(() => ID)
  @IsId()
  windowId!: string;

  @Pointer('Where the evidence is.')
  pointer?: string | null;
}

@InputType({ description: "A person's check of a window's environment. A pass needs a pointer." })
export class RecordWindowCheckInput extends ConfirmDeploymentInput {
  @Field(() => String, { description: 'What was looked at, in up to 60 characters.' })
  @IsShortName()
  name!: string;

  @Field(() => WindowCheckStatusEnum)
  @IsIn(WINDOW_CHECK_STATUSES)
  status!: WindowCheck['status'];

  @Optional(String, 'What was seen.')
  @MaxLength(MAX_TEXT_LENGTH)
  summary?: string | null;
}

@InputType({ description: 'A rollback that has been made. Recording it pushes nothing.' })
export class RecordRollbackInput {
  @Field(() => ID)
  @IsId()
  windowId!: string;

  @Field(() => String, { description: 'What is in the environment now, such as a commit or the digest of an image.' })
  @IsDigest()
  digest!: string;

  @Field(() => String)
  @MaxLength(MAX_TEXT_LENGTH)
  @Matches(/\S/, { message: 'A rollback needs a reason' })
  reason!: string;

  @Pointer('Where the revert is.')
  pointer?: string | null;
}

@InputType({
  description: 'A deployment that has succeeded. It counts in each window whose merge the commit contains.',
})
export class RecordDeploymentInput {
  @Field(() => ID)
  @IsId()
  repositoryId!: string;

  @Field(() => String, { description: 'Its whole id.' })
  @Matches(/^([\da-f]{40}|[\da-f]{64})$/i, { message: '$property must be the whole id of a commit' })
  commit!: string;

  @Optional(String, 'By default, `production`.')
  @IsPlaceName()
  environment?: string | null;

  @Optional(String, 'By default, all that the repository holds.')
  @IsPlaceName()
  service?: string | null;

  @Pointer('Where the deployment can be seen.')
  pointer?: string | null;
}

/** No role that approves is bound to some repositories. */
function fromAnApprover<Input extends object>(name: string, input: new () => Input): CommandType<Input, Changed> {
  const authority = { permission: 'approve', repositoryOf: () => null } as const;
  return { name, input, owner: 'recovery', senders: ['gateway'], authority };
}

/** The window counts as deployed from the start. */
export const OpenWindow: CommandType<OpenWindowInput, Changed> = {
  name: 'OpenWindow',
  input: OpenWindowInput,
  owner: 'recovery',
  senders: ['gateway', 'actions'],
  authority: { permission: 'approve', repositoryOf: () => null, orUnattended: true },
};

export const ConfirmDeployment = fromAnApprover('ConfirmDeployment', ConfirmDeploymentInput);
export const RecordWindowCheck = fromAnApprover('RecordWindowCheck', RecordWindowCheckInput);
export const RecordRollback = fromAnApprover('RecordRollback', RecordRollbackInput);

/** The reply names the windows that are watching and now have their fix deployed. */
export const RecordDeployment: CommandType<RecordDeploymentInput, { windowIds: string[]; sequence: number }> = {
  name: 'RecordDeployment',
  input: RecordDeploymentInput,
  owner: 'recovery',
  senders: ['gateway'],
  authority: { permission: ['start-fixes', 'manage-connections'], repositoryOf: ({ repositoryId }) => repositoryId },
};

export const WINDOW_COMMANDS: readonly CommandType[] = [
  OpenWindow,
  ConfirmDeployment,
  RecordWindowCheck,
  RecordRollback,
  RecordDeployment,
];

export function IsPlaceName(): PropertyDecorator {
  return Matches(/^(?!\s)\P{C}{0,200}(?<!\s)$/u, {
    message: '$property must be up to 200 printable characters, with no space at either end',
  });
}

function IsDigest(): PropertyDecorator {
  return Matches(/^[!-~]{1,300}$/, { message: '$property must be 1 to 300 characters of ASCII, with no spaces' });
}

function Pointer(description: string): PropertyDecorator {
  const message = `$property must be one line of up to ${MAX_TEXT_LENGTH} characters`;
  return applyDecorators(
    Optional(String, description),
    Matches(new RegExp(`^\\P{Cc}{0,${MAX_TEXT_LENGTH}}$`, 'u'), { message }),
  );
}
