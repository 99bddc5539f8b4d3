import { Migrator } from '@mikro-orm/migrations';
import { MikroORM } from '@mikro-orm/postgresql';
import { TABLES } from './entities.js';
import { MIGRATIONS } from './migrations/list.js';
import { QuerySpans } from './query-spans.js';

/** Connects on first use, so that a service can start before its database does. */
export function openDatabase(url: string): MikroORM {
  return new MikroORM({
    clientUrl: url,
    entities: TABLES,
    pool: { min: 0, max: 5 },
    driverOptions: { connectionTimeoutMillis: 10_000 },
    ensureDatabase: false,
    // Rows are only read here, never tracked and flushed.
    disableIdentityMap: true,
    allowGlobalContext: true,
    loggerFactory: (options) => new QuerySpans(options),
    extensions: [Migrator],
    migrations: { migrationsList: MIGRATIONS, silent: true, snapshot: false, disableForeignKeys: false },
  });
}
