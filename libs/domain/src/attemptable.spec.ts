import { filesInScopeOf, findingsToAttempt, nameOfTarget, obstacleTo, targetOf, targetsOf } from './attemptable.js';
import { requestOf } from './fixtures/answers.js';
import { codeFinding, finding } from './fixtures/findings.js';

it.each([
  ['node:18.1.0-alpine', 'node:18.20.4-alpine', null],
  ['docker.io/library/node:18', 'node:18.20', null],
  ['registry.test:5000/app:v0.3.1', 'registry.test:5000/app:v0.3.9', null],
  ['debian:bookworm-20230109', 'debian:bookworm-slim', null],
  ['node:18', 'node:20', 'across a major'],
  ['app:0.3.1', 'app:0.4.0', 'across a major'],
  ['debian:buster', 'debian:bookworm', 'across a major'],
  ['node:18', 'other:18', 'across a major'],
  ['node:18', null, 'names no base image'],
])('judges a move from %s to %s', (image, fixedImage, obstacle) => {
  const found = finding('CVE-1', 'zlib@1', { kind: 'container', image, fixedImage });
  expect(obstacleTo(found, requestOf())).toEqual(obstacle && expect.stringContaining(obstacle));
});

it('attempts nothing that is ignored, and past an obstacle only a dependency', () => {
  const blocked = finding('A', 'x@1', { obstacle: 'No fix.' });
  const findings = [blocked, finding('B', 'x@1', { ignored: 'Why.' }), codeFinding('C', 1, { obstacle: 'No hint.' })];
  expect(findingsToAttempt(requestOf(), findings)).toEqual([blocked]);
});

it("attempts a metered scanner's findings together, whatever their files", () => {
  const targets = (scanners) =>
    new Set(['a', 'b'].map((file) => targetOf(codeFinding('R', 1, { file, scanners, edits: [{}] })))).size;
  expect([targets(['Semgrep']), targets(['Semgrep', 'Snyk'])]).toEqual([2, 1]);
});

it("lets a fix follow the data flow into the pull request's files, but not Semgrep's", () => {
  const flow = ['changed.js', 'old.js'].map((file) => ({ file, line: 1 }));
  const scopeFor = (scanner) =>
    filesInScopeOf(codeFinding('R', 1, { flow, scanners: [scanner] }), new Set(['changed.js']));
  expect([scopeFor('Snyk'), scopeFor('Semgrep')]).toEqual([['app.js', 'changed.js'], ['app.js']]);
});

it('keeps the number of targets small however many findings there are, and gives the agent the worst', () => {
  const many = (fields) =>
    Array.from({ length: 3000 }, (_, index) => codeFinding('R', 1, { file: `f${index}`, ...fields }));
  const worst = codeFinding('R', 2, { severity: 'critical' });
  expect(targetsOf(requestOf(), many({ edits: [{}] }))).toHaveLength(16);
  const targets = targetsOf(requestOf(), [...many({}), worst]);
  expect([targets.length, targets[0]]).toEqual([100, targetOf(worst)]);
});

it('names each kind of target for a reader', () => {
  const flagged = { ...codeFinding(), file: 'src/a.js', line: 3, edits: [] };
  const findings = [flagged, { ...flagged, edits: [{}] }, { ...flagged, scanners: ['Snyk'] }];
  expect([...findings.map(targetOf), 'a/package-lock.json'].map(nameOfTarget)).toEqual([
    'src/a.js:3',
    'files with known fixes',
    "Snyk's code findings",
    'a/package-lock.json',
  ]);
});
