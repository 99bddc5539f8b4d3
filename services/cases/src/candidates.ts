import { setTimeout as sleep } from 'node:timers/promises';
import type { MikroORM } from '@mikro-orm/postgresql';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { Aggregate } from '#domain';
import { currentCause, Log } from '#log';
import { Config } from '#platform';
import { openDatabase, queries, type Reader } from '#read-models';

const FIRST_WAIT_MS = 10;
const LONGEST_WAIT_MS = 2000;

/** The read models, which name candidates and decide nothing. */
@Injectable()
export class Candidates implements OnModuleDestroy {
  private readonly orm: MikroORM;

  constructor(
    private readonly log: Log,
    config: Config,
  ) {
    this.orm = openDatabase(config.databaseUrl);
  }

  /** Once they show all that these aggregates have had. A database that is down or being rebuilt is waited for. */
  async knowing(...aggregates: Aggregate[]): Promise<Pick<Reader, 'em'>> {
    const sequence = Math.max(...(await Promise.all(aggregates.map((each) => this.log.lastSequenceOf(each)))));
    for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(waitMs * 2, LONGEST_WAIT_MS)) {
      if (await queries.hasReached(this.orm, sequence).catch(() => false)) return this.orm;
      await sleep(waitMs, undefined, { signal: currentCause().signal });
    }
  }

  onModuleDestroy(): Promise<void> {
    return this.orm.close();
  }
}
