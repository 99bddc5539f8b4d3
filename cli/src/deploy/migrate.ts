import { messageOf } from '#domain';
import { provisionBus, readConfig } from '#platform';
import { migrate as migrateTables, openDatabase } from '#read-models';
import { type StackOptions, variablesFor } from '../stack/services.js';

export async function migrate(options: StackOptions): Promise<void> {
  const config = readConfig(variablesFor(options));
  const orm = openDatabase(config.databaseUrl);
  try {
    await provisionBus(config);
    await migrateTables(orm).catch((error: unknown) => {
      throw new Error(`Cannot prepare the database at SUTURE_DATABASE_URL: ${messageOf(error)}`);
    });
  } finally {
    await orm.close();
  }
  process.stdout.write('The streams and tables are ready.\n');
}
