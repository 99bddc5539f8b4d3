import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const SCHEMA = 'services/gateway/schema.graphql';
const EVENTS = 'proto/suture/run/v1/run.proto';

// A copy, with no git history.
let dir;
beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), 'suture-contracts-'));
  for (const path of ['buf.yaml', 'proto', 'released', SCHEMA]) cpSync(path, join(dir, path), { recursive: true });
});
afterEach(() => rmSync(dir, { recursive: true }));

const check = (...args) =>
  spawnSync(process.execPath, [resolve('scripts/check-contracts.js'), ...args], { cwd: dir, encoding: 'utf8' });

function edit(path, from, to) {
  const text = readFileSync(join(dir, path), 'utf8');
  expect(text).toMatch(from);
  writeFileSync(join(dir, path), text.replace(from, to));
}

it('accepts a new field of an event and of the schema', () => {
  edit(EVENTS, /message RunEnded \{/, '$& string added = 999;');
  edit(SCHEMA, /type Run \{/, '$& added: String');
  expect(check()).toMatchObject({ status: 0, stderr: '' });
});

it('refuses a renamed field of an event and of the schema, until the release is renewed', () => {
  edit(EVENTS, /(message RunEnded \{[^}]*string )reason/, '$1why');
  edit(SCHEMA, /(type Run \{[^}]*? {2})traceId:/, '$1trace:');
  const { status, stderr } = check();
  expect(status).toBe(1);
  expect(stderr).toMatch(/RunEnded.*"reason" to "why"/);
  expect(stderr).toMatch(/Run\.traceId was removed/);
  expect([check('--renew').status, check().status]).toEqual([0, 0]);
});

it('fails when there is no release to compare with', () => {
  rmSync(join(dir, 'released/events.binpb'));
  expect(check()).toMatchObject({ status: 1, stderr: expect.stringContaining('events.binpb is missing') });
});
