import {
  create,
  equals,
  type ProbeDefined,
  ProbeDefinedSchema,
  type ProbeDeleted,
  ProbeDeletedSchema,
  type WindowOpened,
} from '#events';
import { type Decider, type Refusal, refuse } from './decider.js';
import { deriveId } from './ids.js';
import { isSameName } from './roster.js';

export const PROBES_ID = deriveId('probes');
export const MAX_PROBES = 500;
export const PROBE_KINDS = ['http', 'prometheus'] as const;
export const PROBE_INTERVAL_SECONDS = { min: 15, max: 3600, usual: 60 } as const;
export const PROBE_SETTLE_SECONDS = { min: 0, max: 1800 } as const;

const LOOPBACK = new Set(['localhost', '127.0.0.1', '[::1]']);

export type Probe = ProbeDefined;
export type Probes = Readonly<Record<string, Probe>>;
export type ProbeChoices = Partial<Omit<Probe, '$typeName' | '$unknown' | 'id' | 'sinceMs'>> &
  Pick<Probe, 'name' | 'kind' | 'url'>;

/** What is left out of the choices takes its default, but a credential stays until it is given as empty. */
export type ProbeCommand =
  | { readonly type: 'Add' | 'Replace'; readonly id: string; readonly choices: ProbeChoices }
  | { readonly type: 'Delete'; readonly id: string };

export const probes: Decider<Probes, ProbeCommand, ProbeDefined | ProbeDeleted> = {
  aggregate: 'probes',
  initial: {},

  decide(command, state, { nowMs }) {
    const { id } = command;
    const known = state[id];
    if (command.type !== 'Add' && !known) return unknownProbe();
    if (command.type === 'Delete') return [create(ProbeDeletedSchema, { id })];
    if (!known && Object.keys(state).length >= MAX_PROBES) {
      return refuse('TOO_MANY', `There are ${MAX_PROBES} probes already. Delete one first.`);
    }
    const { choices } = command;
    const probe = create(ProbeDefinedSchema, {
      ...choices,
      id,
      credentialId: choices.credentialId ?? known?.credentialId,
      intervalSeconds: choices.intervalSeconds ?? PROBE_INTERVAL_SECONDS.usual,
      repositoryIds: [...new Set(choices.repositoryIds)].sort(),
    });
    probe.sinceMs = known && measureOf(known) === measureOf(probe) ? known.sinceMs : nowMs;
    if (Object.values(state).some((other) => other.id !== id && isSameName(other.name, probe.name))) {
      return refuse('NAME_TAKEN', `There is a probe named ${probe.name} already.`);
    }
    const fault = faultInMeasure(probe) ?? faultInAddress(probe, known);
    if (fault) return refuse('INVALID_INPUT', fault);
    return known && equals(ProbeDefinedSchema, known, probe) ? [] : [probe];
  },

  evolve(state, event) {
    if (event.$typeName === 'suture.probes.v1.ProbeDefined') return { ...state, [event.id]: event };
    return Object.fromEntries(Object.entries(state).filter(([id]) => id !== event.id));
  },
};

export function probesOf(
  state: Probes,
  window: Pick<WindowOpened, 'repositoryId' | 'environment' | 'service'>,
): Probe[] {
  return Object.values(state).filter(
    ({ repositoryIds, environment, service }) =>
      (repositoryIds.length === 0 || repositoryIds.includes(window.repositoryId)) &&
      (!environment || isSameName(environment, window.environment)) &&
      (!service || isSameName(service, window.service)),
  );
}

export function unknownProbe(): Refusal {
  return refuse('NOT_FOUND', 'There is no such probe. `suture probes list` shows them.');
}

/** When any of this changes, its earlier passes were of something else. */
function measureOf(probe: Probe): string {
  const { kind, url, expectedStatus, expectedText, query, atLeast, atMost, intervalSeconds, settleSeconds } = probe;
  return JSON.stringify([
    kind,
    url,
    expectedStatus,
    expectedText,
    query,
    atLeast,
    atMost,
    intervalSeconds,
    settleSeconds,
  ]);
}

function faultInMeasure({ kind, expectedStatus, expectedText, query, atLeast, atMost }: Probe): string | undefined {
  const isBounded = atLeast !== undefined || atMost !== undefined;
  if (kind === 'http') return query || isBounded ? 'An HTTP probe takes no query, atLeast or atMost.' : undefined;
  if (expectedStatus || expectedText) return 'A Prometheus probe takes no expectedStatus or expectedText.';
  if (!query.trim() || !isBounded) return 'A Prometheus probe needs a query, and a threshold: atLeast, atMost or both.';
  return (atLeast ?? -Infinity) > (atMost ?? Infinity) ? 'atLeast is above atMost, so nothing could pass.' : undefined;
}

function faultInAddress({ url: address, credentialId }: Probe, known: Probe | undefined): string | undefined {
  const url = URL.parse(address);
  if (!url || !['http:', 'https:'].includes(url.protocol)) return 'url must be an http:// or https:// address.';
  if (url.username || url.password) return 'url is shown, so it takes no user name or password. Give an authorization.';
  if (!credentialId) return undefined;
  if (url.protocol === 'http:' && !LOOPBACK.has(url.hostname)) {
    return 'An authorization is sent only over https:// (or over http:// on this machine).';
  }
  const isMoved = credentialId === known?.credentialId && new URL(known.url).origin !== url.origin;
  return isMoved ? 'The stored authorization is for another host. Give it again, or give an empty one.' : undefined;
}
