import { type Service, SERVICES } from '#domain';
import { serve } from '#platform';
import { loadServices, type StackOptions, variablesFor } from './services.js';

const EXIT_AFTER_MS = 1000;

export async function serveNamed(names: readonly (Service | 'all')[], options: StackOptions): Promise<never> {
  const definitions = await loadServices(names.flatMap((name) => (name === 'all' ? SERVICES : name)));
  await serve(definitions, variablesFor(options)).catch((error: unknown) => {
    // Once the error is printed, nothing that half started may keep a supervisor from starting it again.
    setTimeout(() => process.exit(2), EXIT_AFTER_MS).unref();
    throw error;
  });
  // Work that was cut short has been handed back, and need not be waited for.
  process.exit(0);
}
