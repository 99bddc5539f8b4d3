import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Service } from '#domain';
import type { ServiceDefinition } from '#platform';
import { dataDir } from '../places.js';

export interface StackOptions {
  readonly data?: string;
  readonly port?: string;
}

export const SECRETS_FILE = 'secrets.env';

/** What `suture secrets` and `suture github create-app` have left in a folder. */
export function storedVariables(dir: string): Record<string, string> {
  const files = [SECRETS_FILE, ...(process.env['SUTURE_GITHUB_APP_ID'] ? [] : ['github-app.env'])];
  const texts = files
    .map((name) => join(dir, name))
    .filter(existsSync)
    .map((file) => readFileSync(file, 'utf8'));
  const entries = texts.flatMap((text) => Object.entries(parseEnv(text.replace(/^\uFEFF/, ''))));
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => Boolean(entry[1])));
}

/**
 * The environment, with the command line's options in place of the variables that they stand for. Stored variables
 * join the environment itself, where the model's key is read and the log learns what to mask.
 */
export function variablesFor({ data, port }: StackOptions): NodeJS.ProcessEnv {
  for (const [name, value] of Object.entries(storedVariables(dataDir(data)))) process.env[name] ||= value;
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
