import type { Service } from '#domain';
import { eventually, type GithubSimulator, startGithub, User } from '#testing';
import { type Graphql, graphqlAt, TOKEN } from './graphql.js';
import { SUTURE } from './measure.js';
import { SERVING, startServer, startSuture } from './start-suture.js';
import { until } from './until.js';

const BASE_PACKAGES = ['abandoned', 'legacy', 'fresh', 'pinner'];
const ADDED_PACKAGES = ['merge', 'parser'];

export type Repository = ReturnType<GithubSimulator['createRepository']>;
export type PullRequest = ReturnType<Repository['openPullRequest']>;

/** `suture up` beside the simulated GitHub, with a small npm project whose registry and advisories are local. */
export class Install {
  graphql: Graphql = () => Promise.reject(new Error('Suture has not been started.'));

  private constructor(
    readonly data: string,
    private readonly github: GithubSimulator,
    private readonly user: User,
    private readonly files: Record<'base' | 'changed', Awaited<ReturnType<User['files']>>>,
  ) {}

  static async prepare(data: string, cleanUp: AsyncDisposableStack): Promise<Install> {
    const github = cleanUp.adopt(await startGithub(), (it) => it.close());
    const user = cleanUp.adopt(await User.start(), (it) => it.stop());
    const files = {
      base: await user.files(BASE_PACKAGES),
      changed: await user.files([...BASE_PACKAGES, ...ADDED_PACKAGES]),
    };
    return new Install(data, github, user, files);
  }

  async start(cleanUp: AsyncDisposableStack, more?: NodeJS.ProcessEnv): Promise<void> {
    const url = await startSuture({ ...this.env, ...more }, cleanUp);
    this.github.sendWebhooksTo(`${url}/webhooks/github`);
    this.graphql = graphqlAt(url);
  }

  /** Runs each group of services as one process, and gives their ids. */
  async serve(
    groups: readonly (readonly Service[])[],
    more: NodeJS.ProcessEnv,
    cleanUp: AsyncDisposableStack,
  ): Promise<number[]> {
    const starting = groups.map(async (group) => {
      const { url, pid } = await startServer([SUTURE, 'serve', ...group], SERVING, { ...this.env, ...more }, cleanUp);
      if (group.includes('ingest')) this.github.sendWebhooksTo(`${url}/webhooks/github`);
      if (group.includes('gateway')) this.graphql = graphqlAt(url);
      return pid;
    });
    return Promise.all(starting);
  }

  private get env(): NodeJS.ProcessEnv {
    const own = { SUTURE_DATA: this.data, SUTURE_ADMIN_TOKEN: TOKEN, SUTURE_POLL_SECONDS: '0' };
    return { ...this.user.env, ...this.github.env, ...own, npm_config_registry: this.user.mirror.url };
  }

  /** Ends once its findings are listed. With `files` of `changed`, it has the packages that a pull request would add. */
  async connect(
    name: string,
    files: keyof Install['files'] = 'base',
    settings?: object,
  ): Promise<Repository & { repositoryId: string }> {
    const repository = this.github.createRepository(name, this.files[files], { collaborators: { writer: 'write' } });
    const { id } = await this.graphql<{ id: string }>(
      'mutation ($input: ConnectRepositoryInput!) { connectRepository(input: $input) { ... on Repository { id } } }',
      { input: { address: repository.url, ...settings } },
    );
    await eventually(async () => {
      const query = `{ findings(filter: { repositoryId: "${id}" }) { nodes { id } } }`;
      if ((await this.graphql<{ nodes: unknown[] }>(query)).nodes.length === 0) throw new Error(`${name} has no scan.`);
    });
    return Object.assign(repository, { repositoryId: id });
  }

  /** One that adds two vulnerable packages. */
  open(repository: Repository): PullRequest {
    return repository.openPullRequest({
      branch: `change-${repository.pullRequests.length}`,
      files: this.files.changed,
    });
  }

  /** From the comment to the run's check. */
  async secondsToFix(pullRequest: PullRequest): Promise<number> {
    const { checks } = pullRequest.repository;
    const [count, startedAtMs] = [checks.length, performance.now()];
    await pullRequest.comment('writer', '@suture');
    await until(() => checks.length > count);
    const seconds = (performance.now() - startedAtMs) / 1000;
    if (pullRequest.commits().length !== 2) throw new Error('A run ended with no fix.');
    return seconds;
  }
}
