import { createHmac } from 'node:crypto';
import type { NewsItem } from '#events';
import { type Dialect, linkOf, listed, summaryOf } from './dialect.js';

/** Standard Webhooks. */
export const webhook: Dialect = {
  bodyOf({ digest, atMs, publicUrl }) {
    const { items, omitted } = listed(digest);
    return {
      type: digest ? 'suture.digest' : 'suture.test',
      timestamp: new Date(atMs),
      data: {
        summary: summaryOf(digest),
        counts: digest?.counts ?? {},
        omitted,
        items: items.map((item) => payloadOf(item, publicUrl)),
      },
    };
  },

  headersOf(notificationId, body, secrets) {
    const id = `msg_${notificationId}`;
    // The receiver compares it with its own wall clock.
    const timestamp = String(Math.floor(Date.now() / 1000));
    const signatures = secrets.map((secret) => {
      const key = Buffer.from(secret.replace('whsec_', ''), 'base64');
      return `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`;
    });
    return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': signatures.join(' ') };
  },

  isFinal: (httpStatus) => httpStatus === 410,
};

function payloadOf(item: NewsItem, publicUrl: string | undefined): object {
  const { event, branch, text, runId, approvalId, expiresAtMs, findingId, rule, file, workflow, firingId, ticket } =
    item;
  return {
    event,
    at: new Date(item.atMs),
    repository: { id: item.repositoryId, name: item.repositoryName },
    branch,
    text,
    url: linkOf(item, publicUrl),
    runId,
    caseId: item.caseId,
    approvalId,
    expiresAt: expiresAtMs && new Date(expiresAtMs),
    findingId,
    rule,
    file,
    workflow,
    firingId,
    ticket,
  };
}
