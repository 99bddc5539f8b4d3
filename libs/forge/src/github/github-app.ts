import { createPrivateKey } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { App, type Octokit } from 'octokit';
import { Refusal } from '#domain';
import { type Observation, observe, startAtZero } from '#telemetry';
import { hasStatus, refuseWith } from './failures.js';
import { octokitFor, paced, withToken } from './octokit.js';
import { Pace } from './pace.js';
import type { Api, Identity, Permissions } from './session.js';

export interface GithubAppSettings {
  readonly apiUrl: string;
  readonly appId: string | number;
  readonly privateKey: string;
  /** Each write awaits this once its turn under the rate limits has come. */
  readonly beforeWrite?: () => Promise<void>;
}

/** What a token is minted for. */
interface Scope {
  readonly location: string;
  readonly runId: string | undefined;
  readonly permissions: Permissions;
}

type Mint = () => Promise<{ token: string; expires_at: string }>;

const EXPIRY_MARGIN_MS = 5 * 60_000;
const MAX_CACHED = 5000;

/** As the App's settings page has them. */
const PERMISSION_NAMES: Record<keyof Permissions, string> = {
  checks: 'Checks',
  contents: 'Contents',
  issues: 'Issues',
  metadata: 'Metadata',
  pull_requests: 'Pull requests',
  statuses: 'Commit statuses',
  vulnerability_alerts: 'Dependabot alerts',
  workflows: 'Workflows',
};

export class GithubApp {
  /** Signs in as the App itself, and so reaches no repository. */
  readonly octokit: Octokit;
  private readonly Octokit: typeof Octokit;
  private readonly beforeWrite: GithubAppSettings['beforeWrite'];
  private readonly paceByOwner = new Map<string, Pace>();
  private knownIdentity: Identity | undefined;
  private readonly installationIds = new LRUCache<string, number>({
    max: MAX_CACHED,
    fetchMethod: (location) => this.findInstallation(location),
  });
  private readonly tokens = new LRUCache<string, string, Mint>({
    max: MAX_CACHED,
    fetchMethod: async (_key, _stale, { options, context: mint }) => {
      const { token, expires_at } = await mint();
      options.ttl = Math.max(1, Date.parse(expires_at) - Date.now() - EXPIRY_MARGIN_MS);
      return token;
    },
  });

  constructor({ apiUrl, appId, privateKey, beforeWrite }: GithubAppSettings) {
    this.beforeWrite = beforeWrite;
    observe(['suture.forge.rate_limit.remaining', 'suture.forge.rate_limit.limit'], () => this.quotas());
    startAtZero('suture.forge.rate_limited', { forge: 'github' });
    this.Octokit = octokitFor(apiUrl);
    const app = new App({ appId, privateKey: checkedKey(privateKey), Octokit: this.Octokit });
    this.octokit = paced(app.octokit, new Pace());
    this.octokit.hook.error('request', (error) => {
      if (!hasStatus(error, 401)) throw error;
      throw new Refusal(
        'BAD_APP_CREDENTIALS',
        'GitHub does not accept the App. Check SUTURE_GITHUB_APP_ID and SUTURE_GITHUB_PRIVATE_KEY.',
      );
    });
  }

  private quotas(): Observation[] {
    return [...this.paceByOwner].flatMap(([owner, { quota }]): Observation[] => {
      if (!quota) return [];
      return [
        ['suture.forge.rate_limit.remaining', quota.remaining, { forge: 'github', owner }],
        ['suture.forge.rate_limit.limit', quota.limit, { forge: 'github', owner }],
      ];
    });
  }

  async identity(): Promise<Identity> {
    if (!this.knownIdentity) {
      const { data } = await this.octokit.rest.apps
        .getAuthenticated()
        .catch(refuseWith('Suture could not read its App.'));
      if (!data?.slug) throw new Error('GitHub did not say which App this is.');
      this.knownIdentity = { appId: data.id, login: `${data.slug}[bot]` };
    }
    return this.knownIdentity;
  }

  api(scope: Scope): Api {
    const repository = repositoryAt(scope.location);
    return {
      ...this.signedIn(repository.owner, JSON.stringify(scope), () => this.mint(scope), scope.location),
      repository,
    };
  }

  /** Its token reaches all of an installation's repositories, and reads only their metadata. */
  listingOctokit(installationId: number, owner: string): Octokit {
    const request = { installation_id: installationId, permissions: { metadata: 'read' } } as const;
    const mint: Mint = async () => (await this.octokit.rest.apps.createInstallationAccessToken(request)).data;
    return this.signedIn(owner, String(installationId), mint).octokit;
  }

  private signedIn(owner: string, tokenKey: string, mint: Mint, location?: string): Omit<Api, 'repository'> {
    const token = ({ renew } = { renew: false }): Promise<string> =>
      this.tokens.forceFetch(tokenKey, { context: mint, forceRefresh: renew });
    // An App has one installation for each owner.
    const pace = this.paceByOwner.get(owner) ?? new Pace();
    this.paceByOwner.set(owner, pace);
    return { octokit: paced(withToken(new this.Octokit(), token), pace, this.beforeWrite, location), token };
  }

  private async findInstallation(location: string): Promise<number> {
    const { data } = await this.octokit.rest.apps
      .getRepoInstallation(repositoryAt(location))
      .catch(refuseWith(`Check that ${location} exists, and that the GitHub App is installed on it.`));
    return data.id;
  }

  private async mint({ location, permissions }: Scope): ReturnType<Mint> {
    const ask = async (forceRefresh: boolean): Promise<{ data: { token: string; expires_at: string } }> =>
      this.octokit.rest.apps.createInstallationAccessToken({
        installation_id: await this.installationIds.forceFetch(location, { forceRefresh }),
        repositories: [repositoryAt(location).repo],
        permissions: permissions as Permissions & { workflows?: 'write' },
      });
    const needed = Object.entries(permissions).map(
      ([name, level]) => `${PERMISSION_NAMES[name as keyof Permissions]} (${level})`,
    );
    const { data } = await ask(false)
      .catch((error: unknown) => {
        // An App that is installed again gets a new installation.
        if (!hasStatus(error, 404)) throw error;
        return ask(true);
      })
      .catch(refuseWith(`Give the GitHub App these permissions in ${location}: ${needed.join(', ')}.`));
    return data;
  }
}

function repositoryAt(location: string): { owner: string; repo: string } {
  const [owner = '', repo = ''] = location.split('/');
  return { owner, repo };
}

/** A key in an environment file often has `\n` for its line breaks. */
function checkedKey(privateKey: string): string {
  try {
    return createPrivateKey(privateKey.replaceAll('\\n', '\n')).export({ type: 'pkcs8', format: 'pem' }).toString();
  } catch {
    throw new Refusal('BAD_APP_CREDENTIALS', "SUTURE_GITHUB_PRIVATE_KEY must hold the text of the App's .pem file.");
  }
}
