export const SERVICES = [
  'ingest',
  'forges',
  'triggers',
  'runs',
  'scanner',
  'fixer',
  'verifier',
  'approvals',
  'backlog',
  'cases',
  'memories',
  'recovery',
  'actions',
  'settings',
  'notifier',
  'projector',
  'gateway',
] as const;

export type Service = (typeof SERVICES)[number];

/** The one service that writes each aggregate. NATS permissions are generated from this table. */
const OWNERS = {
  repository: 'settings',
  connection: 'settings',
  organisation: 'settings',
  people: 'settings',
  token: 'settings',
  'branch-head': 'forges',
  'own-pull-request': 'forges',
  'pull-request': 'forges',
  publication: 'forges',
  merge: 'forges',
  'auto-merges': 'forges',
  notice: 'forges',
  reconciliation: 'forges',
  'forge-ticket': 'forges',
  'forge-deployment': 'forges',
  lane: 'triggers',
  'fix-queue': 'triggers',
  batch: 'triggers',
  workflows: 'triggers',
  intake: 'triggers',
  firing: 'triggers',
  budget: 'triggers',
  run: 'runs',
  feed: 'scanner',
  advisory: 'scanner',
  scan: 'scanner',
  fix: 'fixer',
  meter: 'fixer',
  brief: 'fixer',
  'brief-day': 'fixer',
  verdict: 'verifier',
  approval: 'approvals',
  branch: 'backlog',
  tracking: 'backlog',
  'ticket-note': 'backlog',
  'release-watch': 'backlog',
  case: 'cases',
  'case-desk': 'cases',
  'case-policy': 'settings',
  'memory-scope': 'memories',
  window: 'recovery',
  probes: 'recovery',
  'probe-hour': 'recovery',
  rollout: 'recovery',
  recurrence: 'recovery',
  guards: 'verifier',
  'guard-watch': 'verifier',
  lesson: 'memories',
  'lesson-proposal': 'forges',
  runner: 'actions',
  suggestion: 'actions',
  action: 'actions',
  trackers: 'notifier',
  ticket: 'notifier',
  channels: 'notifier',
  outbox: 'notifier',
  notification: 'notifier',
} as const satisfies Record<string, Service>;

export type Aggregate = keyof typeof OWNERS | `${Service}-inbox`;

const ownerByAggregate = new Map<string, Service>([
  ...Object.entries(OWNERS),
  ...SERVICES.map((service) => [`${service}-inbox`, service] as const),
]);

export function ownerOf(aggregate: string): Service | undefined {
  return ownerByAggregate.get(aggregate);
}

export function aggregatesOf(service: Service): string[] {
  return [...ownerByAggregate].filter(([, owner]) => owner === service).map(([aggregate]) => aggregate);
}

export function isService(name: string): name is Service {
  return SERVICES.some((service) => service === name);
}
