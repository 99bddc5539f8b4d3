// Writes the committed files that derive from the code. With --check, fails if one is out of date instead.
import { existsSync, globSync, readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { asyncApi } from './generate/asyncapi.js';
import { eventCatalog } from './generate/event-catalog.js';
import { clientOperations, gatewaySchema } from './generate/graphql.js';
import { kubernetesFiles } from './generate/kubernetes.js';
import { protoImage } from './generate/proto-image.js';

const image = protoImage();
const schema = await gatewaySchema();
const files = {
  ...kubernetesFiles(),
  'docs/events.md': eventCatalog(image),
  'docs/asyncapi.json': JSON.stringify(asyncApi(image)),
  'services/gateway/schema.graphql': schema,
  'cli/src/remote/operations.generated.ts': await clientOperations(schema, 'cli/src/remote/operations/*.graphql'),
  'libs/mcp/src/operations.generated.ts': await clientOperations(schema, 'libs/mcp/src/operations/*.graphql'),
};
for (const path of globSync('services/console/src/**/operations.graphql'))
  files[path.replace(/graphql$/, 'generated.ts')] = await clientOperations(schema, path);

for (const [path, raw] of Object.entries(files)) {
  const content = await format(raw, { ...(await resolveConfig(path)), filepath: path });
  if (existsSync(path) && readFileSync(path, 'utf8') === content) continue;
  if (process.argv.includes('--check')) {
    process.stderr.write(`${path} is out of date. Run \`npm run generate\`.\n`);
    process.exitCode = 1;
  } else {
    writeFileSync(path, content);
  }
}
