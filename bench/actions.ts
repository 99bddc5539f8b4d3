import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { accepted, Client } from '../cli/src/remote/client.js';
import {
  ActionDocument,
  AddRunnerDocument,
  DefineActionDocument,
  GrantApprovalDocument,
  OpenCaseDocument,
  ProposeActionDocument,
} from '../cli/src/remote/operations.generated.js';
import { SUTURE } from './measure.js';
import { medianOf } from './median.js';
import { table } from './report.js';
import { startServer, startSuture } from './start-suture.js';

const TIMES = 30;
const TOKEN = 'benchmark';

/** From sending an approval until the command runs, by the time that the command itself prints. */
export async function benchActions(scratch: string): Promise<string> {
  await using cleanUp = new AsyncDisposableStack();
  const url = await startSuture({ SUTURE_DATA: join(scratch, 'actions'), SUTURE_ADMIN_TOKEN: TOKEN }, cleanUp);
  const client = new Client({ url, token: TOKEN });
  const { id: runnerId, token } = accepted((await client.request(AddRunnerDocument, { name: 'bench' })).addRunner);
  const env = { SUTURE_URL: url, SUTURE_RUNNER_TOKEN: token ?? '' };
  await startServer(
    [SUTURE, 'runner', '--allow', 'perl', '--data', join(scratch, 'runner')],
    /polls (\S+)/,
    env,
    cleanUp,
  );
  const entry = { runnerId, name: 'clock', command: "perl -MTime::HiRes=time -e 'print time'" };
  accepted((await client.request(DefineActionDocument, { input: entry })).defineAction);
  const { id: caseId } = accepted((await client.request(OpenCaseDocument, { input: { title: 'Timing' } })).openCase);

  const times: number[] = [];
  while (times.length < TIMES) {
    const input = { caseId, runnerId, name: entry.name };
    const { id, digest } = accepted((await client.request(ProposeActionDocument, { input })).proposeAction);
    const sentAtMs = Date.now();
    accepted((await client.request(GrantApprovalDocument, { id, digest })).grantApproval);
    times.push(Math.round(Number(await outputOf(client, id)) * 1000 - sentAtMs));
  }
  const titles = ['Approvals', 'Median (ms)', 'Slowest (ms)'];
  return `## From an approval to its command's start\n\n${table([titles, [TIMES, medianOf(times), Math.max(...times)]])}`;
}

async function outputOf(client: Client, id: string): Promise<string | null> {
  for (;;) {
    await sleep(250);
    const { action } = await client.request(ActionDocument, { id });
    if (action?.status === 'SUCCEEDED') return action.output;
    if (!action || action.endedAt) throw new Error(`The action is ${action?.status}. ${action?.reason ?? ''}`);
  }
}
