import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { type ArgumentsHost, Catch, type DynamicModule, Module, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ExpressAdapter, type NestExpressApplication } from '@nestjs/platform-express';
import express from 'express';
import { type Observable, throwError } from 'rxjs';
import type { Service } from '#domain';
import {
  answerCommands,
  BlobStore,
  Bus,
  Clock,
  Commands,
  Cursors,
  Deliveries,
  JetStreamTransport,
  Log,
  pingOf,
  Secrets,
  Timers,
} from '#log';
import { Config } from './config.js';
import { pulseOf } from './pulse.js';
import { Readiness } from './readiness.js';

export interface Listener {
  answer(request: IncomingMessage, response: ServerResponse, path: string): unknown;
}

export interface ServiceDefinition {
  readonly name: Service;
  readonly module: Type;
  /** For a service that answers HTTP: the paths that go to it. `/a/*` stands for all below `/a`. */
  readonly paths?: readonly string[];
  /** The provider that answers those paths, for a service that has no controllers. */
  readonly listener?: Type<Listener>;
  /** For a service that takes messages: how many it handles at once. */
  readonly concurrency?: number;
}

export interface RunningService {
  readonly name: string;
  readonly readiness: Readiness;
  /** The server listens on no port. It is told of each request for a WebSocket. */
  readonly routes?: { readonly paths: readonly string[]; readonly listener: Listener; readonly server?: Server };
  close(): Promise<void>;
}

@Module({})
class ServiceRoot {}

/** Nest would turn every error into "Internal server error"; the transport needs the cause. */
@Catch()
class PassErrorsOn {
  catch(error: unknown, _host: ArgumentsHost): Observable<never> {
    return throwError(() => error);
  }
}

/** Each service is a Nest application with a connection of its own, whether or not it shares its process. */
export async function startService(
  definition: ServiceDefinition,
  config: Config,
  clock: Clock,
): Promise<RunningService> {
  const { name, paths, listener, concurrency = 1 } = definition;
  const bus = await Bus.connect(name, config.busAddress);
  const leaseMs = config.SUTURE_LEASE_MS;
  const log = new Log(bus, clock, leaseMs);
  const deliveries = new Deliveries(bus);
  const timers = new Timers(bus, clock);
  const readiness = new Readiness();
  readiness.require(() => bus.connected);
  const providers = [
    { provide: Readiness, useValue: readiness },
    { provide: Config, useValue: config },
    { provide: Clock, useValue: clock },
    { provide: Bus, useValue: bus },
    { provide: Log, useValue: log },
    { provide: Deliveries, useValue: deliveries },
    { provide: Timers, useValue: timers },
    { provide: BlobStore, useValue: new BlobStore(bus) },
    { provide: Commands, useValue: new Commands(bus) },
    { provide: Secrets, useValue: new Secrets(bus) },
    { provide: Cursors, useValue: new Cursors(bus) },
  ];
  const root: DynamicModule = {
    module: ServiceRoot,
    global: true,
    imports: [definition.module],
    providers,
    exports: providers,
  };

  try {
    answerCommands(bus, pingOf(name), () => pulseOf(config, bus));
    if (paths && listener) {
      const app = await NestFactory.createApplicationContext(root, { abortOnError: false });
      return {
        name,
        readiness,
        routes: { paths, listener: app.get(listener) },
        close: () => app.close().finally(() => bus.close()),
      };
    }
    if (paths) {
      const handler = express().disable('x-powered-by');
      const options = { abortOnError: false, bodyParser: false };
      const app = await NestFactory.create<NestExpressApplication>(root, new ExpressAdapter(handler), options);
      await app.init();
      const answer: Listener['answer'] = (request, response) => handler(request, response);
      const routes = { paths, listener: { answer }, server: app.getHttpServer() };
      return { name, readiness, routes, close: () => app.close().finally(() => bus.close()) };
    }
    const strategy = new JetStreamTransport({ bus, log, deliveries, timers, leaseMs, concurrency });
    const app = await NestFactory.createMicroservice(root, { strategy, abortOnError: false });
    app.useGlobalFilters(new PassErrorsOn());
    await app.listen();
    return { name, readiness, close: () => app.close().finally(() => bus.close()) };
  } catch (error) {
    await bus.close();
    throw error;
  }
}
