import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { addEncryptionKeys, ensureCredentials, readCredentials, readEncryptionKeys } from './credentials.js';
import { natsAccounts } from './permissions.js';

let home, dir, whole;
const file = (name) => join(dir, `${name}.json`);
const contents = () =>
  Object.fromEntries(readdirSync(dir).map((name) => [name, JSON.parse(readFileSync(join(dir, name), 'utf8'))]));
const unlist = (user) =>
  writeFileSync(file('public-keys'), JSON.stringify({ ...whole['public-keys.json'], [user]: undefined }));

beforeEach(async () => {
  home = mkdtempSync(join(tmpdir(), 'suture-credentials-'));
  dir = join(home, 'credentials');
  await ensureCredentials(dir);
  whole = contents();
});
afterEach(() => rmSync(home, { recursive: true }));

it.each([
  ['the public keys are lost', () => rmSync(file('public-keys'))],
  ['a crash left a service unlisted', () => unlist('fixer')],
])('keeps every secret, and derives the public keys, when %s', async (_, lose) => {
  lose();
  await ensureCredentials(dir);
  expect(contents()).toEqual(whole);
});

it.each(['fixer', 'setup'])('makes no new key for %s when it is lost along with the public keys', async (user) => {
  for (const name of ['public-keys', user]) rmSync(file(name));
  const left = contents();
  await expect(ensureCredentials(dir)).rejects.toThrow(`without ${file(user)}`);
  expect(contents()).toEqual(left);
});

it('gives all who add a service at once the same key', async () => {
  unlist('fixer');
  rmSync(file('fixer'));
  const seen = await Promise.all(
    Array.from({ length: 8 }, () => ensureCredentials(dir).then(() => readCredentials(dir, 'fixer'))),
  );
  expect(new Set(seen.map(({ privateKey }) => privateKey)).size).toBe(1);
  expect(Object.keys(contents())).toEqual(Object.keys(whole));
});

it('keeps both encryption keys that are added at once', async () => {
  await Promise.all([addEncryptionKeys(dir), addEncryptionKeys(dir)]);
  expect(await readEncryptionKeys(dir, 'settings')).toHaveLength(3);
});

it.each([
  ['is missing', () => rmSync(file('runs'))],
  ['is damaged', () => writeFileSync(file('runs'), '{ "natsPassword": hush }')],
  ['is damaged', () => writeFileSync(file('runs'), JSON.stringify({ ...whole['runs.json'], privateKey: 'hush' }))],
  ['does not hold the key', () => copyFileSync(file('fixer'), file('runs'))],
])('names a listed file that %s, and quotes none of it', async (fault, spoil) => {
  spoil();
  await ensureCredentials(dir);
  const { message } = await natsAccounts(dir, []).catch((error) => error);
  expect(message).toContain(`${file('runs')} ${fault}`);
  expect(message).not.toContain('hush');
});
