import { Refusal } from '#domain';
import type { Author, Remote } from '#workspace';
import type { ForgeClient } from '../forge.js';
import { locationOf, webUrlOf } from './address.js';
import { ciOf } from './ci.js';
import { branchIn, changesListing, ciCommitIn, deploymentIn, repositoryKeyOf } from './deliveries.js';
import { dependencyAlerts } from './dependency-alerts.js';
import { refuseWith } from './failures.js';
import type { GithubApp, GithubAppSettings } from './github-app.js';
import { githubIssues } from './issues.js';
import { deleteBranch, land } from './land.js';
import { Listings } from './listings.js';
import { merge } from './merge.js';
import { githubPullRequests } from './pull-requests.js';
import { redeliverFailed } from './redelivery.js';
import { described, headOf, listRepositories } from './repositories.js';
import { type Session, USUAL_PERMISSIONS } from './session.js';

export function githubForge(settings: GithubAppSettings): Required<ForgeClient> {
  const webUrl = webUrlOf(settings.apiUrl);
  const listings = new Listings();
  let author: Author | undefined;
  let loaded: Promise<GithubApp> | undefined;
  // octokit is slow to load, and an install without GitHub never needs it.
  const app = (): Promise<GithubApp> =>
    (loaded ??= import('./github-app.js').then(({ GithubApp }) => new GithubApp(settings)));

  const sessionOn = (location: string, runId?: string): Session => ({
    location,
    identity: async () => (await app()).identity(),
    on: async (work, permissions = USUAL_PERMISSIONS) =>
      work((await app()).api({ location, runId, permissions })).catch(
        refuseWith(`A request about ${location} was turned down.`),
      ),
  });

  return {
    claims: (address) => locationOf(address, webUrl) !== undefined,

    async inspect(address) {
      const location = locationOf(address, webUrl);
      if (location === undefined) {
        throw new Refusal('BAD_ADDRESS', `Give the repository as ${webUrl}/owner/name or github:owner/name.`);
      }
      const { data } = await sessionOn(location).on(({ octokit, repository }) => octokit.rest.repos.get(repository));
      return described(data);
    },

    open(location, runId) {
      const session = sessionOn(location, runId);
      async function remote(): Promise<Remote> {
        const token = await session.on((api) => api.token());
        return { url: `${webUrl}/${location}.git`, authorization: `Basic ${btoa(`x-access-token:${token}`)}` };
      }
      return {
        remote,
        author: async () => (author ??= await botAuthor(session, webUrl)),
        land: (mirror, landing) => land(session, mirror, landing),
        deleteBranch: async (_mirror, branch, expectedHead) =>
          deleteBranch(session, await remote(), branch, expectedHead),
        heads: (branches) => session.on((api) => Promise.all(branches.map((branch) => headOf(api, listings, branch)))),
        ci: (commit) => ciOf(session, listings, commit),
        merge: (_mirror, request) => merge(session, request),
        pullRequests: githubPullRequests(session, listings),
        issues: githubIssues(session),
        dependencyAlerts: (range) => dependencyAlerts(session, range),
      };
    },

    repositoryKeyOf,
    branchIn,
    ciCommitIn,
    deploymentIn,
    changesListing,
    listRepositories: async (knownLocations) => listRepositories(await app(), knownLocations),
    redeliverFailed: async (sinceMs) => redeliverFailed((await app()).octokit, sinceMs),
  };
}

/** GitHub writes the same into the commits that it makes for the App, so a sign-off matches. */
async function botAuthor(session: Session, webUrl: string): Promise<Author> {
  const { login } = await session.identity();
  const { data } = await session.on(({ octokit }) => octokit.rest.users.getByUsername({ username: login }));
  return { name: login, email: `${data.id}+${login}@users.noreply.${new URL(webUrl).hostname}` };
}
