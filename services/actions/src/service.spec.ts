import 'reflect-metadata';
import { Logger } from '@nestjs/common';
import { AddRunner, COMMANDS, DefineAction, ProposeAction } from '#commands';
import { action, caseFile, deriveId, HOUR_MS, recoveryWindow } from '#domain';
import { Clock, Commands, Log } from '#log';
import { readConfig, startService } from '#platform';
import { eventually } from '#testing';
import { LEASE_MS, startTestBus } from '../../../libs/log/src/fixtures/test-bus.js';
import { actions } from './service.js';

const ADMINISTRATOR = { kind: 'member', id: 'ada', name: 'ada', role: 'administrator', teamRepositoryIds: [] };

let nats, service, gateway, cases, recovery, runnerId;
let skippedMs = 0;
const send = (type, input) => gateway.send(type, input, { actor: ADMINISTRATOR });

beforeAll(async () => {
  Logger.overrideLogger(false);
  nats = await startTestBus(COMMANDS);
  service = await startService(actions, readConfig(nats.env), new Clock());
  gateway = new Commands((await nats.as('gateway')).bus);
  ({ log: cases } = await nats.as('cases'));
  recovery = new Log((await nats.as('recovery')).bus, { nowMs: () => Date.now() + skippedMs }, LEASE_MS);
  ({ id: runnerId } = await send(AddRunner, { name: 'host', tokenHash: 'a'.repeat(64) }));
  await send(DefineAction, { runnerId, name: 'undo', command: 'echo undo' });
  await send(DefineAction, { runnerId, name: 'restart', command: 'echo restart', windowHours: 1, rollback: 'undo' });
}, 120_000);

afterAll(async () => {
  await service.close();
  await nats.stop();
});

/** An incident whose action's window has elapsed and passed. The test plays `cases`, and so says when that hears. */
async function passedWindow(title) {
  const [caseId, windowId] = [deriveId('case', title), deriveId('window', title)];
  await cases.execute(caseFile, caseId, {
    type: 'Open',
    caseId,
    report: { source: 'incident', title, severity: 'high' },
  });
  const { id: actionId } = await send(ProposeAction, { caseId, runnerId, name: 'restart' });
  const decide = async (command) => (await recovery.execute(recoveryWindow, windowId, command)).state;
  await decide({ type: 'Open', subject: { caseId, digest: 'sha256:a', source: 'action', actionId }, hours: 1 });
  const check = { key: 'look', kind: 'person', name: 'Look', status: 'pass', pointer: 'https://logs.example/1' };
  const { deployment } = await decide({ type: 'Record', check });
  skippedMs += HOUR_MS;
  let window = await decide({ type: 'Close', probes: [], deployedSinceMs: deployment.recordedAtMs });
  return {
    fail: async () => (window = await decide({ type: 'FollowAction', status: 'failed' })),
    tellCase: async () => (await cases.execute(caseFile, caseId, { type: 'Watch', windowId, window })).state,
    rollback: async () => (await cases.read(action, deriveId('action', windowId)))?.proposed,
  };
}

it('proposes the rollback after a late failure, though it hears of that before the resolved case does', async () => {
  const [resolved, open] = [await passedWindow('Resolved'), await passedWindow('Open')];
  const proposed = { name: 'undo', source: 'window', rationale: expect.stringContaining('reported it as failed') };
  expect(await resolved.tellCase()).toMatchObject({ ended: { resolved: true } });

  await resolved.fail();
  // Once a later failure has its answer, the service has heard of the first.
  await open.fail();
  await eventually(async () => expect(await open.rollback()).toMatchObject(proposed));
  expect(await resolved.rollback()).toBeUndefined();

  await resolved.tellCase();
  await eventually(async () => expect(await resolved.rollback()).toMatchObject(proposed));
});
