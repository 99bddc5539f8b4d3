import { DeleteProbe, probeChoicesOf, SaveProbe } from '#commands';
import { isSameName, type Probe, PROBE_INTERVAL_SECONDS, PROBE_KINDS, type ProbeCommand, probes } from '#domain';
import { present } from '#events';
import { type Draft, required } from '../draft.js';
import type { Install } from '../install.js';
import { filled, type Section, variableFor } from '../section.js';
import { fields, number, oneOf, secretVariable, text, texts } from '../shapes.js';

interface Values extends Partial<
  Omit<Probe, '$typeName' | '$unknown' | 'id' | 'name' | 'credentialId' | 'repositoryIds' | 'sinceMs'>
> {
  readonly authorizationFrom?: string;
  readonly repositories?: readonly string[];
}

export const probeSection: Section<Values> = {
  key: 'probes',
  shape: fields({
    kind: oneOf(PROBE_KINDS),
    url: text,
    authorizationFrom: secretVariable,
    expectedStatus: number,
    expectedText: text,
    query: text,
    atLeast: number,
    atMost: number,
    intervalSeconds: number,
    settleSeconds: number,
    repositories: texts,
    environment: text,
    service: text,
  }),
  blank: { intervalSeconds: PROBE_INTERVAL_SECONDS.usual, settleSeconds: 0 },
  names: (install) => Object.values(install.probes).map(({ name }) => name),
  spelling: (install, name) => probeOf(install, name)?.name ?? name,

  read(install, name) {
    const probe = probeOf(install, name);
    if (!probe) return undefined;
    const { kind, url, expectedText, query, atLeast, atMost, intervalSeconds, settleSeconds } = probe;
    return filled({
      kind,
      url,
      authorizationFrom: probe.credentialId && variableFor('PROBE', probe.name),
      expectedStatus: probe.expectedStatus || undefined,
      expectedText,
      query,
      atLeast,
      atMost,
      intervalSeconds,
      settleSeconds,
      repositories: install.repositoryNames.namesOf(probe.repositoryIds),
      environment: probe.environment,
      service: probe.service,
    });
  },

  write(draft, name, { authorizationFrom, repositories = [], ...wanted }) {
    const known = probeOf(draft.install, name);
    const [kind, url] = [required(wanted.kind, 'kind'), required(wanted.url, 'url')];
    const isStored = known?.credentialId && URL.parse(known.url)?.origin === URL.parse(url)?.origin;
    const secretIn = (variable: string): string | undefined =>
      isStored ? undefined : draft.secret(variable, 'Bearer token', 'authorizationFrom');
    const authorization = authorizationFrom ? secretIn(authorizationFrom) : '';
    const repositoryIds = draft.install.repositoryNames.idsOf(repositories, ['repositories']);
    const input = draft.send(SaveProbe, { ...wanted, id: known?.id, name, kind, url, authorization, repositoryIds });
    const choices = probeChoicesOf(input, authorization && draft.idFor('probe-credential', name));
    decide(draft, { type: known ? 'Replace' : 'Add', id: known?.id ?? draft.idFor('probe', name), choices });
  },

  remove(draft, name) {
    const { id } = draft.send(DeleteProbe, { id: present(probeOf(draft.install, name)).id });
    decide(draft, { type: 'Delete', id });
  },
};

function probeOf(install: Install, name: string): Probe | undefined {
  return Object.values(install.probes).find((probe) => isSameName(probe.name, name));
}

function decide(draft: Draft, command: ProbeCommand): void {
  draft.install.probes = draft.decide(probes, draft.install.probes, command);
}
