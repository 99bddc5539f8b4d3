import { PassThrough } from 'node:stream';
import * as fc from 'fast-check';
import { MAX_OUTPUT_LENGTH } from '#domain';
import { Output, secretsIn } from './output.js';

const SECRET = 'QQQQ-WWWW-QQQQ';

/** Each write is `[stream, text]`. */
function shown(...writes) {
  const [output, streams] = [new Output(), [new PassThrough(), new PassThrough()]];
  for (const stream of streams) output.read(stream);
  for (const [nth, text] of writes) streams[nth].emit('data', text);
  return output.masked([SECRET]);
}

it('masks a secret that comes in pieces, between colours and the other stream', () => {
  expect(shown([0, 'is QQQQ-\u001B[1mWW'], [1, 'warning\r\n'], [0, 'WW-QQQQ\0\n'])).toBe('warning\nis [removed]\n');
});

it('keeps the start and the end within the limit, and no part of a secret wherever the cut falls', async () => {
  const check = (shift, lines, end) => {
    const text = `first ${'.'.repeat(shift)}${`${SECRET} ${'.'.repeat(20)}${end}`.repeat(lines)}last`;
    const output = shown(...text.match(/[^]{1,9973}/g).map((chunk) => [0, chunk]));
    expect(output.length).toBeLessThanOrEqual(MAX_OUTPUT_LENGTH);
    expect(output).toMatch(/^first [^QW]*left out[^QW]*last$/);
  };
  const lines = fc.constantFrom(2500, 7000, 12_000);
  await fc.assert(fc.property(fc.nat(40), lines, fc.constantFrom('\n', ' '), check), { seed: 10, numRuns: 15 });
});

it('knows secret variables by their names', () => {
  const env = { GH_TOKEN: 'a', PGPASSWORD: 'b', DD_API_KEY: 'c', PATH: 'd', KUBECONFIG: 'e', DSN: 'f' };
  expect(secretsIn(env, ['DSN'])).toEqual(['a', 'b', 'c', 'f']);
  expect(secretsIn({ MYSQL_PWD: 'a', SSHPASS: 'b', PWD: 'c', OLDPWD: 'd' })).toEqual(['a', 'b']);
  expect(() => secretsIn(env, ['DNS'])).toThrow('not set');
});
