const MAX_NAME_LENGTH = 34;

const PERMISSIONS = {
  checks: 'write',
  contents: 'write',
  deployments: 'read',
  issues: 'write',
  metadata: 'read',
  pull_requests: 'write',
  statuses: 'read',
  vulnerability_alerts: 'read',
  workflows: 'write',
};

const EVENTS = [
  'check_run',
  'check_suite',
  'deployment_status',
  'issue_comment',
  'pull_request',
  'pull_request_review',
  'pull_request_review_comment',
  'push',
  'repository',
  'status',
];

interface Wanted {
  /** No two Apps on a GitHub have the same name, so this follows "Suture". */
  readonly suffix: string;
  readonly github: URL;
  readonly publicUrl: string | undefined;
  readonly redirectUrl: string;
}

export function manifestFor({ suffix, github, publicUrl, redirectUrl }: Wanted): object {
  return {
    name: `Suture ${suffix}`.slice(0, MAX_NAME_LENGTH),
    description: 'Turns a vulnerability into a verified fix.',
    url: publicUrl ?? github.origin,
    redirect_url: redirectUrl,
    public: false,
    default_permissions: PERMISSIONS,
    // GitHub rejects even an inactive webhook that it cannot reach, and events without a webhook.
    ...(publicUrl && { hook_attributes: { url: `${publicUrl}/webhooks/github` }, default_events: EVENTS }),
  };
}

export function apiUrlOf({ origin, hostname }: URL): string {
  const isHosted = hostname === 'github.com' || hostname.endsWith('.ghe.com');
  return isHosted ? `https://api.${hostname}` : `${origin}/api/v3`;
}
