import { create, type PlaceFreed, PlaceFreedSchema, type PlaceTaken, PlaceTakenSchema } from '#events';
import type { Decider } from '../decider.js';
import { type FixRequest, roomUnder } from '../fix-request.js';
import { deriveId } from '../ids.js';
import type { Case } from './state.js';

/** An install has one. */
export const CASE_DESK_ID = deriveId('case-desk');

export const DESK_STEPS = ['open', 'scope', 'build'] as const;
export type DeskStep = (typeof DESK_STEPS)[number];

export type Place = Partial<Pick<PlaceTaken, 'repositoryId' | 'branch' | 'remediationId'>> & {
  readonly step: DeskStep;
  readonly caseId: string;
  readonly revision: number;
};

type Command =
  | { readonly type: 'Take'; readonly place: Place; readonly limit: number }
  | { readonly type: 'Free'; readonly place: Place };

/** A step that nobody asked for starts only from a place here, so the limits hold however many replicas start them. */
export const caseDesk: Decider<readonly Place[], Command, PlaceTaken | PlaceFreed> = {
  aggregate: 'case-desk',
  initial: [],

  decide(command, places) {
    const { step, caseId, revision } = command.place;
    const taken = places.filter((it) => it.step === step);
    const own = taken.find((it) => it.caseId === caseId);
    if (command.type === 'Free') return own?.revision === revision ? [create(PlaceFreedSchema, { step, caseId })] : [];
    return own || taken.length >= command.limit ? [] : [create(PlaceTakenSchema, command.place)];
  },

  evolve(places, event) {
    if (event.$typeName === 'suture.case_desk.v1.PlaceFreed') {
      return places.filter(({ step, caseId }) => step !== event.step || caseId !== event.caseId);
    }
    const { caseId, revision, repositoryId, branch, remediationId } = event;
    return [...places, { step: event.step as DeskStep, caseId, revision, repositoryId, branch, remediationId }];
  },
};

/** A case that opened by itself keeps its place until it is built, or goes no further by itself. */
export function keepsPlace(state: Case | undefined, step: DeskStep): boolean {
  if (!state || state.ended) return false;
  if (step === 'scope') return state.scoping !== undefined;
  if (step === 'build') return state.build?.running ?? false;
  return !(state.fixRequestId && !state.build?.running) && !state.held && !state.setback;
}

/** Under a repository's cap on open pull requests. Its builds count before its queue has heard of them. */
export function hasRoomToBuild(cap: number, requests: readonly FixRequest[], building: readonly Case[]): boolean {
  const unheard = building.filter((it) => it.build?.running && !requests.some(({ id }) => id === it.fixRequestId));
  return roomUnder(cap, requests) > unheard.length;
}
