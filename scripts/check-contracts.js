// Fails if proto/ or the GraphQL schema would break a client of the last release. With --renew, they become that release.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSchema, findBreakingChanges, parse, print, visit } from 'graphql';

const BUF = join(import.meta.dirname, '../node_modules/.bin/buf');
const SCHEMA = 'services/gateway/schema.graphql';
const RELEASED = { events: 'released/events.binpb', schema: 'released/schema.graphql' };
/** What buf exits with when it has found faults, and not failed. */
const FAULTS_FOUND = 100;

const missing = Object.values(RELEASED).find((path) => !existsSync(path));
if (process.argv.includes('--renew')) renew();
else if (missing) fail([`${missing} is missing, so there is nothing to compare with. Restore it from git.`]);
else {
  const breaks = [...eventBreaks(), ...schemaBreaks()];
  if (breaks.length > 0)
    fail([...breaks, 'That would break clients of the last release. See docs/development.md#contracts.']);
}

function renew() {
  mkdirSync('released', { recursive: true });
  buf('build', '--exclude-source-info', '-o', RELEASED.events);
  const bare = visit(parse(readFileSync(SCHEMA, 'utf8')), {
    StringValue: (_text, key) => (key === 'description' ? null : undefined),
  });
  writeFileSync(RELEASED.schema, `${print(bare)}\n`);
}

function eventBreaks() {
  return buf('breaking', '--against', RELEASED.events).split('\n').filter(Boolean);
}

function schemaBreaks() {
  const [released, now] = [RELEASED.schema, SCHEMA].map((path) => buildSchema(readFileSync(path, 'utf8')));
  return findBreakingChanges(released, now).map(({ description }) => `${SCHEMA}: ${description}`);
}

function buf(...args) {
  const { status, stdout, stderr, error } = spawnSync(BUF, args, { encoding: 'utf8' });
  if (status === 0 || (status === FAULTS_FOUND && stdout)) return stdout;
  throw new Error(`buf ${args[0]} failed: ${error?.message ?? stderr}`);
}

function fail(lines) {
  process.stderr.write(`${lines.join('\n')}\n`);
  process.exitCode = 1;
}
