import * as fc from 'fast-check';
import { CasePullRequestSeenSchema, create, FixStage } from '#events';
import { objectionToWidening } from '../briefing.js';
import { Refusal } from '../decider.js';
import { SEVERITIES } from '../finding.js';
import { objectionToAutoMerge } from './auto-merge.js';
import { bandOf } from './band.js';
import { caseFile } from './case.js';
import { caseDesk } from './desk.js';
import { subjectOf } from './opening.js';
import { casePolicy } from './policy-change.js';
import { capIn, isAtLeast, LEVELS, levelOf, rulesIn } from './policy.js';

const CONTEXT = { actor: { kind: 'member', id: 'a', name: 'owner', role: 'owner' }, nowMs: 1000 };
const SEEDED = { seed: 9, numRuns: 300 };
const FINDING = { source: 'finding', repositoryId: 'shop', title: 'A', severity: 'high', findingKind: 'code' };
const severity = fc.constantFrom(...SEVERITIES);

function after(decider, state, ...commands) {
  return commands.reduce((before, command) => {
    const decision = decider.decide(command, before, CONTEXT);
    return decision instanceof Refusal ? before : decision.reduce(decider.evolve, before);
  }, state);
}
const opened = (...reports) =>
  after(caseFile, undefined, ...reports.map((report) => ({ type: 'Open', caseId: 'a', report })));
const policyAfter = (...commands) => after(casePolicy, casePolicy.initial, ...commands);
const gateOf = (policy, leftUsd = 10) => ({ policy, cap: { day: '2027-01-04', limitUsd: 10, leftUsd } });

function scoped(report, method) {
  const scoping = after(caseFile, opened(report), { type: 'Scope' });
  return after(caseFile, scoping, { type: 'TakeBrief', scopeId: scoping.scoping.scopeId, briefBlob: 'brief', method });
}

it('counts each occurrence once, and takes the worst severity of an incident', async () => {
  const reports = fc.array(fc.record({ severity, occurrence: fc.constantFrom('a', 'b', 'c') }), { minLength: 1 });
  const property = fc.property(reports, (all) => {
    const state = opened(...all.map((each) => ({ source: 'incident', title: 'Down', ...each })));
    const firsts = [...Map.groupBy(all, ({ occurrence }) => occurrence).values()].map(([first]) => first.severity);
    expect([state.repeatCount + 1, state.severity]).toEqual([
      firsts.length,
      SEVERITIES.find((it) => firsts.includes(it)),
    ]);
  });
  await fc.assert(property, SEEDED);
});

it('takes a key for a repeat only within one source and repository', () => {
  const report = { source: 'incident', repositoryId: 'shop', title: 'Down', severity: 'high' };
  const subjects = [
    report,
    { ...report, title: 'Slow' },
    { ...report, repositoryId: 'api' },
    { ...report, source: 'agent-incident' },
  ];
  expect(new Set(subjects.map((each) => subjectOf(each, 'KEY'))).size).toBe(3);
  expect(subjectOf({ ...report, title: 'DOWN' })).toBe(subjectOf(report));
});

it('builds by hand behind the same gate as unattended, and unattended only when that is armed and the class allows', async () => {
  const setting = fc.record({
    own: severity,
    floor: severity,
    watchOnly: fc.boolean(),
    autoBuild: fc.boolean(),
    level: fc.constantFrom(...LEVELS),
    method: fc.constantFrom('codemod', 'agent'),
    leftUsd: fc.constantFrom(0, 1),
  });
  const property = fc.property(setting, ({ own, floor, watchOnly, autoBuild, level, method, leftUsd }) => {
    const policy = policyAfter(
      { type: 'Configure', change: { floor, autoBuild, levels: [{ fixClass: `code-${method}`, level }] } },
      { type: 'Narrow', change: { repositoryId: 'shop', watchOnly } },
    );
    const [state, gate] = [scoped({ ...FINDING, severity: own }, method), gateOf(policy, leftUsd)];
    const byHand = after(caseFile, state, { type: 'Build', gate });
    const alone = after(caseFile, state, { type: 'Proceed', step: 'build', gate });
    const isHeld = watchOnly || !isAtLeast(own, floor) || (method === 'agent' && leftUsd === 0);
    expect([Boolean(byHand.build), Boolean(alone.build), bandOf(alone) === 'held-by-policy']).toEqual([
      !isHeld && level !== 'never',
      !isHeld && autoBuild && (level === 'build' || level === 'auto'),
      isHeld,
    ]);
  });
  await fc.assert(property, SEEDED);
});

describe('a step that is out of turn', () => {
  const gate = gateOf(casePolicy.initial);
  const [SCOPE, BUILD, MOVE] = [
    { type: 'Scope' },
    { type: 'Build', gate },
    { type: 'Edit', change: { repositoryId: 'api', branch: 'main' } },
  ];
  const INCIDENT = { source: 'incident', repositoryId: 'shop', title: 'Down', severity: 'high' };
  const codesOf = (state, ...commands) => commands.map((it) => caseFile.decide(it, state, CONTEXT).code);

  it('is refused until the case has a repository', () => {
    const state = opened({ ...INCIDENT, repositoryId: '' });
    expect(codesOf(state, SCOPE, BUILD)).toEqual(['NO_REPOSITORY', 'NO_REPOSITORY']);
    expect(codesOf(after(caseFile, state, MOVE), SCOPE, BUILD)).toEqual([undefined, undefined]);
  });

  it('is refused while the case is being scoped or built', () => {
    expect(codesOf(after(caseFile, opened(INCIDENT), SCOPE), MOVE)).toEqual(['CASE_BUSY']);
    const building = after(caseFile, scoped(INCIDENT, 'agent'), BUILD);
    expect(codesOf(building, SCOPE, BUILD, MOVE)).toEqual(['CASE_BUSY', 'CASE_BUSY', 'CASE_BUSY']);
  });

  it('widens no brief that is missing, or that is being replaced', () => {
    const briefed = scoped(INCIDENT, 'agent');
    const states = [opened(INCIDENT), briefed, after(caseFile, briefed, SCOPE)];
    expect(states.map((it) => objectionToWidening(it)?.code)).toEqual(['NO_BRIEF', undefined, 'CASE_BUSY']);
  });
});

describe('a build that the cap cuts short', () => {
  const gate = gateOf(casePolicy.initial, 0.01);
  const building = () => after(caseFile, scoped(FINDING, 'agent'), { type: 'Build', gate });

  it('is held, and goes on with the next day or a higher cap', () => {
    const held = after(caseFile, building(), { type: 'FallShort', gate }, { type: 'Review', gate });
    expect([bandOf(held), held.held, caseFile.decide({ type: 'Build', gate }, held, CONTEXT).code]).toEqual([
      'held-by-policy',
      'cap-reached',
      'CAP_REACHED',
    ]);
    for (const change of [{ day: '2027-01-05' }, { limitUsd: 20 }]) {
      const reviewed = after(caseFile, held, { type: 'Review', gate: { ...gate, cap: { ...gate.cap, ...change } } });
      expect(reviewed).toMatchObject({ held: undefined, build: { running: true } });
    }
  });

  it('says so too when it was to make its branch anew, which stays', () => {
    const pullRequest = create(CasePullRequestSeenSchema, { branch: 'suture/a', stage: FixStage.OPEN });
    const facts = { running: false, awaitsApproval: false, pullRequest, verdicts: [] };
    const steps = ['Build', 'FallShort', 'Review'].map((type) => ({ type, gate }));
    const stopped = after(caseFile, building(), { type: 'Follow', facts }, ...steps);
    expect(stopped).toMatchObject({ pullRequest, build: { running: false }, setback: { code: 'CAP_REACHED' } });
    expect(caseFile.decide({ type: 'Scope' }, stopped, CONTEXT)).toMatchObject({
      code: 'ALREADY_BUILT',
      message: expect.stringContaining('in the branch suture/a.'),
    });
  });
});

it('never has a repository looser than its organisation, nor a class at auto with the switch off', async () => {
  const command = fc.oneof(
    fc.record({ floor: severity }).map((change) => ({ type: 'Configure', change })),
    fc
      .record({ repositoryId: fc.constant('shop'), floor: severity, capPercent: fc.nat(100) })
      .map((change) => ({ type: 'Narrow', change })),
    fc.constant({ type: 'Configure', change: { levels: [{ fixClass: 'code-agent', level: 'auto' }] } }),
    fc.boolean().map((on) => ({ type: 'Switch', on })),
  );
  const property = fc.property(fc.array(command), (commands) => {
    const policy = policyAfter(...commands);
    expect([isAtLeast(rulesIn(policy, 'shop').floor, policy.floor), capIn(policy, 'shop', 10) <= 10]).toEqual([
      true,
      true,
    ]);
    expect(levelOf(policy, 'code-agent') !== 'auto' || policy.autoRemediation.on).toBe(true);
    const again = after(
      casePolicy,
      policy,
      { type: 'Switch', on: true },
      { type: 'Switch', on: false },
      { type: 'Switch', on: true },
    );
    expect(levelOf(again, 'code-agent')).toBe('build');
  });
  await fc.assert(property, SEEDED);
});

it('merges nothing alone in a case whose fix a person has rejected', () => {
  const raise = { type: 'Configure', change: { levels: [{ fixClass: 'code-codemod', level: 'auto' }] } };
  const [policy, state] = [policyAfter(raise, { type: 'Switch', on: true }), scoped(FINDING, 'codemod')];
  const codes = [[], [{ reason: 'No' }]].map(
    (rejections) => objectionToAutoMerge({ ...state, rejections }, policy)?.code,
  );
  expect(codes).toEqual([undefined, 'NOT_AUTO']);
});

it('drops a class once for each recurrence', () => {
  const raise = { type: 'Configure', change: { levels: [{ fixClass: 'code-agent', level: 'auto' }] } };
  const drop = { type: 'Drop', fixClass: 'code-agent', caseId: 'a', cause: 'recurrence', causeId: 'one' };
  expect(
    [policyAfter(raise, drop), policyAfter(raise, drop, raise, drop)].map(({ levels }) => levels['code-agent']),
  ).toEqual(['build', 'auto']);
});

it('gives out no more places than the limit', async () => {
  const place = fc.record({
    step: fc.constantFrom('scope', 'build'),
    caseId: fc.constantFrom(...'abcdef'),
    revision: fc.nat(2),
  });
  const command = fc.record({ type: fc.constantFrom('Take', 'Take', 'Free'), place, limit: fc.constant(3) });
  const property = fc.property(fc.array(command, { size: 'medium' }), (commands) => {
    const building = after(caseDesk, [], ...commands).filter(({ step }) => step === 'build');
    expect([building.length <= 3, new Set(building.map(({ caseId }) => caseId)).size]).toEqual([true, building.length]);
  });
  await fc.assert(property, SEEDED);
});
