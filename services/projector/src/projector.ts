import { setTimeout as sleep } from 'node:timers/promises';
import type { MikroORM } from '@mikro-orm/postgresql';
import { Controller, Logger, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { RebuildReadModels } from '#commands';
import { messageOf } from '#domain';
import { type Batch, BlobStore, Bus, follow, lastSequence, logIdentity, OnCommand } from '#log';
import { Config, Readiness } from '#platform';
import {
  beginRebuild,
  type Checkpoint,
  finishRebuild,
  needsUpkeep,
  openDatabase,
  prepare,
  type Projected,
  resume,
  resumeRebuild,
} from '#read-models';
import { outsideTraces } from '#telemetry';
import { inTracesOf } from './tracing.js';
import { Upkeep } from './upkeep.js';

const RETRY_MS = 1000;

/** Keeps Postgres level with the log. The checkpoint is in Postgres, so an empty database is simply rebuilt. */
@Controller()
export class Projector implements OnModuleInit, OnModuleDestroy {
  private readonly logger = new Logger('projector');
  private readonly stopping = new AbortController();
  private readonly orm: MikroORM;
  private failedAtMs = 0;
  private following: Promise<void> | undefined;
  private rebuilding: Promise<void> = Promise.resolve();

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
    this.rebuilding = this.keepRebuilding();
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await Promise.all([this.following, this.rebuilding]);
    await this.orm.close();
  }

  @OnCommand(RebuildReadModels)
  async rebuild(): Promise<void> {
    await beginRebuild(this.orm, await logIdentity(this.bus));
    this.rebuilding = this.rebuilding.then(() => outsideTraces(() => this.keepRebuilding()));
  }

  private async resume(): Promise<Checkpoint> {
    return resume(this.orm, await logIdentity(this.bus));
  }

  private async keepFollowing(first: Checkpoint): Promise<void> {
    const { signal } = this.stopping;
    for (let known: Checkpoint | undefined = first; !signal.aborted; known = undefined) {
      try {
        await this.followFrom(known ?? (await this.resume()), (projected, batch) =>
          inTracesOf(batch, () => projected.write()),
        );
      } catch (error) {
        this.failedAtMs = Date.now();
        this.logger.error(`Projection stopped, and will be tried again: ${messageOf(error)}`);
      }
      await sleep(RETRY_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  /** Fills the second set of tables, if there is one, until it has taken the place of the first. */
  private async keepRebuilding(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      try {
        const checkpoint = await resumeRebuild(this.orm, await logIdentity(this.bus));
        if (!checkpoint) return;
        if (checkpoint.sequence >= (await lastSequence(this.bus)) && (await finishRebuild(this.orm, signal))) return;
        await this.followFrom(checkpoint, async (projected, batch) => {
          if (!(await projected.write())) return false;
          return batch.hasMore || !(await finishRebuild(this.orm, signal));
        });
      } catch (error) {
        if (!signal.aborted) this.logger.error(`The rebuild stopped, and will be tried again: ${messageOf(error)}`);
      }
      await sleep(RETRY_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  /** Returns when `write` gives false, as it does when another replica is ahead. */
  private async followFrom(
    checkpoint: Checkpoint,
    write: (projected: Projected, batch: Batch) => Promise<boolean>,
  ): Promise<void> {
    await using upkeep = (await needsUpkeep(this.orm)) ? new Upkeep(this.orm) : undefined;
    let writing = Promise.resolve(true);
    let before: Projected | undefined;
    try {
      for await (const batch of follow(this.bus, checkpoint.sequence, this.stopping.signal)) {
        const projected = await prepare(this.orm, this.blobs, checkpoint, batch, before);
        if (!(await writing)) return;
        await upkeep?.afterBatch();
        writing = write(projected, batch);
        before = batch.hasMore ? projected : undefined;
        checkpoint = { ...checkpoint, sequence: batch.sequence };
        // While it is behind, the next batch is read and projected as this one is written.
        if (batch.hasMore) await Promise.race([writing, projected.sent]);
        else if (!(await writing)) return;
      }
    } finally {
      await writing;
    }
  }
}
