import { homedir } from 'node:os';
import { join } from 'node:path';
import { readConfiguration } from '../configuration-file.js';
import { asObject, asString, type JsonObject } from '../../json-file.js';
import type { Registries } from '../../registries.js';
import { parseTomlFile } from '../../toml-edit.js';
import type { DeclaredIndex } from './addresses.js';
import { valueAt } from './lock/pyproject.js';
import { type IndexSettings, uvIndexesIn } from './uv-indexes.js';

export interface Login {
  readonly user: string;
  readonly password: string;
}

/** What whoever runs Suture has told pip, uv and Poetry. */
export interface Settings {
  readonly pip: IndexSettings;
  readonly uv: IndexSettings;
  readonly poetry: readonly DeclaredIndex[];
  loginFor(name: string | undefined, host: string): Login | undefined;
}

type Env = Registries['env'];

export async function loadSettings(env: Env): Promise<Settings> {
  const home = env['HOME'] ?? homedir();
  const config = env['XDG_CONFIG_HOME'] ?? join(home, '.config');
  const native = process.platform === 'darwin' ? join(home, 'Library/Application Support') : config;
  const poetryDir = env['POETRY_CONFIG_DIR'] ?? join(native, 'pypoetry');
  const pipFiles = [...new Set([native, config])].map((dir) => join(dir, 'pip/pip.conf'));
  const uvFiles = env['UV_CONFIG_FILE'] ? [env['UV_CONFIG_FILE']] : [join(config, 'uv/uv.toml'), '/etc/uv/uv.toml'];
  const [pip, uv, poetry, auth, netrc] = await Promise.all([
    pipSettings(env, [env['PIP_CONFIG_FILE'] ?? [], pipFiles, join(home, '.pip/pip.conf'), '/etc/pip.conf'].flat()),
    Promise.all(uvFiles.map(async (path) => uvIndexesIn(await tomlAt(path)))),
    tomlAt(join(poetryDir, 'config.toml')),
    tomlAt(join(poetryDir, 'auth.toml')),
    readConfiguration(env['NETRC'] ?? join(home, '.netrc')),
  ]);
  const repositories = [
    ...Object.entries(env).map(([key, url]) => [/^POETRY_REPOSITORIES_(.+)_URL$/.exec(key)?.[1], url]),
    ...Object.entries(asObject(poetry.repositories)).map(([name, table]) => [name, asString(asObject(table).url)]),
  ];

  return {
    pip,
    uv: {
      extra: [...listed(env['UV_INDEX']), ...listed(env['UV_EXTRA_INDEX_URL']), ...uv.flatMap(({ extra }) => extra)],
      main: [...listed(env['UV_DEFAULT_INDEX']), ...listed(env['UV_INDEX_URL']), ...uv.flatMap(({ main }) => main)],
    },
    poetry: repositories.flatMap(([name, url]) => (name && url ? { name, url } : [])),
    loginFor(name = '', host) {
      const key = name.toUpperCase().replace(/[^A-Z\d]/g, '_');
      const stored = asObject(valueAt(auth, 'http-basic', name));
      const [user = '', password = ''] =
        [
          ...['UV_INDEX', 'POETRY_HTTP_BASIC'].map((tool) => [
            env[`${tool}_${key}_USERNAME`],
            env[`${tool}_${key}_PASSWORD`],
          ]),
          [asString(stored.username), asString(stored.password)],
          netrcLogin(netrc, host),
        ].find((pair) => pair.some(Boolean)) ?? [];
      return user || password ? { user, password } : undefined;
    },
  };
}

async function tomlAt(path: string): Promise<JsonObject> {
  return (await parseTomlFile(path, await readConfiguration(path))).value;
}

/** Addresses with spaces between them, each perhaps as `name=address`. */
function listed(text = ''): DeclaredIndex[] {
  return [...text.matchAll(/(?:([\w.-]+)=)?(\S+)/g)].map(([, name, url = '']) => ({ name, url }));
}

/** The first file that has a setting decides it. A value goes on over indented lines, which `ini` does not read. */
async function pipSettings(env: Env, paths: readonly string[]): Promise<IndexSettings> {
  const sections = (await Promise.all(paths.map(readConfiguration))).flatMap((text) =>
    ['[install]', '[global]'].flatMap((name) => text.split(/^\uFEFF?(?=\[)/m).filter((part) => part.startsWith(name))),
  );
  const setting = (key: string): DeclaredIndex[] => {
    const pattern = new RegExp(`^${key.replaceAll('_', '[-_]')}[ \\t]*[=:](.*(?:\\r?\\n[ \\t]+.*)*)`, 'im');
    const stored = sections.map((section) => pattern.exec(section.replace(/^\s*[#;].*\r?\n/gm, ''))?.[1]);
    return listed(env[`PIP_${key}`] ?? stored.find((value) => value !== undefined));
  };
  return { extra: setting('EXTRA_INDEX_URL'), main: setting('INDEX_URL') };
}

function netrcLogin(netrc: string, host: string): (string | undefined)[] {
  const machines = netrc.replace(/^\s*#.*/gm, '').split(/(?<!\S)(?=machine\s|default\s+login)/);
  const machine = machines.find((text) => /^machine\s+(\S+)/.exec(text)?.[1] === host) ?? '';
  return ['login', 'password'].map((key) => new RegExp(`\\s${key}\\s+("?)(.+?)\\1(?!\\S)`).exec(machine)?.[2]);
}
