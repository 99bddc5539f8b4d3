import { Controller } from '@nestjs/common';
import { deriveId, forgeDeployment, Refusal, repository, repositoryIdOf } from '#domain';
import { create, DeploymentSeenSchema, Forge, valueFor } from '#events';
import type { Deployment, ForgeClient } from '#forge';
import { type Delivery, fairShare, Log, OnDelivery } from '#log';
import { Activities } from './activities.js';
import { BranchHeads, isTracked } from './branch-heads.js';
import { Discovery } from './discovery.js';
import { ForgeAccess } from './forge-access.js';
import { OwnPullRequests } from './own-pull-requests.js';

@Controller()
export class ReadDeliveries {
  constructor(
    private readonly log: Log,
    private readonly forges: ForgeAccess,
    private readonly activities: Activities,
    private readonly heads: BranchHeads,
    private readonly discovery: Discovery,
    private readonly own: OwnPullRequests,
  ) {}

  @OnDelivery()
  async read({ forge: forgeName, event, id, body }: Delivery): Promise<void> {
    const forge = valueFor(Forge, forgeName);
    const client = this.forges.clientOf(forge);
    const payload: unknown = JSON.parse(new TextDecoder().decode(body));
    if (client.changesListing?.(event)) return this.discovery.soon(forge);
    const key = client.repositoryKeyOf?.(event, payload);
    if (key === undefined) return;
    const repositoryId = repositoryIdOf(forge, key);
    await fairShare.run({ repositoryId, sinceMs: Date.now() }, () =>
      this.readAbout(repositoryId, client, { event, id, payload }),
    );
  }

  private async readAbout(
    repositoryId: string,
    client: ForgeClient,
    { event, id, payload }: { readonly event: string; readonly id: string; readonly payload: unknown },
  ): Promise<void> {
    const { connection, chosen } = await this.log.read(repository, repositoryId);
    if (!connection || connection.gone) return;

    const connected = await this.forges.open(repositoryId);
    const branch = client.branchIn?.(event, payload);
    if (branch !== undefined) {
      // The refusal is recorded as the branch's fault, and a poll tries again.
      if (isTracked(connected, branch)) await this.heads.refresh(connected, branch).catch(unlessRefused);
      return;
    }
    const commit = client.ciCommitIn?.(event, payload);
    if (commit) return this.own.followCommit(connected, commit);
    const deployment = client.deploymentIn?.(event, payload);
    if (deployment) return connected.settings.enabled ? this.record(repositoryId, deployment) : undefined;
    // Suture says nothing in a repository that it has only discovered.
    const isSilent = !connected.settings.enabled && chosen.enabled === undefined;
    for (const activity of (await connected.access.pullRequests?.activitiesIn(event, payload)) ?? []) {
      if (!isSilent || activity.type === 'closed') await this.activities.record(connected, activity, id);
    }
  }

  private async record(repositoryId: string, { id, ...deployment }: Deployment): Promise<void> {
    const seen = create(DeploymentSeenSchema, { repositoryId, ...deployment });
    await this.log.execute(forgeDeployment, deriveId('forge-deployment', repositoryId, id), seen);
  }
}

function unlessRefused(error: unknown): void {
  if (!(error instanceof Refusal)) throw error;
}
