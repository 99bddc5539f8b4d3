import { ROLES } from '#domain';
import { connect } from '../fixtures/socket.js';

const EVERYONE = ROLES;
const OWNER = ['owner'];
const ADMINISTRATORS = [...OWNER, 'administrator'];
const CONNECTORS = [...ADMINISTRATORS, 'engineer'];
const OPERATORS = [...CONNECTORS, 'read-only-administrator'];
const FIXERS = [...ADMINISTRATORS, 'organisation-contributor', 'team-contributor'];
const PROPOSERS = [...FIXERS, 'engineer'];

const ID = `id: "${'0'.repeat(20)}"`;
const WINDOW_ID = `windowId: "${'0'.repeat(20)}"`;
const IDS = `ids: ["${'0'.repeat(20)}"]`;

/**
 * Who may call each operation, and arguments that name nothing or are invalid. So a role that may gets no further than
 * another refusal, and one that may not must be told so before it learns of either.
 */
const TABLE = {
  query: {
    action: [EVERYONE, ID],
    actionCatalog: [EVERYONE],
    actions: [EVERYONE],
    advisories: [EVERYONE],
    approval: [EVERYONE, ID],
    approvals: [EVERYONE],
    auditTrail: [OPERATORS],
    awaitedPackages: [EVERYONE],
    backlogHistory: [EVERYONE, 'from: "2020-01-01T00:00:00Z", to: "2020-01-01T00:00:00Z"'],
    batch: [EVERYONE, ID],
    batches: [EVERYONE],
    budget: [OPERATORS],
    case: [EVERYONE, ID],
    caseBands: [EVERYONE],
    casePolicy: [OPERATORS],
    cases: [EVERYONE],
    commentTriggers: [OPERATORS],
    consumers: [OPERATORS],
    readModels: [OPERATORS],
    diagnoses: [OPERATORS],
    events: [OPERATORS],
    coverage: [EVERYONE],
    exportAuditTrail: [OPERATORS, 'format: CSV, filter: { actor: "none" }'],
    exportFindings: [EVERYONE, `format: CSV, filter: { ${IDS} }`],
    exportSettings: [OPERATORS],
    feeds: [EVERYONE],
    finding: [EVERYONE, ID],
    findings: [EVERYONE],
    fixRequests: [EVERYONE],
    fixes: [EVERYONE],
    fixStatistics: [EVERYONE, 'from: "2020-01-01T00:00:00Z"'],
    groupMappings: [OPERATORS],
    guardRuns: [EVERYONE],
    inventory: [EVERYONE, 'package: "none"'],
    lastReleaseCheck: [OPERATORS],
    lesson: [EVERYONE, ID],
    lessons: [EVERYONE],
    me: [EVERYONE],
    members: [OPERATORS],
    memories: [EVERYONE],
    memory: [EVERYONE, ID],
    memoryUsage: [EVERYONE],
    notification: [OPERATORS, ID],
    notificationChannels: [OPERATORS],
    notifications: [OPERATORS],
    organisation: [OPERATORS],
    parkedMessages: [OPERATORS],
    previewBatch: [FIXERS, `input: { filter: { ${IDS} } }`],
    previewSettings: [OPERATORS, 'input: { yaml: "teams:" }'],
    previewTemplate: [OPERATORS],
    previewWorkflow: [
      OPERATORS,
      `draft: { name: "None", events: [FINDING_APPEARS], fix: {}, filter: { repositoryIds: ["${'0'.repeat(20)}"] } }`,
    ],
    probeReadings: [EVERYONE, WINDOW_ID],
    probeSeries: [EVERYONE, WINDOW_ID],
    probes: [OPERATORS],
    receiptKey: [EVERYONE],
    recurrences: [EVERYONE],
    remediations: [EVERYONE],
    repositories: [EVERYONE],
    repository: [EVERYONE, ID],
    run: [EVERYONE, ID],
    runners: [OPERATORS],
    runs: [EVERYONE],
    snykConnection: [OPERATORS],
    teams: [EVERYONE],
    tickets: [EVERYONE],
    tokens: [EVERYONE],
    trackers: [EVERYONE],
    window: [EVERYONE, ID],
    windowEntries: [EVERYONE, WINDOW_ID],
    windows: [EVERYONE],
    workflow: [OPERATORS, ID],
    workflowFirings: [OPERATORS],
    workflows: [OPERATORS],
  },
  mutation: {
    acceptLesson: [ADMINISTRATORS, `input: { ${ID} }`],
    addCommentTrigger: [ADMINISTRATORS, 'input: { kind: CONTAINS, text: "" }'],
    addMember: [OWNER, 'input: { name: "", role: OWNER }'],
    addMemory: [ADMINISTRATORS, 'input: { title: "", description: "", content: "" }'],
    addNotificationChannel: [CONNECTORS, 'input: { name: "", kind: SLACK, url: "" }'],
    addRunner: [CONNECTORS, 'name: ""'],
    addTeam: [ADMINISTRATORS, 'input: { name: "" }'],
    addWorkflow: [ADMINISTRATORS, 'input: { name: "" }'],
    applySettings: [ADMINISTRATORS, 'input: { yaml: "" }'],
    approveCase: [ADMINISTRATORS, ID],
    buildCase: [FIXERS, ID],
    cancelAction: [PROPOSERS, ID],
    cancelBatch: [FIXERS, ID],
    cancelRun: [FIXERS, ID],
    checkReleases: [FIXERS, 'input: { repositoryId: "none" }'],
    chooseDefaultTracker: [CONNECTORS, 'id: "none"'],
    closeCase: [ADMINISTRATORS, `${ID}, reason: "None."`],
    configureCasePolicy: [ADMINISTRATORS, 'input: { maxBuilding: 0 }'],
    configureDefaults: [ADMINISTRATORS, 'input: {}'],
    configureOrganisation: [ADMINISTRATORS, 'input: {}'],
    configureRepository: [ADMINISTRATORS, 'input: { repositoryId: "none" }'],
    confirmDeployment: [ADMINISTRATORS, `input: { ${WINDOW_ID} }`],
    confirmRecurrence: [ADMINISTRATORS, ID],
    connectRepository: [ADMINISTRATORS, 'input: { address: "" }'],
    connectSnyk: [CONNECTORS, 'input: { token: "", organisationId: "" }'],
    connectTracker: [CONNECTORS, 'input: { kind: FORGE, name: "", project: "", token: "" }'],
    createSignInLink: [EVERYONE],
    createTicket: [FIXERS, IDS],
    createToken: [EVERYONE, 'input: { role: VIEWER, lifetimeSeconds: 0 }'],
    defineAction: [CONNECTORS, 'input: { runnerId: "none", name: "", command: "" }'],
    deleteAction: [CONNECTORS, `runnerId: "${'0'.repeat(20)}", name: ""`],
    deleteCommentTrigger: [ADMINISTRATORS, ID],
    deleteMemory: [ADMINISTRATORS, ID],
    deleteNotificationChannel: [CONNECTORS, ID],
    deleteProbe: [ADMINISTRATORS, ID],
    deleteTeam: [ADMINISTRATORS, 'input: { team: "none" }'],
    deleteWorkflow: [ADMINISTRATORS, ID],
    discardApproval: [ADMINISTRATORS, ID],
    discardLesson: [ADMINISTRATORS, ID],
    disconnectSnyk: [CONNECTORS],
    disconnectTracker: [CONNECTORS, 'id: "none"'],
    discoverRepositories: [CONNECTORS],
    dismissFindings: [ADMINISTRATORS, `${IDS}, reason: "None.", expiresAt: "2000-01-01T00:00:00Z"`],
    dismissRecurrence: [ADMINISTRATORS, ID],
    editCase: [FIXERS, `input: { ${ID} }`],
    editCommentTrigger: [ADMINISTRATORS, `input: { ${ID} }`],
    editMember: [OWNER, 'input: { member: "none" }'],
    editMemory: [ADMINISTRATORS, `input: { ${ID} }`],
    editNotificationChannel: [CONNECTORS, `input: { ${ID} }`],
    editTeam: [ADMINISTRATORS, 'input: { team: "none" }'],
    editWorkflow: [ADMINISTRATORS, `input: { ${ID} }`],
    enterAdvisory: [ADMINISTRATORS, 'input: {}'],
    fixNow: [FIXERS, `input: { ${ID} }`],
    grantApproval: [ADMINISTRATORS, `${ID}, digest: "none"`],
    linkTicket: [FIXERS, `${IDS}, key: "NONE-1"`],
    mapGroup: [OWNER, 'input: { group: "", role: OWNER }'],
    openWindow: [ADMINISTRATORS, 'input: { caseId: "none" }'],
    proposeAction: [PROPOSERS, 'input: { caseId: "none", runnerId: "none", name: "" }'],
    proposeLessons: [ADMINISTRATORS, 'input: { repositoryId: "none" }'],
    rebuildReadModels: [ADMINISTRATORS],
    recordDeployment: [[...FIXERS, 'engineer'], 'input: { repositoryId: "none", commit: "" }'],
    recordRollback: [ADMINISTRATORS, `input: { ${WINDOW_ID}, digest: "", reason: "" }`],
    recordWindowCheck: [ADMINISTRATORS, `input: { ${WINDOW_ID}, name: "", status: FAIL }`],
    narrowRepository: [ADMINISTRATORS, 'input: { repositoryId: "none" }'],
    openCase: [FIXERS, 'input: { repositoryId: "none" }'],
    recordCaseCheck: [FIXERS, `input: { ${ID}, name: DEPLOYMENT, status: FAIL }`],
    redeliverNotification: [CONNECTORS, ID],
    refreshFeeds: [ADMINISTRATORS, 'input: { repositoryId: "none" }'],
    rejectCase: [ADMINISTRATORS, ID],
    removeMember: [OWNER, 'input: { member: "none" }'],
    renewRunner: [CONNECTORS, ID],
    replayMessage: [ADMINISTRATORS, ID],
    rerun: [FIXERS, ID],
    restoreFindings: [ADMINISTRATORS, IDS],
    revokeRunner: [CONNECTORS, ID],
    revokeToken: [EVERYONE, ID],
    rotateNotificationSecret: [CONNECTORS, ID],
    saveProbe: [ADMINISTRATORS, 'input: { name: "", kind: HTTP, url: "" }'],
    scopeCase: [FIXERS, ID],
    widenBrief: [ADMINISTRATORS, `input: { ${ID} }`],
    settleAction: [ADMINISTRATORS, 'input: { id: "none", succeeded: true, note: "" }'],
    startBatch: [FIXERS, `previewId: "${'0'.repeat(64)}"`],
    startRun: [FIXERS, 'input: { repositoryId: "none", goal: SCAN }'],
    suggestAction: [PROPOSERS, `caseId: "${'0'.repeat(20)}"`],
    switchAutoRemediation: [OWNER, 'on: false'],
    testConnection: [CONNECTORS, 'input: { kind: REGISTRY }'],
    testNotificationChannel: [CONNECTORS, ID],
    testProbe: [ADMINISTRATORS, ID],
    testTracker: [CONNECTORS, 'id: "none"'],
    verifyCase: [FIXERS, ID],
    unlinkTickets: [FIXERS, IDS],
    unmapGroup: [OWNER, 'input: { group: "none" }'],
    withdrawAdvisory: [ADMINISTRATORS, ID],
  },
  subscription: {
    approvalChanged: [EVERYONE, 'repositoryId: "none"'],
    changes: [EVERYONE],
    findingsChanged: [EVERYONE, 'repositoryId: "none"'],
    runChanged: [EVERYONE, ID],
  },
};

function selectionOf(kind, name) {
  if (name === 'receiptKey') return '';
  return kind === 'mutation' ? '{ __typename ... on Refusal { code } }' : '{ __typename }';
}

export function describeAuthority(getWorld) {
  describe('authority', () => {
    it('has a row for every operation of the schema', async () => {
      const roots = await getWorld().graphql(`{ __schema {
        query: queryType { fields { name } } mutation: mutationType { fields { name } } subscription: subscriptionType { fields { name } }
      } }`);
      for (const [kind, root] of Object.entries(roots)) {
        expect(new Set(Object.keys(TABLE[kind] ?? {}))).toEqual(new Set(root?.fields.map(({ name }) => name)));
      }
    });

    it.each(ROLES)('lets %s call exactly the operations of its rows', async (role) => {
      const caller = await getWorld().as(role);
      const wrong = [];
      for (const [kind, rows] of Object.entries({ query: TABLE.query, mutation: TABLE.mutation })) {
        const calls = Object.entries(rows).map(async ([name, [roles, args]]) => {
          const query = `${kind} { ${name}${args ? `(${String(args)})` : ''} ${selectionOf(kind, name)} }`;
          const { data, errors: [error] = [] } = await (await caller.post({ query })).json();
          const code = error?.extensions.code ?? data[name]?.code;
          const isFault = error ? error.extensions.code !== 'FORBIDDEN' : code === 'UNAVAILABLE';
          if (isFault || (code === 'FORBIDDEN') === roles.includes(role)) wrong.push([name, code, error?.message]);
        });
        await Promise.all(calls);
      }
      expect(wrong).toEqual([]);
    });

    it.each(ROLES)('lets %s call exactly the operations of its rows over a WebSocket', async (role) => {
      const socket = connect(getWorld().url, await getWorld().as(role));
      const wrong = [];
      for (const [kind, rows] of Object.entries(TABLE)) {
        for (const [name, [roles, args]] of Object.entries(rows)) {
          const { data, code } = await socket.first(
            `${kind} { ${name}${args ? `(${String(args)})` : ''} ${selectionOf(kind, name)} }`,
          );
          const isFault = ![
            undefined,
            'FORBIDDEN',
            ...(kind === 'subscription' ? ['NOT_FOUND', 'INVALID_INPUT'] : []),
          ].includes(code);
          if (isFault || ((code ?? data?.code) === 'FORBIDDEN') === roles.includes(role))
            wrong.push([name, code, data]);
        }
      }
      expect(wrong).toEqual([]);
    });
  });
}
