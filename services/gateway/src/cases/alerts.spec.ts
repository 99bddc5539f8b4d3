import * as fc from 'fast-check';
import { OpenCaseInput } from '#commands';
import { validated } from '#log';
import { incidentsIn } from './alerts.js';

const alert = (labels, more) => ({ status: 'firing', startsAt: '2027-01-04T09:30:00.123456789Z', labels, ...more });
const ERRORS = { alertname: 'HighErrors', job: 'shop', env: 'production' };

it('makes one incident of the instances of an alert, at their worst severity, and none of what is resolved', () => {
  const alerts = [
    alert({ ...ERRORS, instance: 'a', severity: 'warning' }, { annotations: { summary: 'Over 5%' } }),
    alert({ ...ERRORS, instance: 'b', severity: 'Critical' }, { startsAt: '2027-01-04T09:00:00+01:00' }),
    alert({ ...ERRORS, env: 'staging' }, { annotations: null, generatorURL: 'javascript:alert(1)' }),
    alert({ alertname: 'Over' }, { status: 'resolved' }),
  ];
  expect(incidentsIn({ alerts })).toMatchObject([
    { title: 'HighErrors: Over 5%', service: 'shop', severity: 'critical', text: expect.stringContaining('"b"') },
    { title: 'HighErrors', environment: 'staging', severity: 'high', url: undefined },
  ]);
});

it('knows the same firing in any order, and a new one as a repeat', () => {
  const [a, b] = ['a', 'b'].map((instance) => alert({ ...ERRORS, instance }));
  const [first, reordered, later] = [[a, b], [b, a], [{ ...a, startsAt: '2027-01-05T00:00:00Z' }]].map(
    (alerts) => incidentsIn({ alerts })[0],
  );
  expect(reordered).toMatchObject({ key: first.key, occurrence: first.occurrence });
  expect([later.key, later.occurrence === first.occurrence]).toEqual([first.key, false]);
});

it('names what is wrong with another body', () => {
  expect(() => incidentsIn({ alerts: [{ status: 'firing' }] })).toThrow(/alerts\[0\]\.startsAt/);
  expect(() => incidentsIn(undefined)).toThrow("not a message of Alertmanager's");
});

it('gives input that opens a case, whatever an alert holds', async () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('\ud800', 'x'.repeat(60_000), '\n', 'http://a b'),
  );
  const words = fc.dictionary(fc.constantFrom('alertname', 'service', 'env', 'summary', 'severity', '__proto__'), text);
  await fc.assert(
    fc.property(words, words, text, (labels, annotations, generatorURL) => {
      const [{ repository: _named, ...input }] = incidentsIn({
        alerts: [alert(labels, { annotations, generatorURL })],
      });
      expect(validated(OpenCaseInput, input).title).not.toBe('');
    }),
    { seed: 9, numRuns: 200 },
  );
});
