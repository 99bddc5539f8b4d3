import type { Values } from './values.js';

const MAX_LENGTH = 300;
const MAX_VALUE_LENGTH = 60;
const NAMING_FIELDS = ['name', 'channelName', 'group', 'advisoryId', 'label', 'text'];

/** Where an event's own name says too little. Any other reads as it is named. */
const PHRASES: Readonly<Record<string, (values: Values) => string>> = {
  'member-set': () => 'Member added or changed',
  'team-set': () => 'Team added or changed',
  'comment-trigger-set': () => 'Comment trigger added or changed',
  'channel-defined': () => 'Channel added or changed',
  'probe-defined': () => 'Probe added or changed',
  'workflow-defined': () => 'Workflow added or changed',
  'token-issued': ({ session }) => (session ? 'Signed in' : 'Token issued'),
  'suture-asked': ({ wish }) => `Asked on a pull request${typeof wish === 'string' ? ` for: ${wish}` : ''}`,
  'findings-changed': ({ findings }) => {
    const key = fieldOf(fieldOf(listOf(findings)[0], 'ticket'), 'key');
    return typeof key === 'string' ? `Findings linked to ${key}` : 'Findings left without a ticket';
  },
};

/** `FindingsDismissed` is of the kind `findings-dismissed`. */
export function auditKindOf(eventName: string): string {
  return eventName.replaceAll(/(?<=.)[A-Z]/g, '-$&').toLowerCase();
}

/** What the event calls the thing that it is about, or that thing's one part does. */
export function nameIn(values: Values): string | undefined {
  const names = NAMING_FIELDS.map((field) => values[field]);
  const inParts = Object.entries(values).map(([part, inner]) => part !== 'requester' && fieldOf(inner, 'name'));
  return [...names, ...inParts].find((name): name is string => typeof name === 'string' && name !== '');
}

export function summaryOf(kind: string, values: Values, name: string | undefined): string {
  const phrase = PHRASES[kind]?.(values) ?? kind.replace(/^./, (first) => first.toUpperCase()).replaceAll('-', ' ');
  const detail = kind.endsWith('-configured') ? settingsIn(values).join(', ') : (findingsIn(values) ?? name);
  return cut(detail ? `${phrase}: ${detail}` : phrase, MAX_LENGTH);
}

function settingsIn(values: Values, prefix = ''): string[] {
  return Object.entries(values).flatMap(([name, value]) => {
    if (name === 'dropped') return listOf(value).map((each) => `${prefix}${String(each)} inherited`);
    if (value instanceof Object && !Array.isArray(value)) return settingsIn(value as Values, `${prefix}${name}.`);
    return [`${prefix}${name} = ${cut(JSON.stringify(value), MAX_VALUE_LENGTH)}`];
  });
}

function findingsIn({ findings }: Values): string | undefined {
  const [first, ...others] = listOf(findings);
  if (!first) return undefined;
  const more = others.length > 0 ? `, and ${others.length} more` : '';
  return `${String(fieldOf(first, 'rule'))} in ${String(fieldOf(first, 'file'))}${more}`;
}

export function fieldOf(value: unknown, name: string): unknown {
  return value instanceof Object ? Reflect.get(value, name) : undefined;
}

export function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

function cut(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}
