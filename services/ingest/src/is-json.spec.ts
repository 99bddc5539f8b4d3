import * as fc from 'fast-check';
import { isJson } from './is-json.js';

function parses(bytes) {
  try {
    JSON.parse(bytes.toString());
    return true;
  } catch {
    return false;
  }
}

it('agrees with JSON.parse on JSON, whole or damaged', async () => {
  const scrap = fc.constantFrom(
    '',
    ...'\0\t\n\f\u00a0\uFEFF "\'\\,:[]{}+-.0xe',
    '//',
    '/**/',
    'NaN',
    'Infinity',
    '\\u1',
  );
  const property = fc.property(fc.json({ stringUnit: 'binary' }), fc.nat(), fc.nat(2), scrap, (json, at, cut, put) => {
    const [bytes, start] = [Buffer.from(json), at % (Buffer.byteLength(json) + 1)];
    const damaged = Buffer.concat([bytes.subarray(0, start), Buffer.from(put), bytes.subarray(start + cut)]);
    expect([isJson(bytes), isJson(damaged)]).toEqual([true, parses(damaged)]);
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
