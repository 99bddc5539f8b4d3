import type { Connection } from '../cli/src/remote/client.js';
import { SUTURE } from './measure.js';
import { medianOf } from './median.js';
import { ROOT, run } from './programs.js';
import { table } from './report.js';

const TIMES = 3;
/** The first asks nothing of the install, so it shows what starting costs. */
const COMMANDS = [
  '--version',
  'repo list',
  'findings list --limit 50',
  'findings list',
  'findings list --search prototype --limit 50',
  'findings history',
  'remediations list',
  'coverage list',
  'runs list',
  'cases list',
  'audit list',
  'statistics show',
];

/** Times whole processes of the CLI against a running install. */
export async function benchCommands({ url, token }: Connection): Promise<string> {
  const rows = [];
  for (const command of COMMANDS) {
    const times = [];
    for (let count = 0; count < TIMES; count++) {
      const env = { SUTURE_URL: url, SUTURE_TOKEN: token };
      const { exitCode, stderr, seconds } = await run([SUTURE, ...command.split(' ')], ROOT, env);
      if (exitCode !== 0) throw new Error(`suture ${command} failed: ${stderr}`);
      times.push(seconds * 1000);
    }
    rows.push([`\`suture ${command}\``, medianOf(times)]);
  }
  return table([['Command', 'Median (ms)'], ...rows]);
}
