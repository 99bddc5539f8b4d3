import { setTimeout as sleep } from 'node:timers/promises';
import type { EntityManager, MikroORM } from '@mikro-orm/postgresql';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { currentCause } from '#log';
import { Config } from '#platform';
import { openDatabase, queries } from '#read-models';

const FIRST_WAIT_MS = 5;
const LONGEST_WAIT_MS = 1000;

/** The read models, which name candidates and decide nothing. */
@Injectable()
export class Database implements OnModuleDestroy {
  readonly em: EntityManager;
  private readonly orm: MikroORM;

  constructor(config: Config) {
    this.orm = openDatabase(config.databaseUrl);
    this.em = this.orm.em;
  }

  /** A database that is down, behind, not yet migrated or being rebuilt is waited for, however long that takes. */
  async reach(sequence: number, signal = currentCause().signal): Promise<void> {
    for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(waitMs * 2, LONGEST_WAIT_MS)) {
      if (await queries.hasReached(this, sequence).catch(() => false)) return;
      await sleep(waitMs, undefined, { signal });
    }
  }

  onModuleDestroy(): Promise<void> {
    return this.orm.close();
  }
}
