import { applyDecorators } from '@nestjs/common';
import { Field, ID, InputType } from '@nestjs/graphql';
import { ArrayMaxSize, IsIn, IsOptional, Matches, ValidateBy } from 'class-validator';
import { CHANNEL_EVENTS, CHANNEL_KINDS, type ChannelEvent, type ChannelKind } from '#domain';
import type { CommandType } from '#log';
import { IsId } from './is-id.js';
import { Optional, Switch } from './optional-fields.js';
import type { Changed } from './repository-commands.js';
import { wordEnum } from './word-enum.js';

const MAX_URL_LENGTH = 2000;
const MAX_REPOSITORIES = 500;
const LOOPBACK = new Set(['localhost', '127.0.0.1', '[::1]']);
const URL_DESCRIPTION = 'Stored encrypted. Only its origin is shown again.';

export const ChannelKindEnum = wordEnum('NotificationChannelKind', CHANNEL_KINDS, 'How a channel is spoken to.');
export const ChannelEventEnum = wordEnum('NotificationEvent', CHANNEL_EVENTS, 'What a channel can be told of.', {
  'case-failing': "A case's merge failed a check, or its recovery window did not pass.",
  'case-waiting': "A case's fix or action waits for a decision.",
  'fix-waiting': 'A fix waits for approval.',
  'hold-expiring': 'A held fix is about to expire.',
  'critical-finding': 'A critical finding has opened.',
  'run-failed': 'A run has failed.',
});

@InputType({ description: 'A new channel. It is told only of what happens from now on.' })
export class AddNotificationChannelInput {
  @Field(() => String, { description: 'Unique, of up to 60 characters.' })
  @IsShortName()
  name!: string;

  @Field(() => ChannelKindEnum, { description: 'It cannot be changed later.' })
  @IsIn(CHANNEL_KINDS)
  kind!: ChannelKind;

  @Field(() => String, { description: URL_DESCRIPTION })
  @IsEndpoint()
  url!: string;

  @Events('By default, all. With none, only workflows that name it tell it anything.')
  events?: ChannelEvent[] | null;

  @Repositories('By default, all, now and later.')
  repositoryIds?: string[] | null;
}

@InputType({ description: 'Changes to a channel. What is left out stays.' })
export class EditNotificationChannelInput {
  @Field(() => ID, { description: "The channel's." })
  @IsId()
  id!: string;

  @Optional(String, 'Unique, of up to 60 characters.')
  @IsShortName()
  name?: string | null;

  @Optional(String, URL_DESCRIPTION)
  @IsEndpoint()
  url?: string | null;

  @Events('In place of those that it has.')
  events?: ChannelEvent[] | null;

  @Repositories('In place of those that it has. An empty list means all.')
  repositoryIds?: string[] | null;

  @Switch('What happens while it is paused is never sent to it.')
  paused?: boolean | null;
}

export class NotificationIdInput {
  @IsId()
  id!: string;
}

export interface ChangedChannel extends Changed {
  /** A webhook's new signing secret. No later reply has it. */
  readonly secret?: string;
}

function managing<Input extends object>(name: string, input: new () => Input): CommandType<Input, ChangedChannel> {
  const authority = { permission: ['manage-connections', 'change-settings'], repositoryOf: () => null } as const;
  return { name, input, owner: 'notifier', senders: ['gateway'], authority };
}

export const AddNotificationChannel = managing('AddNotificationChannel', AddNotificationChannelInput);
export const EditNotificationChannel = managing('EditNotificationChannel', EditNotificationChannelInput);
export const RotateNotificationSecret = managing('RotateNotificationSecret', NotificationIdInput);
export const DeleteNotificationChannel = managing('DeleteNotificationChannel', NotificationIdInput);
/** The reply names the notification that was sent. */
export const TestNotificationChannel = managing('TestNotificationChannel', NotificationIdInput);
export const RedeliverNotification = managing('RedeliverNotification', NotificationIdInput);

export const NOTIFICATION_COMMANDS: readonly CommandType[] = [
  AddNotificationChannel,
  EditNotificationChannel,
  RotateNotificationSecret,
  DeleteNotificationChannel,
  TestNotificationChannel,
  RedeliverNotification,
];

export function IsShortName(): PropertyDecorator {
  const message = '$property must be 1 to 60 printable characters, with no space at either end';
  return Matches(/^(?!\s)[^\p{C}\p{Zl}\p{Zp}]{1,60}(?<!\s)$/u, { message });
}

/** Over plain HTTP, findings and a secret address would cross a network in the clear. */
function IsEndpoint(): PropertyDecorator {
  const validate = (given: unknown): boolean => {
    const url = typeof given === 'string' && given.length <= MAX_URL_LENGTH ? URL.parse(given) : null;
    if (!url || url.username || url.password) return false;
    return url.protocol === 'https:' || (url.protocol === 'http:' && LOOPBACK.has(url.hostname));
  };
  const message = `$property must be an https:// address (http:// only on this machine) of up to ${MAX_URL_LENGTH} characters, with no user name or password`;
  return ValidateBy({ name: 'isEndpoint', validator: { validate } }, { message });
}

function Events(description: string): PropertyDecorator {
  return applyDecorators(
    Field(() => [ChannelEventEnum], { nullable: true, description }),
    IsOptional(),
    IsIn(CHANNEL_EVENTS, { each: true }),
  );
}

function Repositories(description: string): PropertyDecorator {
  return applyDecorators(Optional([ID], description), ArrayMaxSize(MAX_REPOSITORIES), IsId({ each: true }));
}
