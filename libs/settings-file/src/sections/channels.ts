import { AddNotificationChannel, DeleteNotificationChannel, EditNotificationChannel } from '#commands';
import {
  type Channel,
  CHANNEL_EVENTS,
  CHANNEL_KINDS,
  type ChannelCommand,
  type ChannelKind,
  channels,
  isSameName,
} from '#domain';
import { present } from '#events';
import { type Draft, required } from '../draft.js';
import type { Install } from '../install.js';
import { fault } from '../problem.js';
import { type Section, variableFor } from '../section.js';
import { fields, listOf, oneOf, secretVariable, text, texts } from '../shapes.js';

interface Values {
  readonly kind?: string;
  readonly origin?: string;
  readonly urlFrom?: string;
  readonly events?: readonly string[];
  readonly repositories?: readonly string[];
}

export const channelSection: Section<Values> = {
  key: 'channels',
  shape: fields({
    kind: oneOf(CHANNEL_KINDS),
    origin: text,
    urlFrom: secretVariable,
    events: listOf(oneOf(CHANNEL_EVENTS)),
    repositories: texts,
  }),
  blank: { events: CHANNEL_EVENTS, repositories: [] },
  names: (install) => Object.values(install.channels).map(({ name }) => name),
  spelling: (install, name) => channelOf(install, name)?.name ?? name,

  read(install, name) {
    const channel = channelOf(install, name);
    if (!channel) return undefined;
    const { kind, origin, events, repositoryIds } = channel;
    const repositories = install.repositoryNames.namesOf(repositoryIds);
    return { kind, origin, urlFrom: variableFor('CHANNEL', channel.name), events, repositories };
  },

  write(draft, name, wanted) {
    const known = channelOf(draft.install, name);
    const kind = required(wanted.kind, 'kind') as ChannelKind;
    if (known && known.kind !== kind) throw fault(['kind'], "A channel's kind cannot change. Give it another name.");
    const origin = originIn(required(wanted.origin, 'origin'));
    const url = origin === known?.origin ? undefined : urlAt(origin, required(wanted.urlFrom, 'urlFrom'), draft);
    const repositoryIds = draft.install.repositoryNames.idsOf(wanted.repositories ?? [], ['repositories']);
    const choices = {
      id: known?.id ?? draft.idFor('channel', name),
      name,
      events: [...(wanted.events ?? [])],
      repositoryIds,
    };
    if (known) {
      draft.send(EditNotificationChannel, { ...choices, url });
      return decide(draft, { type: 'Edit', ...choices, origin });
    }
    draft.send(AddNotificationChannel, { ...choices, kind, url }, choices.id);
    decide(draft, { type: 'Add', ...choices, kind, origin });
    // What applies a file often keeps a log.
    if (kind === 'webhook') draft.work.notes.push('`suture notifications rotate` shows a signing secret for it.');
  },

  remove(draft, name) {
    const { id } = draft.send(DeleteNotificationChannel, { id: present(channelOf(draft.install, name)).id });
    decide(draft, { type: 'Delete', id });
  },
};

export function channelOf(install: Install, name: string): Channel | undefined {
  return Object.values(install.channels).find((channel) => isSameName(channel.name, name));
}

function originIn(given: string): string {
  const url = URL.parse(given);
  if (url && url.href === `${url.origin}/`) return url.origin;
  throw fault(['origin'], 'origin is a scheme and a host, such as https://hooks.slack.com. The rest is a secret.');
}

/** So that those who review the file see where messages go. */
function urlAt(origin: string, variable: string, draft: Draft): string {
  const url = draft.secret(variable, origin, 'urlFrom');
  if (URL.parse(url)?.origin !== origin) throw fault(['urlFrom'], `${variable} holds no URL at ${origin}.`);
  return url;
}

function decide(draft: Draft, command: ChannelCommand): void {
  draft.install.channels = draft.decide(channels, draft.install.channels, command);
}
