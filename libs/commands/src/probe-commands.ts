import { Field, Float, ID, InputType } from '@nestjs/graphql';
import { ArrayMaxSize, IsIn, IsNumber, Matches, MaxLength } from 'class-validator';
import { PROBE_INTERVAL_SECONDS, PROBE_KINDS, PROBE_SETTLE_SECONDS, type ProbeChoices, type Reading } from '#domain';
import type { CommandType } from '#log';
import { IsId } from './is-id.js';
import { IsShortName } from './notification-commands.js';
import { Optional, WholeNumber } from './optional-fields.js';
import type { Changed } from './repository-commands.js';
import { IsPlaceName } from './window-commands.js';
import { wordEnum } from './word-enum.js';

export const ProbeKindEnum = wordEnum('ProbeKind', PROBE_KINDS, 'What a probe asks.', {
  http: 'A GET of its URL.',
  prometheus: 'An instant query, held to a threshold.',
});

@InputType({ description: 'All of a probe. What is left out takes its default, but for the authorization.' })
export class SaveProbeInput {
  @Optional(ID, 'That of the probe to replace. With none, one is added.')
  @IsId()
  id?: string | null;

  @Field(() => String, { description: 'Unique, of up to 60 characters.' })
  @IsShortName()
  name!: string;

  @Field(() => ProbeKindEnum)
  @IsIn(PROBE_KINDS)
  kind!: string;

  @Field(() => String, { description: 'What to get, or where Prometheus is. It is shown, so it must hold no secret.' })
  @MaxLength(2000)
  url!: string;

  @Optional(String, 'An Authorization header, such as `Bearer …`. Stored encrypted, and never shown. Empty removes it.')
  @Matches(/^[ -~]{0,8000}$/, { message: '$property must be up to 8,000 characters of ASCII, on one line' })
  authorization?: string | null;

  @WholeNumber({ min: 100, max: 599 }, 'HTTP. By default, any from 200 to 299.')
  expectedStatus?: number | null;

  @Optional(String, 'HTTP: text that the first megabyte of the answer has to contain.')
  @MaxLength(500)
  expectedText?: string | null;

  @Optional(String, 'Prometheus: in PromQL.')
  @MaxLength(4000)
  query?: string | null;

  @Optional(Float, 'Prometheus: a series that is below this fails.')
  @IsNumber()
  atLeast?: number | null;

  @Optional(Float, 'Prometheus: a series that is above this fails.')
  @IsNumber()
  atMost?: number | null;

  @WholeNumber(PROBE_INTERVAL_SECONDS, 'Between readings, from 15 to 3,600. By default, 60.')
  intervalSeconds?: number | null;

  @WholeNumber(PROBE_SETTLE_SECONDS, 'From a deployment until readings count, up to 1,800. By default, 0.')
  settleSeconds?: number | null;

  @Optional([ID], 'It watches only their cases. By default, all.')
  @ArrayMaxSize(500)
  @IsId({ each: true })
  repositoryIds?: string[] | null;

  @Optional(String, 'It watches only the cases of that environment. By default, all.')
  @IsPlaceName()
  environment?: string | null;

  @Optional(String, 'It watches only the cases of that service. By default, all.')
  @IsPlaceName()
  service?: string | null;
}

export class ProbeIdInput {
  @IsId()
  id!: string;
}

/** A probe has Suture call any address, so it is for an administrator alone. */
const FROM_AN_ADMINISTRATOR = {
  owner: 'recovery',
  senders: ['gateway'],
  authority: { permission: 'change-settings', repositoryOf: () => null },
} as const;

export const SaveProbe: CommandType<SaveProbeInput, Changed> = {
  ...FROM_AN_ADMINISTRATOR,
  name: 'SaveProbe',
  input: SaveProbeInput,
};

export const DeleteProbe: CommandType<ProbeIdInput, Changed> = {
  ...FROM_AN_ADMINISTRATOR,
  name: 'DeleteProbe',
  input: ProbeIdInput,
};

export const TestProbe: CommandType<ProbeIdInput, Reading> = {
  ...FROM_AN_ADMINISTRATOR,
  name: 'TestProbe',
  input: ProbeIdInput,
};

export const PROBE_COMMANDS: readonly CommandType[] = [SaveProbe, DeleteProbe, TestProbe];

/** The input as the decider takes it. */
export function probeChoicesOf(input: SaveProbeInput, credentialId: string | undefined): ProbeChoices {
  const { id: _id, authorization: _authorization, ...rest } = input;
  const given = Object.entries(rest).filter(([, value]) => value !== null);
  return { ...(Object.fromEntries(given) as ProbeChoices), credentialId };
}
