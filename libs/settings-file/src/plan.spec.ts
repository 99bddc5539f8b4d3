import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { parse } from 'yaml';
import { casePolicy, DEFAULT_ORGANISATION, deriveId, people, Refusal, trackers } from '#domain';
import { Forge } from '#events';
import { exportSettings, planSettings, RepositoryNames } from './index.js';

const FILE = readFileSync('libs/settings-file/src/fixtures/settings.yml', 'utf8');
const SECRETS = {
  SUTURE_SECRET_CHAT: 'https://hooks.slack.com/hush',
  SUTURE_SECRET_JIRA: 'hush-hush',
  SUTURE_SECRET_PROMETHEUS: 'Bearer hush',
};

function installWith(names) {
  const all = names.map((name, nth) => ({ id: deriveId('r', nth), forge: Forge.GITHUB, name, location: `at/${nth}` }));
  return {
    organisation: DEFAULT_ORGANISATION,
    people: people.initial,
    channels: {},
    casePolicy: casePolicy.initial,
    probes: {},
    trackers: trackers.initial,
    workflows: [],
    hasSnyk: false,
    repositories: new Map(all.map(({ id, ...connection }) => [id, { connection, chosen: {} }])),
    repositoryNames: new RepositoryNames(all),
  };
}

const EMPTY = installWith(['acme/shop', 'acme/api', 'twin', 'twin']);
const plan = (install, text, more = {}) => planSettings(install, { text, prune: false, nowMs: 0, ...more });
const titles = ({ changes }) => changes.map(({ action, title }) => `${action} ${title}`);
const as = (role, secrets = SECRETS) => ({
  applying: { actor: { kind: 'member', role, name: role }, secrets: new Map(Object.entries(secrets)) },
});
const FULL = plan(EMPTY, FILE).outcome;

function refusalOf(text, more, install = FULL) {
  try {
    plan(install, text, more);
  } catch (error) {
    if (error instanceof Refusal) return [error.code, ...error.message.split('\n').slice(1)].join('\n');
    throw error;
  }
  return 'none';
}

it('exports all that a file set, by name, as a file that changes nothing and sets up another install alike', () => {
  const exported = exportSettings(FULL);
  expect(parse(exported)).toMatchObject({
    organisation: { dailyBudgetUsd: 2.5, dueDays: { critical: 3, high: 30 }, template: '## Why\nSay what changed.' },
    repositories: { 'acme/api': { trackedBranches: ['1.10'], labels: [], maxIterations: 4 } },
    teams: { Payments: { repositories: ['acme/api', 'acme/shop'], handles: ['@acme/payments'] } },
    tickets: { defaultTracker: 'forge' },
    casePolicy: { windowHours: 48, floor: 'high', levels: { 'code-agent': 'ask', 'code-codemod': 'build' } },
    narrowings: { 'acme/api': { floor: 'critical', capPercent: 20 } },
    probes: { Errors: { atMost: 0, authorizationFrom: 'SUTURE_SECRET_PROBE_ERRORS', repositories: ['acme/shop'] } },
    workflows: { Criticals: { filter: { teams: ['Payments'], kev: false }, fix: {}, notify: { channels: ['chat'] } } },
  });
  expect(parse(exported).repositories['acme/api'].recipe).toEqual({ build: 'make' });
  expect(exported).not.toMatch(/[\da-f]{20}|paused/);
  expect(plan(FULL, exported, { prune: true })).toMatchObject({ changes: [], kept: [] });
  expect(plan(FULL, FILE, { prune: true }).changes).toEqual([]);
  expect(exportSettings(plan(EMPTY, exported).outcome)).toBe(exported);
});

it('neither raises a class to auto, nor lowers one that a person raised', () => {
  const raised = { ...FULL, casePolicy: { ...FULL.casePolicy, levels: { 'code-codemod': 'auto' } } };
  const { outcome } = plan(raised, 'casePolicy: { windowHours: 2, levels: { code-codemod: build } }', { prune: true });
  expect(outcome.casePolicy).toMatchObject({ windowHours: 2, levels: { 'code-codemod': 'auto' } });
  expect(refusalOf('casePolicy: { levels: { code-agent: auto } }')).toContain('must be one of never, ask, build');
  expect(refusalOf('narrowings: { acme/shop: { floor: low } }')).toContain("below the organisation's");
});

it('gives back any text as it was written', async () => {
  const awkward = fc.constantFrom(
    'no',
    'null',
    '~',
    '1.10',
    '010',
    '<<',
    '__proto__',
    '*a',
    '#a',
    'a: b',
    "'",
    'é',
    '-',
  );
  const name = fc.array(awkward, { minLength: 1, maxLength: 2 }).map((parts) => parts.join(' '));
  const check = (team, label, lines) => {
    const organisation = { template: lines.join('\n  ') };
    const text = JSON.stringify({ organisation, defaults: { labels: [label] }, teams: { [team]: {} } });
    const { outcome } = plan(EMPTY, text);
    expect([outcome.people.teams[0].name, outcome.organisation.defaults.labels]).toEqual([team, [label]]);
    const again = plan(EMPTY, exportSettings(outcome)).outcome;
    expect([again.people, again.organisation]).toEqual([outcome.people, outcome.organisation]);
  };
  await fc.assert(fc.property(name, name, fc.array(name), check), { seed: 7, numRuns: 60 });
});

it('reads a file as people save and spell it', () => {
  const saved = `\uFEFF# Ours\n${FILE}`
    .replace('mode: advisory', 'mode: ADVISORY # for now')
    .replace('requireTicket: true', 'requireTicket: Yes')
    .replace('  acme/shop:', '  ACME/Shop:')
    .replace('teams: [Payments]', 'teams: [payments]')
    .replaceAll('\n', '\r\n');
  for (const text of [saved, FILE.replaceAll('\n', '\r')])
    expect(plan(EMPTY, text).digest).toBe(plan(EMPTY, FILE).digest);
});

it('deletes nothing unless told to, and then only in the sections that the file has', () => {
  const text = 'repositories:\n  acme/shop: { mode: fix }\ncommentTriggers:\norganisation: { dueDays: { low: 9 } }\n';
  const gentle = plan(FULL, text);
  expect(gentle.changes.map(({ diff }) => diff)).toEqual([
    '- mode: advisory\n+ mode: fix',
    '  dueDays:\n    critical: 3\n    high: 30\n    medium: 90\n-   low: 180\n+   low: 9',
  ]);
  expect(gentle.kept).toEqual(
    expect.arrayContaining(['repositories.acme/api', 'repositories.acme/shop.enabled', 'commentTriggers.user octocat']),
  );
  const pruned = plan(FULL, text, { prune: true });
  expect(titles(pruned)).toEqual([
    'change repositories.acme/shop',
    'change organisation',
    'delete commentTriggers.contains please fix',
    'delete commentTriggers.user octocat',
    'change repositories.acme/api',
  ]);
  expect(parse(exportSettings(pruned.outcome)).repositories).toEqual({ 'acme/shop': { mode: 'fix' } });
  expect(pruned.digest).not.toBe(gentle.digest);
  expect(plan(FULL, 'workflows: { criticals: { fix: false } }').changes[0].diff).toBe('- fix: {}\n+ fix: false');
});

it('names every problem with its line', () => {
  const text = [
    'team: {}',
    'defaults:',
    '  maxRound: 3',
    '  signOff: maybe',
    '  labels:',
    'repositories:',
    '  acme/shop:',
    '    enabled: true',
    '    maxRounds: 0',
    '  acme/none: {}',
    '  twin: {}',
    'groups:',
    '  a:',
    '    role: viewer',
    '    teams:',
    '      - Payments',
    '      - Nobody',
    'workflows:',
    '  a: { fix: null }',
    '  b: { fix: {} }',
  ];
  expect(refusalOf(text.join('\n')).split('\n')).toEqual([
    'INVALID_INPUT',
    expect.stringMatching(/^Line 1: team is not known. The keys there are: .*teams/),
    expect.stringMatching(/^Line 3: defaults.maxRound is not known.*maxRounds/),
    'Line 4: defaults.signOff must be true or false.',
    'Line 5: defaults.labels must be a list; [] is an empty one.',
    'Line 9: repositories.acme/shop: maxRounds must be a whole number from 1 to 100.',
    expect.stringMatching(/^Line 10: .*There is no repository acme\/none/),
    expect.stringMatching(/^Line 11: .*Write github:at\/2 or github:at\/3/),
    expect.stringMatching(/^Line 17: groups.a: There is no team Nobody/),
    expect.stringMatching(/^Line 19: workflows.a.fix must be false/),
    expect.stringMatching(/^Line 20: workflows.b: A workflow needs an event or a schedule/),
  ]);
});

const laughs = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join('\n');

it.each([
  ['', 'must be a map with some of these keys'],
  ['teams:\n\ta: {}', 'Line 2: This is not valid YAML'],
  ['teams:\n---\nteams:', 'a second document'],
  ['teams: [a]', 'teams must be a map'],
  ['teams:\n  a:\n  a:', 'Line 3: a is given twice'],
  ['teams:\n  b:\n  B:', 'Line 3: teams.B: It is given on line 2 too'],
  ['teams: &a { b: *a }', 'No anchor &a'],
  ['organisation: { enabledPatterns: [*-old] }', 'Put quotes'],
  ['organisation:\n  enabledPatterns:\n    - !old', 'Line 3'],
  [`a0: &a0 x\n${laughs}`, 'too large'],
  [`a: ${'['.repeat(30)}${']'.repeat(30)}`, 'nested'],
  [`a: ${'['.repeat(50_000)}`, 'Line 1'],
  [`#${' '.repeat(800_000)}`, 'INVALID_INPUT'],
  ['defaults: { scanners: [{ type: snyk }] }', 'Snyk'],
  ['defaults: { recipe: { test: "x --token=hush" } }', 'credential'],
  ['channels: { chat: { kind: webhook } }', 'cannot change'],
  ['channels: { chat: { url: "https://a.example/hush" } }', 'channels.chat.url is not known'],
  ['channels: { chat: { origin: "https://a.example/hush" } }', 'The rest is a secret'],
  ['trackers: { jira: { tokenFrom: SUTURE_TOKEN } }', 'starts with SUTURE_SECRET_'],
  ['trackers: { b: { kind: jira-cloud, project: A, tokenFrom: SUTURE_SECRET_B } }', 'e-mail'],
])('refuses bad file %#, and quotes no secret', (text, cause) => {
  const refusal = refusalOf(text);
  expect(refusal).toContain(cause);
  expect(refusal).not.toContain('hush');
});

it('prunes nothing that the file still names', () => {
  expect(refusalOf('teams:\ngroups:\n  engineering: { role: viewer, teams: [Payments] }', { prune: true })).toContain(
    'Line 3: groups.engineering names something that the file leaves out',
  );
  expect(refusalOf('trackers:', { prune: true })).toContain('The workflow Criticals uses it');
});

it('needs a secret only to connect, checks it first, and shows it nowhere', () => {
  const { changes, digest } = plan(EMPTY, FILE, as('owner'));
  expect(digest).toBe(plan(EMPTY, FILE).digest);
  expect(changes.flatMap(({ variables }) => variables)).toEqual(Object.keys(SECRETS));
  expect(JSON.stringify(changes.map(({ steps: _steps, ...shown }) => shown))).not.toContain('hush');
  expect(refusalOf(FILE, as('owner', {}), EMPTY)).toContain('SUTURE_SECRET_JIRA is not set');
  const elsewhere = { ...SECRETS, SUTURE_SECRET_CHAT: 'https://other.example/hush' };
  expect(refusalOf(FILE, as('owner', elsewhere), EMPTY)).toContain('holds no URL at https://hooks.slack.com');
  const edit = 'channels: { chat: { events: [fix-waiting] } }\ntrackers: { jira: { project: eng } }';
  expect(titles(plan(FULL, edit, as('owner', {})))).toEqual(['change channels.chat']);
});

it('refuses all of a file if the caller may not make one of its changes', () => {
  expect(plan(FULL, FILE, as('administrator')).changes).toEqual([]);
  expect(refusalOf('groups: { a: { role: owner } }\norganisation: { selfApproval: no }', as('administrator'))).toMatch(
    /^FORBIDDEN\nLine 1: groups.a: The role administrator may not.*\nLine 2: organisation: Only an owner/,
  );
});
