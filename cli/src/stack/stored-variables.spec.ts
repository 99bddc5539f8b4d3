import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { storedVariables } from './stored-variables.js';

const dir = mkdtempSync(join(tmpdir(), 'suture-variables-'));
afterAll(() => rmSync(dir, { recursive: true }));

function read(text) {
  writeFileSync(join(dir, 'secrets.env'), text);
  return storedVariables(dir, ['secrets.env']);
}

it.each([
  ['KEY=abc#def', 'abc#def'],
  ['KEY=#abc', '#abc'],
  ['export KEY = a=b c # why', 'a=b c'],
  ['EMPTY= # later\n  # OTHER=1\nKEY=it\'s "so"', 'it\'s "so"'],
  ["\uFEFFKEY='a #b\r\n\\n'  # why\r\n", 'a #b\n\\n'],
  ['KEY="a\\nb"', 'a\nb'],
])('reads %j whole', (text, value) => {
  expect(read(text)).toEqual({ KEY: value });
});

it.each([
  ['KEY=-----BEGIN PRIVATE KEY-----\nhush\n-----END PRIVATE KEY-----', 2, 'gives KEY only the first line'],
  ['KEY=hush\nhush', 3, 'is not NAME=value'],
  ["KEY='hush\nOTHER='hush'", 2, 'opens a quote'],
  ['KEY="hush\\"hush"', 2, 'opens a quote'],
  ["KEY='hush'#hush", 2, 'opens a quote'],
])('refuses %j by its line, and quotes no value', (text, line, fault) => {
  expect(() => read(`A=1\n${text}`)).toThrow(`Line ${line} of ${join(dir, 'secrets.env')} ${fault}`);
  expect(() => read(text)).not.toThrow('hush');
});
