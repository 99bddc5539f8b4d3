import { setTimeout as sleep } from 'node:timers/promises';
import { barOf, statusLine } from '../status-line.js';
import { accepted, type Client } from './client.js';
import { ReadModelsDocument, RebuildReadModelsDocument } from './operations.generated.js';
import { type FormatOptions, printJson } from './output.js';

const LOOK_EVERY_MS = 250;
const STALLED_MS = 120_000;

export async function rebuild(client: Client, options: FormatOptions & { wait: boolean }): Promise<void> {
  let models = accepted((await client.request(RebuildReadModelsDocument, {})).rebuildReadModels);
  const line = statusLine(process.stderr);
  try {
    for (let movedAtMs = Date.now(); options.wait && models.rebuiltSequence !== null;) {
      const { rebuiltSequence: reached, sequence } = models;
      line?.draw(`${barOf(reached / (sequence || 1))} ${reached} of ${sequence} events`);
      await sleep(LOOK_EVERY_MS);
      models = (await client.request(ReadModelsDocument, {})).readModels;
      if (models.rebuiltSequence !== reached) movedAtMs = Date.now();
      if (Date.now() - movedAtMs > STALLED_MS)
        throw new Error(`The rebuild has been at event ${reached} for two minutes. See the projector's log.`);
    }
  } finally {
    line?.clear();
  }
  if (options.format === 'json') return printJson(models);
  const { sequence, rebuiltSequence } = models;
  process.stdout.write(
    rebuiltSequence === null
      ? `The read models were rebuilt from ${sequence} events.\n`
      : `The rebuild has reached event ${rebuiltSequence} of ${sequence}.\n`,
  );
}
