import { accepted, allNodes, type Client } from './client.js';
import {
  ActionCatalogDocument,
  type ActionParameterInput,
  type CatalogEntryFieldsFragment,
  DefineActionDocument,
  type DefineActionInput,
  DeleteActionDocument,
} from './operations.generated.js';
import { type Columns, type FormatOptions, printJson, printRow, printRows } from './output.js';
import { runnerIdFor } from './runners.js';

type Entry = CatalogEntryFieldsFragment;
/** The other options are named as the input's fields are. */
type Definition = Omit<DefineActionInput, 'name' | 'runnerId'> & { runner: string; param?: ActionParameterInput[] };

const COLUMNS: Columns<Entry> = {
  RUNNER: ({ runnerName }) => runnerName,
  NAME: ({ name }) => name,
  PLATFORM: ({ platform }) => platform,
  PARAMETERS: ({ parameters }) => parameters.map(spelled).join(' '),
  COMMAND: ({ command }) => command,
  DESCRIPTION: ({ description }) => description,
};

export async function list(client: Client, options: FormatOptions & { runner?: string }): Promise<void> {
  const runnerId = options.runner && runnerIdFor(options.runner);
  const rows = await allNodes(
    async (page) => (await client.request(ActionCatalogDocument, { runnerId, ...page })).actionCatalog,
  );
  printRows(rows, COLUMNS, options, 'Nothing is in a catalog. Add an entry with `suture actions define`.');
}

export async function define(client: Client, name: string, options: FormatOptions & Definition): Promise<void> {
  const { format: _format, runner, param: parameters, ...fields } = options;
  const input = { ...fields, name, runnerId: runnerIdFor(runner), parameters };
  printRow(accepted((await client.request(DefineActionDocument, { input })).defineAction), COLUMNS, options);
}

export async function remove(client: Client, name: string, options: FormatOptions & { runner: string }): Promise<void> {
  const runnerId = runnerIdFor(options.runner);
  accepted((await client.request(DeleteActionDocument, { runnerId, name })).deleteAction);
  if (options.format === 'json') return printJson({ id: `${runnerId}/${name}` });
  process.stdout.write('The entry is deleted, and its open approvals are void.\n');
}

/** As `--param` takes it. */
function spelled({ name, values, min, max, pattern }: Entry['parameters'][number]): string {
  if (values.length > 0) return `${name}=${values.join(',')}`;
  if (min !== null) return `${name}=${min}..${max}`;
  return pattern ? `${name}~${pattern}` : name;
}
