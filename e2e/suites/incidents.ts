import { FIVE_PASSES, openCase, statusesOf } from '../fixtures/cases.js';
import { mutate } from '../fixtures/mutate.js';

const FAULT = 'sum(list) / list.length';
const FAILURE = 'an empty list must average to zero';
const WORKFLOW = '.github/workflows/test.yml';
const stats = (average) =>
  `const sum = (list) => list.reduce((a, b) => a + b, 0);\nexports.average = (list) => ${average};\n`;
const testOf = (body) => `const assert = require('assert');
const stats = require('../stats.js');
require('node:test')('averages', () => ${body});\n`;

export function describeIncidents(getWorld, getModel) {
  it("builds an incident's fix to a model's brief, proves it on the introducing commit, and waits for a person", async () => {
    const [world, model] = [getWorld(), getModel()];
    const files = {
      'package.json': '{ "name": "app" }',
      'stats.js': stats('sum(list) / (list.length || 1)'),
      'test/old.test.js': testOf('assert.equal(stats.average([2]), 2)'),
      [WORKFLOW]: 'on: push\n',
    };
    const { id, forge } = await world.repository(files, { recipe: { install: 'true', test: 'node --test' } });
    await forge.pushTo('main', { 'stats.js': stats(FAULT) });
    const testFile = 'test/empty.test.js';
    const brief = {
      rootCause: 'It divides by zero.',
      files: ['stats.js', WORKFLOW],
      testFile,
      doneWhen: 'It is 0.',
      notInScope: [],
    };
    model.script('Write the brief', JSON.stringify(brief));
    const attempt = (assertion) => [
      [
        { tool: 'edit_file', input: { path: 'stats.js', old_text: FAULT, new_text: 'sum(list) / (list.length || 1)' } },
        { tool: 'write_file', input: { path: testFile, content: testOf(`assert.ok(${assertion}, '${FAILURE}')`) } },
        { tool: 'submit_proof', input: { failure: FAILURE, guard_file: 'stats.js', guard_text: FAULT } },
      ],
      'Fixed.',
    ];
    model.script('Build to this brief', ...attempt('stats'), ...attempt('stats.average([]) === 0'));
    const policy = (input) => mutate(world, `configureCasePolicy(input: { ${input} })`);

    const own = await openCase(world, `title: "The average in stats.js is NaN" repositoryId: "${id}"`, forge);
    await policy('briefsADay: 0');
    await own.ask('scope');
    await own.until({ setback: { code: 'BRIEF_LIMIT' }, costUsd: 0 });
    await policy('briefsADay: 25');
    await own.ask('scope');
    const scoped = await own.until({ phase: 'SCOPED', brief: { files: ['stats.js'], withheld: [{ path: WORKFLOW }] } });
    await world.cli('cases', 'widen', own.id, '--allow', 'ci-files');
    await own.until({ brief: { files: expect.arrayContaining([WORKFLOW]), withheld: [] } });

    await own.ask('build');
    const built = await own.verified();
    expect(statusesOf(built)).toBe(FIVE_PASSES);
    expect(built.attempts).toEqual([
      { number: 1, objections: [expect.stringContaining('does not fail on the old code')] },
      { number: 2, objections: [] },
    ]);
    expect(built.checks[2].evidence).toContainEqual({ title: expect.stringMatching(/introducing commit|old code/) });
    expect([scoped.costUsd > 0, built.costUsd > scoped.costUsd]).toEqual([true, true]);
    await own.approve();
    await own.until({ merge: { approved: true } });
    expect(forge.git.read('main', testFile)).toContain(FAILURE);
  }, 120_000);
}
