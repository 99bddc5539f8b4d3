import 'reflect-metadata';
import { setTimeout as sleep } from 'node:timers/promises';
import { jest } from '@jest/globals';
import { Controller, Logger, Module } from '@nestjs/common';
import { IsString } from 'class-validator';
import { feed, inboxOf, refuse } from '#domain';
import { AdvisoriesIndexedSchema, create } from '#events';
import {
  Bus,
  Clock,
  Commands,
  currentCause,
  Deliveries,
  follow,
  OnCommand,
  OnDelivery,
  OnEvent,
  OnTimer,
  replayMessageOf,
  Timers,
} from '#log';
import { readConfig, startService } from '#platform';
import { eventually } from '#testing';
import { LEASE_MS, startTestBus } from './fixtures/test-bus.js';

const DAY_MS = 86_400_000;

class EchoInput {
  @IsString()
  repositoryId;
}
const Echo = {
  name: 'Echo',
  owner: 'runs',
  senders: ['gateway', 'fixer'],
  authority: { permission: 'start-fixes', repositoryOf: ({ repositoryId }) => repositoryId },
  input: EchoInput,
};
const member = (role) => ({ actor: { kind: 'member', name: 'member', role, teamRepositoryIds: ['ours'] } });

const behaviours = new Map();
const fired = [];

@Controller()
class Handlers {
  @OnEvent(AdvisoriesIndexedSchema)
  event({ ecosystem }) {
    return behaviours.get(ecosystem)();
  }

  @OnCommand(Echo)
  async command(input, { actor }) {
    await behaviours.get(input.repositoryId)?.();
    return { ...input, role: actor.role };
  }

  @OnTimer('alarm')
  async timer(id) {
    if (fired.push(id) === 1) await timers.set('alarm', id, 0);
  }
}

@Module({ controllers: [Handlers] })
class TestModule {}

@Controller()
class DeliveryHandlers {
  @OnDelivery()
  delivery({ event, id }) {
    return behaviours.get(event)(id);
  }
}

@Module({ controllers: [DeliveryHandlers] })
class DeliveryModule {}

let nats, timers, service, gateway, scanner;
let aheadMs = 0;

function start() {
  return startService({ name: 'runs', module: TestModule, concurrency: 4 }, readConfig(nats.env), {
    nowMs: () => Date.now() + aheadMs,
  });
}

function emit(name, behaviour) {
  behaviours.set(name, behaviour);
  const indexed = create(AdvisoriesIndexedSchema, { ecosystem: name });
  return scanner.log.execute({ ...feed, decide: () => [indexed] }, name, undefined);
}

async function parked(after, matches) {
  for await (const { events } of follow((await nats.as('projector')).bus, after, AbortSignal.timeout(30_000))) {
    const found = events.find(({ event }) => matches(event));
    if (found) return found;
  }
}

const parkedAt = (sequence) => parked(sequence, (event) => event.sequence === sequence);

beforeAll(async () => {
  Logger.overrideLogger(false);
  nats = await startTestBus([Echo]);
  [service, scanner] = await Promise.all([start(), nats.as('scanner')]);
  gateway = new Commands((await nats.as('gateway')).bus);
}, 300_000);
afterAll(async () => {
  await service.close();
  await nats.stop();
});

describe('events', () => {
  it('are handled once when the handler is slow, and block no others meanwhile', async () => {
    const calls = [];
    await emit('slow', async () => {
      calls.push('slow began');
      await sleep(LEASE_MS * 2.5);
      calls.push('slow ended');
    });
    await emit('quick', () => calls.push('quick'));
    await eventually(() => expect(calls).toContain('slow ended'));
    expect(calls).toEqual(['slow began', 'quick', 'slow ended']);
  });

  it('wait for a leader that is behind the node that delivered them, so that a handler reads its own event', async () => {
    const { bus, log } = await nats.as('runs');
    const streams = Object.getPrototypeOf(bus.manager.streams);
    const { getMessage } = streams;
    let lookedBehind = 0;
    jest.spyOn(Bus.prototype, 'isClustered', 'get').mockReturnValue(true);
    jest.spyOn(streams, 'getMessage').mockImplementation(async function (...request) {
      const message = await getMessage.apply(this, request);
      return message?.subject.includes('.behind.') && ++lookedBehind <= 3 ? null : message;
    });
    const counts = [];
    const counting = { ...feed, initial: 0, evolve: (count) => count + 1 };
    await emit('behind', async () => counts.push(await log.read(counting, 'behind')));
    await eventually(() => expect(counts).toHaveLength(1)).finally(() => jest.restoreAllMocks());
    expect(counts).toEqual([1]);
  });

  it('are tried again after a failure', async () => {
    let calls = 0;
    await emit('flaky', () => (++calls < 3 ? Promise.reject(new Error('not yet')) : undefined));
    await eventually(() => expect(calls).toBe(3));
  });

  it('are parked with the cause when they keep failing, and can be replayed', async () => {
    const { sequence } = await emit('broken', () => Promise.reject(new Error('the disk is full')));
    const { aggregateId: id, event } = await parkedAt(sequence);
    expect(event).toMatchObject({ service: 'runs', error: 'the disk is full' });

    const replay = () => gateway.send(replayMessageOf('runs'), { id }, member('administrator'));
    await expect(replay()).rejects.toMatchObject({ code: 'FAILED_AGAIN' });
    behaviours.set('broken', () => {});
    await replay();
    expect(await scanner.log.read(inboxOf('runs'), id)).toBeUndefined();
  });

  it('are parked at once when trying again cannot help', async () => {
    let calls = 0;
    await parkedAt((await emit('refused', () => (calls++, Promise.reject(refuse('GONE', 'It is gone.'))))).sequence);
    expect(calls).toBe(1);
  });
});

describe('deliveries that arrive together', () => {
  let forges, deliveries;
  beforeAll(async () => {
    forges = await startService(
      { name: 'forges', module: DeliveryModule, concurrency: 4 },
      readConfig(nats.env),
      new Clock(),
    );
    deliveries = new Deliveries((await nats.as('ingest')).bus);
  });
  afterAll(() => forges.close());

  /** The first goes alone, and the rest share the next message. */
  function deliver(event, ids, behaviour) {
    behaviours.set(event, behaviour);
    return Promise.all(ids.map((id) => deliveries.store({ forge: 'github', event, id, body: Buffer.from('{}') })));
  }

  it('take a place each, and give it up when they stand aside', async () => {
    const [begun, release] = [[], Promise.withResolvers()];
    await deliver('many', [...'abcdefghij'], async (id) => {
      begun.push(id);
      if (id === 'b') currentCause().standAside();
      await release.promise;
    });
    await eventually(() => expect(begun).toHaveLength(5));
    await sleep(100);
    expect(begun).toEqual([...'abcde']);
    release.resolve();
    await eventually(() => expect(begun).toEqual([...'abcdefghij']));
  });

  it('are tried again or parked alone, with no wait for the others and no repeat of them', async () => {
    const [done, failures, slow] = [[], { refused: Infinity, flaky: 2 }, Promise.withResolvers()];
    await deliver('mixed', ['first', 'refused', 'flaky', 'sound', 'slow'], async (id) => {
      if (failures[id]-- > 0) throw id === 'refused' ? refuse('GONE', 'It is gone.') : new Error('not yet');
      if (id === 'slow') await slow.promise;
      done.push(id);
    });
    const { event } = await parked(0, ({ service: name }) => name === 'forges');
    await eventually(() => expect([event.error, done]).toEqual(['It is gone.', ['first', 'sound', 'flaky']]));
    slow.resolve();
    await eventually(() => expect(done).toEqual(['first', 'sound', 'flaky', 'slow']));
  });
});

describe('commands', () => {
  it('reach the handler validated, with their actor', async () => {
    const reply = await gateway.send(Echo, { repositoryId: 'ours', extra: 1 }, member('team-contributor'));
    expect(reply).toEqual({ repositoryId: 'ours', role: 'team-contributor' });
  });

  it.each([
    ['FORBIDDEN', 'viewer', 'ours'],
    ['FORBIDDEN', 'team-contributor', 'theirs'],
    ['INVALID_INPUT', 'owner', 7],
  ])('are refused with %s for a %s on %s', async (code, role, repositoryId) => {
    await expect(gateway.send(Echo, { repositoryId }, member(role))).rejects.toMatchObject({ code });
  });

  it("are refused without the sender's signature", async () => {
    const { bus } = await nats.as('gateway');
    const forger = new Commands({ user: 'gateway', connection: bus.connection, keyring: scanner.bus.keyring });
    await expect(forger.send(Echo, { repositoryId: 'ours' }, member('owner'))).rejects.toThrow('was not signed');
  });

  it('say so when their owner is down', async () => {
    await expect(gateway.send(replayMessageOf('fixer'), { id: '0' })).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  });

  it('that fail at their owner have the event that sent them tried again, and not parked', async () => {
    let [tries, reply] = [0];
    behaviours.set('flaky', () => ++tries === 1 && Promise.reject(new Error('The forge is down.')));
    const commands = new Commands((await nats.as('fixer')).bus);
    await emit('sender', async () => (reply = await commands.send(Echo, { repositoryId: 'flaky' }, member('owner'))));
    await eventually(() => expect([tries, reply?.repositoryId]).toEqual([2, 'flaky']));
  });

  it('are answered by an owner that is told to stop meanwhile, though it takes a while', async () => {
    const taken = Promise.withResolvers();
    behaviours.set('slow', () => (taken.resolve(), sleep(2500)));
    const reply = gateway.send(Echo, { repositoryId: 'slow' }, member('owner'));
    await taken.promise;
    await service.close();
    service = await start();
    expect(await reply).toEqual({ repositoryId: 'slow', role: 'owner' });
  });
});

it('fires a timer when the clock reaches it, across a restart, again if it is set anew, and not if it was cleared', async () => {
  timers = new Timers((await nats.as('runs')).bus, new Clock());
  for (const [id, days] of [
    ['cleared', 1],
    ['due', 21],
    ['later', 30],
  ])
    await timers.set('alarm', id, Date.now() + days * DAY_MS);
  await timers.clear('alarm', 'cleared');
  await service.close();
  aheadMs = 21 * DAY_MS;
  service = await start();
  await eventually(() => expect(fired).toEqual(['due', 'due']));
});

it('fires a timer whose news was lost on its way, though no other follows it', async () => {
  const protocol = Object.getPrototypeOf(scanner.bus.connection.protocol);
  const { processMsg } = protocol;
  let sendings = 0;
  jest.spyOn(protocol, 'processMsg').mockImplementation(function (message, data) {
    const isLost = Buffer.from(message.subject).includes('.alarm.strayed') && ++sendings === 1;
    if (!isLost) processMsg.call(this, message, data);
  });
  await timers.set('alarm', 'strayed', 0);
  await eventually(() => expect(fired).toContain('strayed')).finally(() => jest.restoreAllMocks());
  expect(sendings).toBeGreaterThan(1);
});

it('fires a timer early only at the start, even if it hears late that the timer was set anew', async () => {
  const { bus } = await nats.as('forges');
  const [own, stopping] = [new Timers(bus, new Clock()), new AbortController()];
  const setAnew = () => own.set('poll', 'slow', Date.now() + DAY_MS);
  await setAnew();
  own.fireAtStart('poll');
  const { protocol } = bus.connection;
  const processMsg = protocol.processMsg.bind(protocol);
  const withheld = [];
  const fire = jest.fn(async (name) => {
    if (name !== 'poll') return;
    protocol.processMsg = (message, data) =>
      Buffer.from(message.subject).includes('.poll.slow')
        ? withheld.push([message, Buffer.from(data)])
        : processMsg(message, data);
    await setAnew();
  });
  const running = own.run(fire, stopping.signal);
  await eventually(() => expect(withheld).toHaveLength(1));
  await sleep(200);
  delete protocol.processMsg;
  processMsg(...withheld[0]);
  await own.set('last', 'one', 0);
  await eventually(() => expect(fire).toHaveBeenCalledWith('last', 'one'));
  stopping.abort();
  await running;
  expect(fire).toHaveBeenCalledTimes(2);
});

it('handles other messages while more handlers than it has places for stand aside', async () => {
  const [waiting, resumed] = [new Set(), Promise.withResolvers()];
  for (let count = 0; count < 6; count++) {
    await emit(`aside${count}`, () => (waiting.add(count), currentCause().standAside(), resumed.promise));
  }
  await eventually(() => expect(waiting.size).toBe(6));
  resumed.resolve();
});
