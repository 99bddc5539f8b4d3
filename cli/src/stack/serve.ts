import { type Service, SERVICES } from '#domain';
import { serve } from '#platform';
import { loadServices, type StackOptions, variablesFor } from './services.js';

export async function serveNamed(names: readonly (Service | 'all')[], options: StackOptions): Promise<never> {
  await serve(await loadServices(names.flatMap((name) => (name === 'all' ? SERVICES : name))), variablesFor(options));
  // Work that was cut short has been handed back, and need not be waited for.
  process.exit(0);
}
