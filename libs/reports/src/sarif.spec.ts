import * as fc from 'fast-check';
import { CLEAN, EVERY_KIND, filledWith, inCode, MIXED, reported } from './fixtures/results.js';
import { faultsOf } from './fixtures/sarif-schema.js';
import { renderSarif } from './sarif.js';

const runOf = (result) => JSON.parse(renderSarif(result)).runs[0];

it('validates against the SARIF 2.1.0 schema, whatever the names hold', async () => {
  expect(faultsOf({ version: '2.1.0', runs: [{ tool: {} }] })).not.toEqual([]);

  for (const result of [CLEAN, EVERY_KIND]) expect(faultsOf(JSON.parse(renderSarif(result)))).toEqual([]);
  const unit = fc.constantFrom(...' %#?[]{}|^`\\:/@é\n"', '\uD800', 'a');
  const property = fc.property(fc.string({ unit, minLength: 1 }), (text) => {
    expect(faultsOf(JSON.parse(renderSarif(filledWith(text))))).toEqual([]);
  });
  await fc.assert(property, { seed: 1 });
});

it('gives a finding in code its lines, its flow, its weakness and its guidance', () => {
  expect(runOf({ ...CLEAN, findings: [inCode({ outcome: 'ignored', reason: 'Unused.' })] })).toMatchObject({
    tool: {
      driver: {
        rules: [
          {
            help: { text: 'Pass values as parameters.' },
            helpUri: 'https://rules.example/sql',
            properties: { tags: ['security', 'code', 'external/cwe/cwe-89'] },
          },
        ],
      },
    },
    results: [
      {
        locations: [{ physicalLocation: { region: { startLine: 7, endLine: 9 } } }],
        codeFlows: [
          { threadFlows: [{ locations: [{ location: { physicalLocation: { region: { startLine: 3 } } } }] }] },
        ],
        suppressions: [{ status: 'accepted', justification: 'Unused.' }],
      },
    ],
  });
});

it("links a public advisory to OSV, and not a private export's", () => {
  const findings = ['PYSEC-2024-1', 'ACME-1'].map((rule) =>
    reported({ rule, fingerprint: rule, outcome: 'no-automatic-fix' }),
  );
  const { rules } = runOf({ ...CLEAN, findings }).tool.driver;
  expect(Object.fromEntries(rules.map(({ id, helpUri }) => [id, helpUri ?? null]))).toEqual({
    'PYSEC-2024-1': 'https://osv.dev/vulnerability/PYSEC-2024-1',
    'ACME-1': null,
  });
});

it('lists what remains as results, and what was not scanned as notifications', () => {
  expect(runOf(MIXED)).toMatchObject({
    tool: { driver: { name: 'Suture', rules: [{ id: 'GHSA-2', properties: { 'security-severity': '2.0' } }] } },
    results: [
      {
        ruleId: 'GHSA-2',
        level: 'note',
        message: { text: 'glob@2.0.0: Slow pattern. No fixed version exists.' },
        locations: [
          { physicalLocation: { artifactLocation: { uri: 'package-lock.json' }, region: { startLine: 30 } } },
        ],
        partialFingerprints: { 'sutureFinding/v1': 'f2' },
      },
    ],
    invocations: [
      {
        executionSuccessful: true,
        toolExecutionNotifications: [
          { level: 'warning', locations: [{ physicalLocation: { artifactLocation: { uri: 'my%20api/Gemfile' } } }] },
          { level: 'warning', message: { text: 'It is out of step with its manifest.' } },
        ],
      },
    ],
  });
});

it.each([{ failure: 'No.' }, { notScanned: [{ file: 'a', reason: 'Broken.', supported: true }] }])(
  'is not a successful run with %j',
  (fields) => {
    expect(runOf({ ...CLEAN, ...fields }).invocations).toMatchObject([
      { executionSuccessful: false, toolExecutionNotifications: [{ level: 'error' }] },
    ]);
  },
);

it('describes a rule once, and makes no link of its title', () => {
  const { tool, results } = runOf({ ...CLEAN, findings: [reported({ title: '[a](b)' }), reported({ id: 'f3' })] });
  expect(tool.driver.rules).toHaveLength(1);
  expect(results[0].message.text).toContain(String.raw`\[a\](b)`);
});
