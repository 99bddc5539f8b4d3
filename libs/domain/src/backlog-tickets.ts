import {
  create,
  type RunRequest,
  type TicketRequested,
  TicketRequestedSchema,
  type TicketRequestEnded,
  TicketRequestEndedSchema,
} from '#events';
import { eventsFor } from './backlog-changes.js';
import { type BacklogEntry, noSuchFinding, type Ticket } from './backlog-entry.js';
import type { BacklogEvent, BacklogState } from './backlog-state.js';
import { Refusal, refuse } from './decider.js';
import { SEVERITIES } from './finding.js';
import { isClearedBy } from './fix-request.js';
import { deriveId } from './ids.js';

export const TICKET_PENDING = 'TICKET_PENDING';

/** What Suture says in a tracker, before it is put into that tracker's format. */
export interface TicketText {
  readonly title: string;
  /** Suture's own words, with no markup. */
  readonly lead: string;
  /** Untrusted lines. */
  readonly facts: readonly string[];
  /** A web address, or empty. */
  readonly url: string;
}

interface RequestTicket {
  readonly type: 'RequestTicket';
  readonly requestId: string;
  readonly findingIds: readonly string[];
  readonly tracker: string;
  readonly describe: (findings: readonly BacklogEntry[]) => TicketText;
}

export type TicketCommand =
  | RequestTicket
  /** With no ticket, it unlinks them. */
  | { readonly type: 'Link'; readonly findingIds: readonly string[]; readonly ticket: Ticket | undefined }
  /** With no ticket, the tracker refused. */
  | { readonly type: 'EndTicketRequest'; readonly requestId: string; readonly ticket: Ticket | undefined };

export function decideOnTickets(command: TicketCommand, state: BacklogState): BacklogEvent[] | Refusal {
  if (command.type === 'EndTicketRequest') {
    const { requestId, ticket } = command;
    if (!state.ticketRequests[requestId]) return [];
    const asked = new Set(state.ticketRequests[requestId]);
    // A link that a person made meanwhile stands.
    const waiting = Object.values(state.findings).filter((it) => asked.has(it.findingId) && !it.ticket);
    return [...linking(state, waiting, ticket), create(TicketRequestEndedSchema, { requestId, refused: !ticket })];
  }
  const findings = named(command.findingIds, state);
  if (findings instanceof Refusal) return findings;
  if (command.type === 'RequestTicket') return request(command, findings, state);
  if (command.ticket || findings.some(({ ticket }) => ticket)) return linking(state, findings, command.ticket);
  return refuse('NOT_LINKED', 'No ticket is linked to that. Nothing changed.');
}

export function withTicketRequest(state: BacklogState, { requestId, findingIds }: TicketRequested): BacklogState {
  return { ...state, ticketRequests: { ...state.ticketRequests, [requestId]: findingIds } };
}

/** A refusal is not counted, as an install that is restored from before it would not know of it. */
export function withoutTicketRequest(state: BacklogState, { requestId, refused }: TicketRequestEnded): BacklogState {
  const { [requestId]: findingIds = [], ...ticketRequests } = state.ticketRequests;
  const setId = setIdOf(findingIds);
  const counted = refused ? {} : { [setId]: (state.ticketCounts[setId] ?? 0) + 1 };
  return { ...state, ticketRequests, ticketCounts: { ...state.ticketCounts, ...counted } };
}

/** The tickets of what a run's fix clears, that of the worst finding first. */
export function ticketsClearedBy(
  { findings }: BacklogState,
  cleared: readonly string[],
  { requestedAtMs }: Pick<RunRequest, 'requestedAtMs'>,
): Ticket[] {
  const worstFirst = Object.values(findings)
    // The merge closes them, but one that had closed before the run is another matter.
    .filter((it) => it.ticket && (it.closedAtMs ?? Infinity) > requestedAtMs && isClearedBy({ cleared }, it))
    .toSorted(worseFirst);
  return [...new Map(worstFirst.flatMap(({ ticket }) => (ticket ? [[ticket.url, ticket] as const] : []))).values()];
}

/** A request may wait long, and people may link all of its findings meanwhile. */
export function objectionToTicket({ findingIds }: TicketRequested, state: BacklogState): Refusal | undefined {
  const findings = named(findingIds, state);
  return Array.isArray(findings) && findings.every(({ ticket }) => ticket) ? alreadyLinked(findings) : undefined;
}

function alreadyLinked([first]: readonly BacklogEntry[]): Refusal {
  return refuse('ALREADY_LINKED', `That is linked to ${first?.ticket?.key} already. Unlink it first.`);
}

function request(command: RequestTicket, findings: BacklogEntry[], state: BacklogState): BacklogEvent[] | Refusal {
  const { requestId, tracker, describe } = command;
  const { repositoryId, branch, ticketRequests } = state;
  if (ticketRequests[requestId]) return [];
  const unlinked = findings.filter(({ ticket }) => !ticket);
  if (unlinked.length === 0) return alreadyLinked(findings);
  const pending = new Set(Object.values(ticketRequests).flat());
  const waiting = unlinked.find(({ findingId }) => pending.has(findingId));
  if (waiting) return refuse('ALREADY_REQUESTED', `A ticket for finding ${waiting.findingId} is being made already.`);
  const text = describe(unlinked.toSorted(worseFirst));
  const findingIds = unlinked.map(({ findingId }) => findingId);
  const setId = setIdOf(findingIds);
  const writeId = deriveId('ticket-write', repositoryId, branch, setId, state.ticketCounts[setId] ?? 0);
  const fields = { requestId, writeId, repositoryId, branch, findingIds, tracker };
  return [create(TicketRequestedSchema, { ...fields, text: { ...text, facts: [...text.facts] } })];
}

function setIdOf(findingIds: readonly string[]): string {
  return deriveId('findings', ...findingIds.toSorted());
}

function linking(state: BacklogState, findings: readonly BacklogEntry[], ticket: Ticket | undefined): BacklogEvent[] {
  return eventsFor(
    state,
    findings.map((before) => ({ before, after: { ...before, ticket } })),
  );
}

function named(findingIds: readonly string[], { findings }: BacklogState): BacklogEntry[] | Refusal {
  const asked = new Set(findingIds);
  const found = Object.values(findings).filter(({ findingId }) => asked.has(findingId));
  const [unknown] = asked.difference(new Set(found.map(({ findingId }) => findingId)));
  return unknown ? noSuchFinding(unknown) : found;
}

function worseFirst(a: BacklogEntry, b: BacklogEntry): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}
