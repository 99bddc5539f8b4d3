import { LendSnykCredentials, ReadDependencyAlerts } from '#commands';
import { type Blobs, type DependencyAlert, getJson } from '#domain';
import type { RunRequest } from '#events';
import type { Commands } from '#log';
import { type Config, TOOLS_DIR } from '#platform';
import { type Runner, sandboxRunner } from '#sandbox';
import type { StepContext } from '#steps';

export type Means = Pick<StepContext, 'registries' | 'tools' | 'snykCredentials' | 'dependencyAlerts'>;

/** What a service's steps use besides the repository. No cache is shared, so none takes another's word. */
export function meansOf(
  service: string,
  config: Config,
  commands: Commands,
  blobs: Blobs,
): (request: RunRequest, generation: number) => Means {
  const runner = runnerOf(config);
  return ({ runId, repositoryId }, generation) => ({
    registries: registriesOf(service, config, generation),
    tools: {
      runner,
      programsDir: config.cacheDir('programs'),
      cacheDir: config.expiringDir('jobs', service, repositoryId),
    },
    snykCredentials: () => commands.send(LendSnykCredentials, { runId }),
    dependencyAlerts: async () =>
      getJson<DependencyAlert[]>(blobs, (await commands.send(ReadDependencyAlerts, { runId })).blob),
  });
}

/** Addresses and credentials are those of the account that runs the service, never a repository's. */
export function registriesOf(service: string, config: Config, generation: number): Means['registries'] {
  return { env: process.env, cacheDir: config.expiringDir('registries', service), generation };
}

export function runnerOf(config: Config): Runner {
  const { SUTURE_SANDBOX_NAMESPACE: namespace, SUTURE_SANDBOX_HOST: host, SUTURE_SANDBOX_PORT: port } = config;
  return sandboxRunner({
    toolsDir: TOOLS_DIR,
    hidden: [config.SUTURE_DATA, config.credentialsDir],
    kubernetes: namespace === undefined ? undefined : { namespace, host, port, dataDir: config.cacheDir() },
  });
}
