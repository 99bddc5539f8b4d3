import { setTimeout as sleep } from 'node:timers/promises';
import type { MikroORM } from '@mikro-orm/postgresql';
import { Injectable, Logger, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { messageOf } from '#domain';
import { BlobStore, Bus, follow, logIdentity } from '#log';
import { Config, Readiness } from '#platform';
import { type Checkpoint, needsUpkeep, openDatabase, project, resume } from '#read-models';
import { inTracesOf } from './tracing.js';
import { Upkeep } from './upkeep.js';

const RETRY_MS = 1000;

/** Keeps Postgres level with the log. The checkpoint is in Postgres, so an empty database is simply rebuilt. */
@Injectable()
export class Projector implements OnModuleInit, OnModuleDestroy {
  private readonly logger = new Logger('projector');
  private readonly stopping = new AbortController();
  private readonly orm: MikroORM;
  private failedAtMs = 0;
  private following: Promise<void> | undefined;

  constructor(
    private readonly bus: Bus,
    private readonly blobs: BlobStore,
    config: Config,
    readiness: Readiness,
  ) {
    this.orm = openDatabase(config.databaseUrl);
    readiness.require(() => Date.now() - this.failedAtMs > 3 * RETRY_MS);
  }

  async onModuleInit(): Promise<void> {
    const checkpoint = await this.resume().catch((error: unknown) => {
      throw new Error(`Cannot prepare the database at SUTURE_DATABASE_URL: ${messageOf(error)}`);
    });
    this.following = this.keepFollowing(checkpoint);
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await this.following;
    await this.orm.close();
  }

  private async resume(): Promise<Checkpoint> {
    return resume(this.orm, await logIdentity(this.bus));
  }

  private async keepFollowing(first: Checkpoint): Promise<void> {
    const { signal } = this.stopping;
    for (let known: Checkpoint | undefined = first; !signal.aborted; known = undefined) {
      try {
        await this.followFrom(known ?? (await this.resume()), signal);
      } catch (error) {
        this.failedAtMs = Date.now();
        this.logger.error(`Projection stopped, and will be tried again: ${messageOf(error)}`);
      }
      await sleep(RETRY_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  /** Returns when another replica is ahead. */
  private async followFrom({ id, sequence }: Checkpoint, signal: AbortSignal): Promise<void> {
    await using upkeep = (await needsUpkeep(this.orm)) ? new Upkeep(this.orm) : undefined;
    for await (const batch of follow(this.bus, sequence, signal)) {
      if (!(await inTracesOf(batch, () => project(this.orm, this.blobs, { id, sequence }, batch)))) return;
      sequence = batch.sequence;
      await upkeep?.afterBatch();
    }
  }
}
