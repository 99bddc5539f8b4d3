import { Refusal } from '#domain';
import { ignoring } from './api.js';
import type { Connection } from './connection.js';

const EVENTS = [
  'push',
  'delete',
  'pull_request_only',
  'pull_request_sync',
  'pull_request_comment',
  'pull_request_review',
  'status',
];
const MAX_LOOKS = 5;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Gitea's API can neither show nor change a webhook's secret, so a new webhook takes the place of any before it. */
export async function watch({ api, path }: Connection, url: string, secret: string): Promise<void> {
  if (secret === '') {
    throw new Refusal('NO_WEBHOOK_SECRET', 'Set SUTURE_GITEA_WEBHOOK_SECRET: Suture accepts no unsigned webhook.');
  }
  const config = { url, secret, content_type: 'json' };
  await api.call('POST', `${path}/hooks`, { type: 'gitea', active: true, branch_filter: '*', events: EVENTS, config });
  // Replicas may do this at once. All keep the newest, and each looks again, as a deletion shifts the others' pages.
  for (let looks = 0; looks < MAX_LOOKS; looks++) {
    const hooks = await api.list<{ id: number; config: { url: string } }>(`${path}/hooks`);
    const own = new Set(hooks.filter((hook) => isSameReceiver(hook.config.url, url)).map(({ id }) => id));
    own.delete(Math.max(...own));
    if (own.size === 0) return;
    for (const id of own) await api.call('DELETE', `${path}/hooks/${id}`).catch(ignoring(404));
  }
  throw new Error(`Gitea still lists webhooks of ${path} that Suture deleted. Delete all but the newest by hand.`);
}

/** On loopback, Suture may have had another port before. */
function isSameReceiver(...addresses: [string, string]): boolean {
  const [a, b] = addresses.map((address) => URL.parse(address));
  if (!a || !b) return false;
  return a.href === b.href || (a.pathname === b.pathname && LOOPBACK.test(a.hostname) && LOOPBACK.test(b.hostname));
}
