import { type Service, SERVICES } from '#domain';
import { main } from '#platform';
import { loadServices, type StackOptions, variablesFor } from './services.js';

export async function serveNamed(names: readonly (Service | 'all')[], options: StackOptions): Promise<never> {
  const definitions = await loadServices(names.flatMap((name) => (name === 'all' ? SERVICES : name)));
  return main(definitions, variablesFor(options));
}
