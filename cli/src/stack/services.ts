import type { Service } from '#domain';
import type { ServiceDefinition } from '#platform';
import { dataDir } from '../places.js';
import { SECRETS_FILE, storedVariables, VARIABLE_FILES } from './stored-variables.js';

export interface StackOptions {
  readonly data?: string;
  readonly port?: string;
}

/**
 * The environment, with the command line's options in place of the variables that they stand for. Stored variables
 * join the environment itself, where the model's key is read and the log learns what to mask.
 */
export function variablesFor({ data, port }: StackOptions): NodeJS.ProcessEnv {
  // An App in the environment is not mixed with a stored one.
  const files = process.env['SUTURE_GITHUB_APP_ID'] ? [SECRETS_FILE] : VARIABLE_FILES;
  for (const [name, value] of Object.entries(storedVariables(dataDir(data), files))) process.env[name] ||= value;
  return {
    ...process.env,
    SUTURE_DATA: dataDir(data),
    SUTURE_PORT: port ?? process.env['SUTURE_PORT'],
  };
}

/** A process loads only the services that it runs. */
export function loadServices(names: readonly Service[]): Promise<ServiceDefinition[]> {
  return Promise.all(
    [...new Set(names)].map(async (name) => {
      const module = (await import(`../../../services/${name}/src/service.js`)) as Record<Service, ServiceDefinition>;
      return module[name];
    }),
  );
}
