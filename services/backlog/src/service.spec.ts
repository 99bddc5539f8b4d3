import 'reflect-metadata';
import { Logger } from '@nestjs/common';
import { COMMANDS } from '#commands';
import { RELEASE_WATCH_ID, releaseWatch } from '#domain';
import { Clock } from '#log';
import { readConfig, startService } from '#platform';
import { eventually } from '#testing';
import { startTestBus } from '../../../libs/log/src/fixtures/test-bus.js';
import { backlog } from './service.js';

it('makes its first check of releases, and logs no error, before there are read models', async () => {
  const errors = [];
  Logger.overrideLogger({ log: () => {}, warn: () => {}, error: (message) => errors.push(message) });
  await using stack = new AsyncDisposableStack();
  const nats = stack.adopt(await startTestBus(COMMANDS), (it) => it.stop());
  // The folder has no server's socket, so any query fails, as it does while the tables are not made.
  const SUTURE_DATABASE_URL = `postgres://postgres@${encodeURIComponent(nats.dir)}/postgres`;
  const config = readConfig({ ...nats.env, SUTURE_DATABASE_URL });
  stack.adopt(await startService(backlog, config, new Clock()), (it) => it.close());
  const { log } = await nats.as('backlog');

  await eventually(async () =>
    expect(errors[0] ?? (await log.read(releaseWatch, RELEASE_WATCH_ID)).last).toBeDefined(),
  );
  expect(errors).toEqual([]);
}, 120_000);
