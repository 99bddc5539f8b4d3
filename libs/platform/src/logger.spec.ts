import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { JsonLogger } from './logger.js';

it.each([
  ['Gitea refused a-long-token.', 'Gitea refused ***.'],
  ['Unknown key collector-key for team a', 'Unknown key *** for team a'],
  ['Cannot reach postgres://app:p@ss@db/suture', 'Cannot reach postgres://***@db/suture'],
  [`authorization: Bearer ${'x'.repeat(30)} failed`, 'authorization: Bearer *** failed'],
  [`ghs_${'x'.repeat(36)} and suture_${'x'.repeat(43)}`, '*** and ***'],
  [`PRIVATE KEY-----\n${'x'.repeat(64)}\n-----END`, 'PRIVATE KEY-----***-----END'],
  ['No on at https://host/@scope/name for suture_rebuild', 'No on at https://host/@scope/name for suture_rebuild'],
])('logs %j as %j', (message, logged) => {
  const dir = mkdtempSync(join(tmpdir(), 'suture-log-'));
  const variables = {
    SUTURE_GITEA_TOKEN: 'a-long-token',
    OTEL_EXPORTER_OTLP_HEADERS: 'x-team=a, x-api-key=collector-key',
    SHORT_KEY: 'on',
    SUTURE_HOST: 'https://host',
  };
  new JsonLogger('info', join(dir, 'log'), variables).error(new Error(message), 'test');
  const { msg } = JSON.parse(readFileSync(join(dir, 'log'), 'utf8'));
  rmSync(dir, { recursive: true });
  expect(msg).toBe(logged);
});
