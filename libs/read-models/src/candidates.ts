import { setTimeout as sleep } from 'node:timers/promises';
import type { EntityManager, MikroORM } from '@mikro-orm/postgresql';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { Aggregate } from '#domain';
import { currentCause, Log } from '#log';
import { Config } from '#platform';
import { openDatabase } from './database.js';
import { hasReached, type Reader } from './queries.js';

const FIRST_WAIT_MS = 5;
const LONGEST_WAIT_MS = 1000;

/** The read models, for a service that looks there for candidates, and decides by the log. */
@Injectable()
export class Candidates implements OnModuleDestroy {
  readonly em: EntityManager;
  private readonly orm: MikroORM;

  constructor(
    private readonly log: Log,
    config: Config,
  ) {
    this.orm = openDatabase(config.databaseUrl);
    this.em = this.orm.em;
  }

  /** Once they show all that these aggregates have had. */
  async knowing(...aggregates: Aggregate[]): Promise<Pick<Reader, 'em'>> {
    await this.reach(Math.max(...(await Promise.all(aggregates.map((each) => this.log.lastSequenceOf(each))))));
    return this.orm;
  }

  /** A database that is down, behind, not yet migrated or being rebuilt is waited for, however long that takes. */
  async reach(sequence: number, signal = currentCause().signal): Promise<void> {
    for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(waitMs * 2, LONGEST_WAIT_MS)) {
      if (await hasReached(this, sequence).catch(() => false)) return;
      await sleep(waitMs, undefined, { signal });
    }
  }

  onModuleDestroy(): Promise<void> {
    return this.orm.close();
  }
}
