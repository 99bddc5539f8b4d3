import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse } from 'ini';
import { RegistryUnavailable } from '../../ecosystem.js';
import { readConfiguration } from '../configuration-file.js';
import { stringEntries } from '../../json-file.js';
import type { Registries } from '../../registries.js';

export type NpmConfig = ReadonlyMap<string, string>;

export interface Endpoint {
  readonly url: string;
  readonly authorization: string | undefined;
}

export const PUBLIC_REGISTRY = 'https://registry.npmjs.org/';

export async function loadNpmConfig({ env, projectDir }: Registries): Promise<NpmConfig> {
  const config = new Map<string, string>();
  for (const [variable, value] of Object.entries(env)) {
    const key = /^npm_config_(.+)$/i.exec(variable)?.[1];
    if (key && value) config.set(key.startsWith('//') ? key : key.toLowerCase().replace(/(?!^)_/g, '-'), value);
  }
  const addFile = async (path: string): Promise<void> => {
    for (const [key, value] of await settingsIn(path, env)) if (!config.has(key)) config.set(key, value);
  };
  if (projectDir) await addFile(join(projectDir, '.npmrc'));
  await addFile(config.get('userconfig') ?? join(env['HOME'] ?? homedir(), '.npmrc'));
  const prefix = config.get('prefix') ?? dirname(dirname(process.execPath));
  await addFile(config.get('globalconfig') ?? join(prefix, 'etc', 'npmrc'));
  return config;
}

async function settingsIn(path: string, env: Registries['env']): Promise<[string, string][]> {
  const text = await readConfiguration(path);
  const expand = (written: string): string =>
    written.replace(/\$\{([^${}?]+)(\?)?\}/g, (whole, name: string, optional) => env[name] ?? (optional ? '' : whole));
  return stringEntries(parse(text)).map(([key, value]) => [expand(key), expand(value)]);
}

/** Where a package's metadata is. */
export function endpointOf(config: NpmConfig, name: string): Endpoint {
  const { url, authorization } = registryFor(config, name);
  return { url: url + encodeURIComponent(name).replace(/^%40/, '@'), authorization };
}

/** A package's registry, ending in a slash, with the credentials that are configured for that address and no others. */
export function registryFor(config: NpmConfig, name: string): Endpoint {
  const registry = config.get(`${name.split('/')[0]}:registry`) ?? config.get('registry') ?? PUBLIC_REGISTRY;
  const base = URL.parse(registry.replace(/\/*$/, '/'));
  if (!base || !/^https?:$/.test(base.protocol)) {
    throw new RegistryUnavailable(
      `The npm registry configured for ${name} is not an http or https address. Correct it.`,
    );
  }
  const url = base.origin + base.pathname;
  for (let prefix = `//${base.host}${base.pathname}`; prefix !== '//'; prefix = prefix.replace(/([^/]+|\/)$/, '')) {
    const [token, auth, user, password] = ['_authToken', '_auth', 'username', '_password'].map((key) =>
      config.get(`${prefix}:${key}`),
    );
    if (token) return { url, authorization: `Bearer ${token}` };
    if (auth) return { url, authorization: `Basic ${auth}` };
    if (user && password) return { url, authorization: basic(user, Buffer.from(password, 'base64').toString()) };
  }
  const [user, password] = [decodeURIComponent(base.username), decodeURIComponent(base.password)];
  return { url, authorization: user ? basic(user, password) : undefined };
}

function basic(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}
