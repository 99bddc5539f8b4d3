import { type Aggregate, type Permission, SERVICES } from '#domain';
import { type EventRow, queries, type Reader } from '#read-models';

/** Says what some events changed. */
type Locate = (events: readonly EventRow[], reader: Reader) => queries.Placed[] | Promise<queries.Placed[]>;
type IdOf = (event: EventRow) => string | null | undefined;

interface Kind {
  /** Whoever lacks it is not told. */
  readonly needs: Permission;
  readonly sources: readonly Locate[];
}

const ownId: IdOf = ({ aggregateId }) => aggregateId;
const requestId: IdOf = (event) => (event.aggregate === 'fix-queue' ? field(event, 'requestId') : event.aggregateId);
const REQUESTS: Aggregate[] = ['fix-queue', 'own-pull-request'];
const TEAM_CHANGES = ['TeamSet', 'TeamDeleted'].map((type) => ofType(type, wholeInstall));
const INBOXES = SERVICES.map((service) => `${service}-inbox` as const);

/** What `changes` tells of, and which events mean it. A new kind takes a line here. */
const KINDS = {
  run: anyone(rows('run', ({ runId }) => runId)),
  approval: anyone(from(['approval'], rows('approval', ownId))),
  case: anyone(from(['case'], rows('case', ownId))),
  'case-policy': anyone(from(['case-policy'], wholeInstall)),
  finding: anyone(from(['branch'], inNamedRepository), ofType('ExploitationChanged', wholeInstall), ...TEAM_CHANGES),
  coverage: anyone(from(['branch', 'branch-head'], inNamedRepository), from(['feed'], wholeInstall)),
  'fix-request': anyone(from(REQUESTS, rows('fix-request', requestId))),
  batch: anyone(from(['batch'], rows('batch', ownId)), from(REQUESTS, rows('batch-of-fix-request', requestId))),
  repository: anyone(from(['repository'], repositories), ofType('OrganisationConfigured', wholeInstall)),
  action: anyone(from(['action'], rows('action', ownId))),
  suggestion: anyone(
    from(
      ['suggestion'],
      rows('case', (event) => field(event, 'caseId')),
    ),
  ),
  runner: anyone(from(['runner'], wholeInstall)),
  memory: anyone(from(['memory-scope'], rows('memory', memoryId))),
  window: anyone(from(['window', 'probe-hour'], rows('window', windowId))),
  lesson: anyone(from(['lesson'], rows('lesson', ownId))),
  recurrence: anyone(from(['guard-watch', 'recurrence'], rows('recurrence', recurrenceId))),
  'guard-run': anyone(ofType('GuardsReplayed', inNamedRepository)),
  feed: anyone(from(['feed'], wholeInstall)),
  advisory: anyone(from(['advisory'], wholeInstall)),
  tracker: anyone(from(['trackers'], wholeInstall)),
  release: operators(ofType('ReleasesChecked', wholeInstall)),
  organisation: operators(from(['organisation'], wholeInstall)),
  connection: operators(from(['connection'], wholeInstall)),
  people: operators(from(['people'], wholeInstall)),
  token: operators(from(['token'], wholeInstall)),
  'notification-channel': operators(from(['channels'], wholeInstall)),
  notification: operators(from(['notification'], themselves)),
  probe: operators(from(['probes'], wholeInstall)),
  workflow: operators(from(['workflows'], wholeInstall)),
  'workflow-firing': operators(from(['firing'], themselves)),
  budget: operators(from(['budget', 'organisation'], wholeInstall)),
  'audit-entry': operators(rows('audit-entry', ({ id }) => String(id))),
  'parked-message': operators(from(INBOXES, themselves)),
} satisfies Record<string, Kind>;

export const CHANGE_KINDS = Object.keys(KINDS);

export interface PlacedChange extends queries.Placed {
  readonly kind: string;
  readonly needs: Permission;
}

/** Takes at most one query for each source, however many events there are. */
export async function changesIn(events: readonly EventRow[], reader: Reader): Promise<PlacedChange[]> {
  const changes: PlacedChange[] = [];
  for (const [kind, { needs, sources }] of Object.entries(KINDS)) {
    for (const locate of sources) {
      for (const placed of await locate(events, reader)) changes.push({ kind, needs, ...placed });
    }
  }
  return changes;
}

function anyone(...sources: Locate[]): Kind {
  return { needs: 'see-findings', sources };
}

function operators(...sources: Locate[]): Kind {
  return { needs: 'see-operations', sources };
}

function from(aggregates: readonly Aggregate[], locate: Locate): Locate {
  return only(({ aggregate }) => aggregates.some((each) => each === aggregate), locate);
}

function ofType(name: string, locate: Locate): Locate {
  return only(({ type }) => type === name, locate);
}

function only(matters: (event: EventRow) => boolean, locate: Locate): Locate {
  return (events, reader) => locate(events.filter(matters), reader);
}

function rows(what: queries.Placeable, idOf: IdOf): Locate {
  return (events, reader) => queries.placesOf(reader, what, distinct(events, idOf));
}

function wholeInstall(events: readonly EventRow[]): queries.Placed[] {
  return events.length > 0 ? [{ id: null, repositoryIds: [] }] : [];
}

function themselves(events: readonly EventRow[]): queries.Placed[] {
  return distinct(events, ownId).map((id) => ({ id, repositoryIds: [] }));
}

function repositories(events: readonly EventRow[]): queries.Placed[] {
  return distinct(events, ownId).map((id) => ({ id, repositoryIds: [id] }));
}

function inNamedRepository(events: readonly EventRow[]): queries.Placed[] {
  return distinct(events, (event) => field(event, 'repositoryId')).map((id) => ({ id: null, repositoryIds: [id] }));
}

function memoryId(event: EventRow): string | undefined {
  return field(event, 'memoryId');
}

function windowId(event: EventRow): string {
  return field(event, 'windowId') ?? event.aggregateId;
}

function recurrenceId(event: EventRow): string | undefined {
  return event.aggregate === 'recurrence' ? event.aggregateId : field(event, 'recurrenceId');
}

function distinct(events: readonly EventRow[], idOf: IdOf): string[] {
  return [...new Set(events.flatMap((event) => idOf(event) ?? []))];
}

function field({ json }: EventRow, name: string): string | undefined {
  return (JSON.parse(json) as Record<string, string | undefined>)[name];
}
