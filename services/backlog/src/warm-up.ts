import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import pLimit from 'p-limit';
import { branchBacklog, messageOf, repository } from '#domain';
import { BranchTrackedSchema } from '#events';
import { Log } from '#log';

const BRANCHES_AT_ONCE = 8;

/** Loads the branches after a start, and snapshots them at a stop, so that an advisory does not wait for their histories. */
@Injectable()
export class WarmUp implements OnApplicationBootstrap, OnModuleDestroy {
  private isStopping = false;

  constructor(private readonly log: Log) {}

  onApplicationBootstrap(): void {
    this.loadBranches().catch((error: unknown) => {
      if (!this.isStopping) new Logger('backlog').warn(`The branches were not loaded ahead: ${messageOf(error)}`);
    });
  }

  onModuleDestroy(): Promise<void> {
    this.isStopping = true;
    return this.log.snapshotAll(branchBacklog);
  }

  private async loadBranches(): Promise<void> {
    await pLimit(BRANCHES_AT_ONCE).map(await this.log.idsWith(BranchTrackedSchema), async (id) => {
      if (!this.isStopping) await this.log.read(repository, (await this.log.read(branchBacklog, id)).repositoryId);
    });
  }
}
