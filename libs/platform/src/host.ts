import { aborted } from 'node:util';
import { Logger } from '@nestjs/common';
import { HOUR_MS, messageOf } from '#domain';
import { Clock, ensureCredentials, hasCredentials, provision } from '#log';
import { type Config, readConfig } from './config.js';
import { removeExpiredFolders } from './expiring-folders.js';
import { FrontDoor } from './front-door.js';
import { JsonLogger } from './logger.js';
import { type ServiceDefinition, startService } from './service.js';
import { startTelemetry } from './telemetry.js';

/** Starts the services behind the door, and returns what stops them. */
export async function host(
  definitions: readonly ServiceDefinition[],
  options: { readonly config: Config; readonly door: FrontDoor; readonly logFile?: string; readonly clock?: Clock },
): Promise<() => Promise<void>> {
  const { config, door, clock = new Clock() } = options;
  Logger.overrideLogger(new JsonLogger(config.SUTURE_LOG_LEVEL, options.logFile));
  await ensureCredentials(config.credentialsDir);
  // A deployment keeps this credential from its services, and runs `suture setup` instead.
  if (hasCredentials(config.credentialsDir, 'setup')) await provisionBus(config);

  const telemetry = startTelemetry(definitions.length === 1 ? `suture-${definitions[0]?.name}` : 'suture');
  const started = await Promise.allSettled(definitions.map((definition) => startService(definition, config, clock)));
  const services = started.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  const tidy = (): void =>
    void removeExpiredFolders(config.cacheDir(), Date.now()).catch((error: unknown) =>
      new Logger('host').warn(`An expired folder could not be removed: ${messageOf(error)}`),
    );
  const tidying = setInterval(tidy, HOUR_MS).unref();
  tidy();
  const stop = async (): Promise<void> => {
    clearInterval(tidying);
    door.admit(undefined);
    await Promise.allSettled(services.map((service) => service.close()));
    await telemetry.shutdown().catch(() => undefined);
  };
  const failure = started.find((result) => result.status === 'rejected');
  if (failure) {
    await stop();
    throw failure.reason;
  }
  door.admit(services);
  return stop;
}

export function provisionBus(config: Config): Promise<void> {
  return provision(config.busAddress, config.busLayout);
}

/** Runs the services against configured servers until the process is told to stop. */
async function serve(definitions: readonly ServiceDefinition[], variables: NodeJS.ProcessEnv): Promise<void> {
  const stopped = stopSignal();
  const config = readConfig(variables);
  const door = await FrontDoor.open(config.SUTURE_HOST, config.SUTURE_PORT);
  try {
    const stop = await host(definitions, { config, door });
    new Logger('host').log(`Serving ${definitions.map(({ name }) => name).join(', ')} at ${door.url}`);
    await aborted(stopped, process);
    await stop();
  } finally {
    await door.close();
  }
}

/** The whole of a process. It ends outright: work cut short has been handed back, and a supervisor starts it again. */
export async function main(definitions: readonly ServiceDefinition[], variables = process.env): Promise<never> {
  try {
    await serve(definitions, variables);
    process.exit(0);
  } catch (error) {
    process.stderr.write(`suture: ${messageOf(error)}\n`);
    process.exit(2);
  }
}

/** Fires on Ctrl-C, a closed terminal, or a supervisor's request to stop. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stop.abort());
  return stop.signal;
}
