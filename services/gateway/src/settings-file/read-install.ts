import {
  channels,
  CHANNELS_ID,
  people,
  PEOPLE_ID,
  probes,
  PROBES_ID,
  readCasePolicy,
  readOrganisation,
  SNYK_CONNECTION_ID,
  snykConnection,
  trackers,
  TRACKERS_ID,
  workflows,
  WORKFLOWS_ID,
} from '#domain';
import { Forge, valueFor } from '#events';
import type { Log } from '#log';
import { queries, type Reader } from '#read-models';
import { type Install, RepositoryNames } from '#settings-file';

/** From the log, but for the repositories, of which there may be thousands. */
export async function readInstall(log: Log, reader: Reader): Promise<Install> {
  const rows = await queries.repositories(reader, {});
  const connections = rows.map((row) => ({ ...row, forge: valueFor<Forge>(Forge, row.forge) }));
  return {
    organisation: await readOrganisation(log),
    people: await log.read(people, PEOPLE_ID),
    channels: await log.read(channels, CHANNELS_ID),
    casePolicy: await readCasePolicy(log),
    probes: await log.read(probes, PROBES_ID),
    trackers: await log.read(trackers, TRACKERS_ID),
    workflows: await log.read(workflows, WORKFLOWS_ID),
    hasSnyk: (await log.read(snykConnection, SNYK_CONNECTION_ID)).connected,
    repositories: new Map(connections.map(({ id, chosen, ...connection }) => [id, { connection, chosen }])),
    repositoryNames: new RepositoryNames(connections),
  };
}
