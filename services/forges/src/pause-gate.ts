import type { ForgeClient, Issues, PullRequests, RepositoryAccess } from '#forge';

type Member = keyof ForgeClient | keyof RepositoryAccess | keyof PullRequests | keyof Issues;

/** What changes nothing on a forge. Any other method, such as one that is added later, counts as a write. */
const CLIENT_READS: readonly Member[] = [
  'claims',
  'inspect',
  'repositoryKeyOf',
  'branchIn',
  'ciCommitIn',
  'deploymentIn',
  'changesListing',
  'listRepositories',
];
const ACCESS_READS: readonly Member[] = ['remote', 'author', 'heads', 'ci', 'dependencyAlerts'];
const PULL_REQUEST_READS: readonly Member[] = [
  'activitiesIn',
  'poll',
  'get',
  'canWrite',
  'findComment',
  'findReview',
  'findByBranch',
  'standing',
];
const ISSUE_READS: readonly Member[] = ['get', 'findOwn', 'findComment'];

/** The client, with each of its writes waiting for `whileNotPaused` first. */
export function gated(client: ForgeClient, whileNotPaused: () => Promise<void>): ForgeClient {
  const gate = <Part extends object>(part: Part, reads: readonly Member[], parts: Partial<Part> = {}): Part =>
    new Proxy(part, {
      get(_part, name): unknown {
        if (Object.hasOwn(parts, name)) return Reflect.get(parts, name);
        const member: unknown = Reflect.get(part, name);
        if (typeof member !== 'function') return member instanceof Object ? gate(member, []) : member;
        const call = (...args: unknown[]): unknown => Reflect.apply(member, part, args);
        if (reads.some((read) => read === name)) return call;
        return (...args: unknown[]) => whileNotPaused().then(() => call(...args));
      },
    });

  return gate(client, CLIENT_READS, {
    open(...args) {
      const access = client.open(...args);
      const pullRequests = access.pullRequests && gate(access.pullRequests, PULL_REQUEST_READS);
      return gate(access, ACCESS_READS, { pullRequests, issues: access.issues && gate(access.issues, ISSUE_READS) });
    },
  });
}
