import { Migrator } from '@mikro-orm/migrations';
import { MikroORM } from '@mikro-orm/postgresql';
import { TABLES } from './entities.js';
import { haveServerWatchUs, socketWatchingServer } from './lost-hosts.js';
import { MIGRATIONS } from './migrations/list.js';
import { QuerySpans } from './query-spans.js';
import { needsUpkeep } from './upkeep.js';

/** Connects on first use, so that a service can start before its database does. */
export function openDatabase(url: string): MikroORM {
  return new MikroORM({
    clientUrl: url,
    entities: TABLES,
    pool: { min: 0, max: 5 },
    driverOptions: {
      // MikroORM leaves out the URL's parameters, and with them `sslmode`.
      connectionString: url,
      connectionTimeoutMillis: 10_000,
      // Or a query would wait for good for a server whose host is lost.
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
      stream: () => socketWatchingServer(),
      onConnect: haveServerWatchUs,
    },
    ensureDatabase: false,
    // Rows are only read here, never tracked and flushed.
    disableIdentityMap: true,
    allowGlobalContext: true,
    loggerFactory: (options) => new QuerySpans(options),
    extensions: [Migrator],
    migrations: { migrationsList: MIGRATIONS, silent: true, snapshot: false, disableForeignKeys: false },
  });
}

/** Replicas and `suture migrate` may start together, so they take turns. */
export async function migrate(orm: MikroORM): Promise<void> {
  // The embedded Postgres has one session, which would wait for itself, and one user.
  if (await needsUpkeep(orm)) {
    await orm.migrator.up();
    return;
  }
  await orm.em.getConnection().transactional(async (holder) => {
    await orm.em
      .getConnection()
      .execute("select pg_advisory_xact_lock(hashtext('suture migrations'))", [], 'all', holder);
    await orm.migrator.up();
  });
}
