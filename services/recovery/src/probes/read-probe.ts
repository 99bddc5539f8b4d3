import type { Probe, Reading } from '#domain';
import type { Secrets } from '#log';
import { readHttp } from './http.js';
import { readPrometheus } from './prometheus.js';

export async function readProbe(probe: Probe, secrets: Pick<Secrets, 'get'>): Promise<Reading> {
  const authorization = probe.credentialId ? await secrets.get(probe.credentialId).catch(() => undefined) : '';
  if (authorization === undefined) {
    return { status: 'inconclusive', summary: 'Its authorization could not be read. Give it again.' };
  }
  return (probe.kind === 'http' ? readHttp : readPrometheus)(probe, authorization);
}
