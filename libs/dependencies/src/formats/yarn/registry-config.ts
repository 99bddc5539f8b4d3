import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { readConfiguration } from '../../ecosystems/configuration-file.js';
import { loadNpmConfig, type NpmConfig, PUBLIC_REGISTRY } from '../../ecosystems/npm/npmrc.js';
import { asObject, asString, type JsonObject } from '../../json-file.js';
import type { Registries } from '../../registries.js';
import type { LockFile } from './lock.js';
import { parseYarnrc } from './yarnrc.js';

type Setting = readonly [string, string];
type Env = Registries['env'];

/** Yarn's and npm's registry settings, under npm's keys. Where both have one, Berry goes by its own and classic by npm's. */
export async function loadYarnConfig(
  registries: Registries,
  { path, berry }: { readonly path: string; readonly berry: LockFile['berry'] | boolean },
): Promise<NpmConfig> {
  const { env, projectDir } = registries;
  const lockfileDir = projectDir && resolve(projectDir, dirname(path));
  const dirs = [env['HOME'] ?? homedir(), ...(lockfileDir ? foldersDownTo(lockfileDir) : [])];
  const npm = await loadNpmConfig(registries);
  if (!berry) {
    const files = await Promise.all(dirs.map((dir) => readConfiguration(join(dir, '.yarnrc'))));
    const variable: Setting[] = env['YARN_REGISTRY'] ? [['registry', unaliased(env['YARN_REGISTRY'])]] : [];
    return new Map([...files.flatMap(classicSettings), ...npm, ...variable]);
  }
  const paths = dirs.map((dir) => join(dir, '.yarnrc.yml'));
  const files = await Promise.all(paths.map(async (file) => parseYarnrc(file, await readConfiguration(file))));
  const variables = {
    npmRegistryServer: env['YARN_NPM_REGISTRY_SERVER'],
    npmAuthToken: env['YARN_NPM_AUTH_TOKEN'],
    npmAuthIdent: env['YARN_NPM_AUTH_IDENT'],
  };
  return new Map([...npm, ...berrySettings([...files, variables].reduce(merged), npm, env)]);
}

function foldersDownTo(dir: string): string[] {
  return dirname(dir) === dir ? [dir] : [...foldersDownTo(dirname(dir)), dir];
}

/** Yarn's own registry is npm's under another name. */
function unaliased(address: string): string {
  return address.replace(/^(https?:)?\/\/registry\.yarnpkg\.com\/?$/, PUBLIC_REGISTRY);
}

function classicSettings(text: string): Setting[] {
  const lines = text.matchAll(/^[^\S\n]*"?((?:@[^\s":]+:)?registry)"?:?[ \t]+["']?([^\s"']+)/gm);
  return [...lines].map(([, key = '', address = '']) => [key, unaliased(address)]);
}

function merged(base: JsonObject, nearer: JsonObject): JsonObject {
  const settings = Object.entries(nearer)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => [key, asString(value) ?? merged(asObject(base[key]), asObject(value))] as const);
  return { ...base, ...Object.fromEntries(settings) };
}

/** A scope's credentials outrank its registry's, and those outrank the general ones. */
function berrySettings(settings: JsonObject, npm: NpmConfig, env: Env): Setting[] {
  const valueOf = (holder: unknown, key: string): string | undefined =>
    asString(asObject(holder)[key])?.replace(
      /\$\{(\w+)(?:(:?)-([^}]*))?\}/g,
      (_, name: string, colon?: string, fallback?: string) =>
        (colon ? env[name] || fallback : (env[name] ?? fallback)) ?? '',
    ) || undefined;
  const credentials = (address: string, holder: unknown): Setting[] => {
    const prefix = unaliased(address)
      .replace(/^https?:/, '')
      .replace(/\/*$/, '/');
    const [token, ident] = [valueOf(holder, 'npmAuthToken'), valueOf(holder, 'npmAuthIdent')];
    if (token) return [[`${prefix}:_authToken`, token]];
    if (!ident) return [];
    const encoded = ident.includes(':') ? Buffer.from(ident).toString('base64') : ident;
    return [
      [`${prefix}:_authToken`, ''],
      [`${prefix}:_auth`, encoded],
    ];
  };

  const general = unaliased(valueOf(settings, 'npmRegistryServer') ?? npm.get('registry') ?? PUBLIC_REGISTRY);
  const scopes = Object.entries(asObject(settings.npmScopes)).map(([scope, holder]) => {
    return { scope, holder, address: unaliased(valueOf(holder, 'npmRegistryServer') ?? general) };
  });
  return [
    ['registry', general],
    ...[general, ...scopes.map(({ address }) => address)].flatMap((address) => credentials(address, settings)),
    ...Object.entries(asObject(settings.npmRegistries)).flatMap(([address, holder]) => credentials(address, holder)),
    ...scopes.flatMap(({ scope, holder, address }): Setting[] => [
      [`@${scope}:registry`, address],
      ...credentials(address, holder),
    ]),
  ];
}
