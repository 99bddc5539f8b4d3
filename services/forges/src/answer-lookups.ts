import { setTimeout as sleep } from 'node:timers/promises';
import { Controller } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import {
  ContainsCommit,
  type ContainsCommitInput,
  InspectRepository,
  type InspectRepositoryInput,
  OpenMirror,
  type OpenMirrorInput,
  ReadDependencyAlerts,
  type ReadDependencyAlertsInput,
  RefreshBranch,
  type RefreshBranchInput,
} from '#commands';
import { noSuchBranch, putJson, refuse, run } from '#domain';
import { present } from '#events';
import type { ForgeRepository } from '#forge';
import { BlobStore, Log, OnCommand } from '#log';
import type { Remote } from '#workspace';
import { BranchHeads } from './branch-heads.js';
import { ForgeAccess } from './forge-access.js';
import { MirrorServer } from './mirror-server.js';

const ANSWER_WITHIN_MS = 1000;

/** What other services need to know of a forge, which they cannot ask themselves. */
@Controller()
export class AnswerLookups {
  /** Each is kept until its result has been given, or nobody asks for it any more. */
  private readonly fetches = new LRUCache<string, Promise<void>>({ max: 10_000, ttl: 10 * ANSWER_WITHIN_MS });

  constructor(
    private readonly log: Log,
    private readonly blobs: BlobStore,
    private readonly forges: ForgeAccess,
    private readonly heads: BranchHeads,
    private readonly mirrorServer: MirrorServer,
  ) {}

  @OnCommand(InspectRepository)
  inspect({ address }: InspectRepositoryInput): Promise<ForgeRepository> {
    return this.forges.clientClaiming(address).inspect(address);
  }

  @OnCommand(RefreshBranch)
  async refresh({ repositoryId, branch }: RefreshBranchInput): Promise<{ commit: string }> {
    const commit = await this.heads.refresh(await this.forges.open(repositoryId), branch);
    if (!commit) throw noSuchBranch(branch);
    return { commit };
  }

  @OnCommand(ContainsCommit)
  async contains({ repositoryId, commit, ancestor }: ContainsCommitInput): Promise<{ contains: boolean }> {
    const { fetch, mirror } = await this.forges.open(repositoryId);
    await fetch(commit, ancestor);
    return { contains: await mirror.isAncestor(ancestor, commit) };
  }

  @OnCommand(ReadDependencyAlerts)
  async alerts({ runId }: ReadDependencyAlertsInput): Promise<{ blob: string }> {
    const { repositoryId, baseCommit, commit } = present(await this.log.read(run, runId)).request;
    const { access } = await this.forges.open(repositoryId, runId);
    if (!access.dependencyAlerts) throw refuse('NOT_SUPPORTED', 'Only GitHub has Dependabot. Choose another scanner.');
    const alerts = await access.dependencyAlerts({ base: baseCommit || undefined, head: commit });
    return { blob: await putJson(this.blobs, alerts) };
  }

  /** A first clone can take far longer than a command may, so the sender keeps asking. */
  @OnCommand(OpenMirror)
  async openMirror({ repositoryId, runId, commits }: OpenMirrorInput): Promise<Remote | null> {
    const { fetch } = await this.forges.open(repositoryId, runId);
    const key = [repositoryId, ...commits].join();
    const fetched = this.fetches.get(key) ?? fetch(...commits);
    this.fetches.set(key, fetched);
    const settled = Promise.allSettled([fetched]);
    if (!(await Promise.race([settled, sleep(ANSWER_WITHIN_MS)]))) return null;
    this.fetches.delete(key);
    await fetched;
    return this.mirrorServer.remoteFor(repositoryId);
  }
}
