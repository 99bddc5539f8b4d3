import 'reflect-metadata';
import { Logger } from '@nestjs/common';
import { COMMANDS } from '#commands';
import { DAY_MS } from '#domain';
import { readConfig, startService } from '#platform';
import { eventually } from '#testing';
import { startTestBus } from '../../../libs/log/src/fixtures/test-bus.js';
import { runs } from './service.js';

it('sweeps the blobs a week after its first start, though it restarts in between', async () => {
  const said = [];
  Logger.overrideLogger({ log: (message) => said.push(message), warn: () => {}, error: () => {} });
  await using stack = new AsyncDisposableStack();
  const nats = stack.adopt(await startTestBus(COMMANDS), (it) => it.stop());
  const startOn = (day) => startService(runs, readConfig(nats.env), { nowMs: () => Date.now() + day * DAY_MS });

  for (const day of [0, 4]) await (await startOn(day)).close();
  stack.adopt(await startOn(7), (it) => it.close());
  await eventually(() => expect(said).toContain('Blobs that have expired and were deleted: 0'));
}, 120_000);
