import { Refusal } from '#domain';
import type { Remote } from '#workspace';
import type { ForgeClient, RepositoryAccess } from '../forge.js';
import { branchIn, ciCommitIn, repositoryKeyOf } from './activities.js';
import { locationOf } from './address.js';
import { GiteaApi, ignoring } from './api.js';
import { ciOf } from './ci.js';
import type { Bot, Connection } from './connection.js';
import { giteaIssues } from './issues.js';
import { merge } from './merge.js';
import { requireAccess } from './permissions.js';
import { giteaPullRequests } from './pull-requests.js';
import { described, headOf, listRepositories, type Repository } from './repositories.js';
import { authorOf, type Keep, landSigned } from './signing.js';
import { watch } from './webhook.js';

export interface GiteaSettings {
  readonly url: string;
  readonly token: string;
  readonly webhookSecret: string;
  readonly keep: Keep;
  /** Each try at a write awaits this. */
  readonly beforeWrite?: () => Promise<void>;
}

/** Gitea, or Forgejo, which has the same API. */
export function giteaForge({ url, token, webhookSecret, keep, beforeWrite }: GiteaSettings): ForgeClient {
  const webUrl = webUrlOf(url);
  const api = new GiteaApi(webUrl, token, beforeWrite);
  let known: Bot | undefined;
  const bot = async (): Promise<Bot> => (known ??= await api.call<Bot>('GET', 'user'));
  const connect = (location: string): Connection => ({ api, webUrl, location, path: `repos/${location}`, bot });

  return {
    claims: (address) => locationOf(address, webUrl) !== undefined,

    async inspect(address) {
      const location = locationOf(address, webUrl);
      if (location === undefined) {
        throw new Refusal('BAD_ADDRESS', `Give the repository as ${webUrl}/owner/name or gitea:owner/name.`);
      }
      const { login } = await bot();
      const found = await api.call<Repository>('GET', `repos/${location}`).catch(ignoring(404));
      if (!found) {
        throw new Refusal(
          'NO_SUCH_REPOSITORY',
          `Gitea shows ${login} no repository ${location}. Check the name, and add ${login} to it as an administrator.`,
        );
      }
      await requireAccess(connect(found.full_name), found.permissions);
      return described(found);
    },

    open(location): RepositoryAccess {
      const connection = connect(location);
      async function remote(): Promise<Remote> {
        // git follows no redirect, so it needs the name that the repository has now.
        const { full_name: name } = await api.call<Repository>('GET', connection.path);
        return { url: `${webUrl}/${name}.git`, authorization: `Basic ${btoa(`suture:${token}`)}` };
      }
      return {
        remote,
        author: async () => authorOf(await bot()),
        land: (mirror, landing) => landSigned(connection, keep, mirror, landing),
        deleteBranch: async (mirror, branch, expectedHead) => mirror.deleteBranch(await remote(), branch, expectedHead),
        heads: (branches) => Promise.all(branches.map((branch) => headOf(connection, branch))),
        ci: (commit) => ciOf(connection, commit),
        merge: (mirror, request) => merge(connection, { mirror, remote }, request),
        pullRequests: giteaPullRequests(connection),
        issues: giteaIssues(connection),
        watch: (webhookUrl) => watch(connection, webhookUrl, webhookSecret),
      };
    },

    repositoryKeyOf,
    branchIn,
    ciCommitIn,
    changesListing: (event) => event === 'repository',
    listRepositories: (knownLocations) => listRepositories(api, knownLocations),
  };
}

function webUrlOf(text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol)) return url.origin + url.pathname.replace(/(\/api\/v1)?\/*$/, '');
  throw new Refusal('BAD_ADDRESS', "SUTURE_GITEA_URL must be the http or https address of Gitea's front page.");
}
