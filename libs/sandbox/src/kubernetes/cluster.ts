import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';

const ANSWER_WITHIN_MS = 30_000;

export interface ClusterAddress {
  url: string;
  /** Holds the service account's `token` and `ca.crt`. */
  accountDir: string;
}

/** The API server did not allow a request, or does not have its subject. Asking again will not help. */
export class ClusterRefused extends Error {}

/** As the kubelet tells a pod. */
export function ownCluster(env = process.env): ClusterAddress | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port) return undefined;
  return { url: `https://${hostAndPort(host, port)}`, accountDir: '/var/run/secrets/kubernetes.io/serviceaccount' };
}

export function hostAndPort(host: string, port: string | number): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

export async function ask<T>(
  { url, accountDir }: ClusterAddress,
  method: string,
  path: string,
  body?: object,
): Promise<T> {
  // The kubelet replaces the token every hour.
  const [token, ca] = await Promise.all(['token', 'ca.crt'].map((name) => readFile(join(accountDir, name), 'utf8')));
  const asking = request(`${url}${path}`, {
    method,
    // An agent of its own goes through no HTTPS_PROXY.
    agent: new Agent({ ca }),
    headers: { authorization: `Bearer ${token?.trim()}`, 'content-type': 'application/json' },
    signal: AbortSignal.timeout(ANSWER_WITHIN_MS),
  });
  const [response] = (await once(asking.end(body && JSON.stringify(body)), 'response')) as [IncomingMessage];
  const answer = await json(response);
  const { statusCode = 0 } = response;
  if (statusCode < 300) return answer as T;
  const message = `Kubernetes answered ${statusCode}: ${(answer as { message?: string }).message}`;
  throw [401, 403, 404, 422].includes(statusCode) ? new ClusterRefused(message) : new Error(message);
}
