import { Injectable } from '@nestjs/common';
import {
  type Connection,
  type OrganisationSettings,
  readSettings,
  refuse,
  type RepositorySettings,
  unknownRepository,
} from '#domain';
import { Forge, wordFor } from '#events';
import { type ForgeClient, giteaForge, githubForge, localForge, type RepositoryAccess } from '#forge';
import { Log, Pause, Secrets } from '#log';
import { Config } from '#platform';
import { type GitStore, GitStores } from '#workspace';
import { gated } from './pause-gate.js';

export interface ConnectedRepository {
  readonly id: string;
  readonly forge: Forge;
  readonly access: RepositoryAccess;
  readonly connection: Connection;
  readonly settings: RepositorySettings;
  readonly organisation: OrganisationSettings;
  readonly mirror: GitStore;
  /** Brings those commits into the mirror. */
  readonly fetch: (...commits: string[]) => Promise<void>;
}

/** The only place that holds forge credentials. */
@Injectable()
export class ForgeAccess {
  /** `local` comes last, as it takes any git URL. */
  readonly clients = new Map<Forge, ForgeClient>();
  private readonly mirrors: GitStores;
  private readonly pause: Pause;

  constructor(
    private readonly log: Log,
    secrets: Secrets,
    config: Config,
  ) {
    const {
      SUTURE_GITHUB_API_URL: apiUrl,
      SUTURE_GITHUB_APP_ID: appId,
      SUTURE_GITHUB_PRIVATE_KEY: privateKey,
    } = config;
    this.pause = new Pause(log, ({ paused }) => paused);
    // A write that passed the gate may still wait long for a rate limit, so each of its requests looks again.
    const beforeWrite = (): Promise<void> => this.whileNotPaused();
    if (appId && privateKey) this.clients.set(Forge.GITHUB, githubForge({ apiUrl, appId, privateKey, beforeWrite }));
    const {
      SUTURE_GITEA_URL: url,
      SUTURE_GITEA_TOKEN: token,
      SUTURE_GITEA_WEBHOOK_SECRET: webhookSecret = '',
    } = config;
    if (url && token)
      this.clients.set(
        Forge.GITEA,
        giteaForge({ url, token, webhookSecret, keep: secrets.keep.bind(secrets), beforeWrite }),
      );
    this.clients.set(Forge.LOCAL, localForge());
    for (const [forge, client] of this.clients) this.clients.set(forge, gated(client, beforeWrite));
    this.mirrors = new GitStores((id) => config.expiringDir('mirrors', id));
  }

  /** Every write waits for this. A handler that will write calls it first, so that it decides on what holds afterwards. */
  whileNotPaused(): Promise<void> {
    return this.pause.untilOver();
  }

  clientOf(forge: Forge): ForgeClient {
    const client = this.clients.get(forge);
    if (!client) throw refuse('NO_FORGE', `This install has no credentials for ${wordFor(Forge, forge)}.`);
    return client;
  }

  clientClaiming(address: string): ForgeClient {
    const client = this.clients.values().find((candidate) => candidate.claims(address));
    if (client) return client;
    const [, forge] = /^(github|gitea):/.exec(address) ?? [];
    if (forge)
      throw refuse(
        'NO_FORGE',
        `This install has no credentials for ${forge}. Set its SUTURE_${forge.toUpperCase()}_* variables.`,
      );
    throw refuse('BAD_ADDRESS', "That is not a git URL, an absolute path or a configured forge's URL.");
  }

  async open(id: string, runId?: string): Promise<ConnectedRepository> {
    const { connection, settings, organisation } = await readSettings(this.log, id);
    if (!connection) throw unknownRepository();
    const { forge, location } = connection;
    const access = this.clientOf(forge).open(location, runId);
    const mirror = this.mirrors.of(id);
    return {
      id,
      forge,
      access,
      connection,
      settings,
      organisation,
      mirror,
      fetch: (...commits) => mirror.ensure(() => access.remote(), commits),
    };
  }
}
