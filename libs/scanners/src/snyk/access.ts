import type { Host } from '#sandbox';
import type { SnykCredentials } from '../scanner.js';

export type Product = 'open-source' | 'code' | 'container' | 'iac';

/** What the CLI asks before any test. */
const START = [
  'GET /rest/self',
  'GET /rest/orgs/{org}',
  'GET /v1/cli-config/feature-flags/*',
  'POST /hidden/orgs/{org}/feature_flags/evaluation',
];

/** Newer releases start a test, wait for it and fetch its result. */
const testsUnder = (api: string): string[] => [
  `POST /${api}/orgs/{org}/tests`,
  ...['test_jobs/*', 'tests/*', 'tests/*/*'].map((path) => `GET /${api}/orgs/{org}/${path}`),
];

/** A build that Snyk runs can make any of the `open-source` requests, so those do nothing but test. */
const REQUESTS: Record<Product, readonly string[]> = {
  'open-source': ['POST /v1/test-dep-graph', ...testsUnder('rest')],
  container: ['POST /v1/test-dependencies'],
  iac: ['GET /v1/iac-org-settings', 'POST /v1/track-iac-usage/cli'],
  code: [
    'GET /v1/cli-config/settings/sast',
    'GET /v1/org/{org}/settings',
    'POST /v1/track-sast-usage/cli',
    'POST /hidden/orgs/{org}/workspaces',
    'POST /hidden/orgs/{org}/upload_revisions',
    'POST /hidden/orgs/{org}/upload_revisions/*/files',
    'PATCH /hidden/orgs/{org}/upload_revisions/*',
    'POST /rest/orgs/{org}/scans',
    'GET /rest/orgs/{org}/scans/*',
    ...testsUnder('hidden'),
  ],
};
const CODE_ENGINE_REQUESTS = ['GET /filters', 'POST /bundle', 'GET /bundle/*', 'PUT /bundle/*', 'POST /analysis'];

/** Read without credentials: packages for builds, images, and Snyk's rules. */
const PUBLIC_HOSTS: Record<Product, readonly string[]> = {
  'open-source': [
    'repo.maven.apache.org',
    'repo1.maven.org',
    'plugins.gradle.org',
    'plugins-artifacts.gradle.org',
    'proxy.golang.org',
    'sum.golang.org',
    'storage.googleapis.com/proxy-golang-org-prod',
  ],
  container: [
    'registry-1.docker.io',
    'auth.docker.io',
    'docker.io',
    'production.cloudfront.docker.com',
    'production.cloudflare.docker.com',
  ],
  iac: ['static.snyk.io', 'downloads.snyk.io'],
  code: [],
};

export interface Access {
  readonly hosts: readonly Host[];
  /** Points the CLI at those hosts. It holds no secret. */
  readonly env: Readonly<Record<string, string>>;
}

/** What one product may reach. `registries` are those that an administrator named. */
export function accessFor(product: Product, credentials: SnykCredentials, registries: readonly string[]): Access {
  const { origin, hostname, protocol } = new URL(credentials.apiUrl);
  const engine = hostname.startsWith('api.') ? origin.replace('//api.', '//deeproxy.') : `${origin}/deeproxy`;
  const withToken = (url: string, requests: readonly string[]): Host => ({
    url,
    authorization: `token ${credentials.token}`,
    alsoIn: ['session-token'],
    only: requests.map((request) =>
      request.replace(' ', ` ${url.slice(new URL(url).origin.length)}`).replace('{org}', credentials.organisationId),
    ),
  });
  // An API at any other address is taken for a closed network.
  const isPublic = /\.snyk(gov)?\.io$/.test(hostname);
  const open = [...registries, ...(isPublic ? PUBLIC_HOSTS[product].map((host) => `https://${host}`) : [])];
  return {
    hosts: [
      withToken(origin, [...START, ...REQUESTS[product]]),
      ...(product === 'code' ? [withToken(engine, CODE_ENGINE_REQUESTS)] : []),
      ...open.map((url) => ({ url })),
    ],
    env: {
      SNYK_API: origin,
      SNYK_CODE_CLIENT_PROXY_URL: engine,
      SNYK_TOKEN: '00000000-0000-4000-8000-000000000000',
      SNYK_DISABLE_ANALYTICS: '1',
      NODE_NO_WARNINGS: '1',
      ...(protocol === 'http:' && { SNYK_HTTP_PROTOCOL_UPGRADE: '0' }),
    },
  };
}
