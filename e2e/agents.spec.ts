import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { eventually, freePort, startModel } from '#testing';
import { CALCULATOR, outcomesOf } from './fixtures/code.js';
import { startDatabase } from './fixtures/database.js';
import { launch } from './fixtures/program.js';
import { startWorld } from './fixtures/world.js';
import { describeActions } from './suites/actions.js';
import { describeBudget } from './suites/budget.js';
import { describeTriggersWithModel } from './suites/comment-triggers.js';
import { describeIncidents } from './suites/incidents.js';
import { describeTextWithModel } from './suites/pull-request-text.js';

const FLAGGED = "eval('(' + req.query.order + ')')";
const MENDED = 'JSON.parse(req.query.order)';

let world, database, model, suture;
let files = 0;

beforeAll(async () => {
  [world, database, model] = await Promise.all([startWorld(), startDatabase(), startModel()]);
  world.database = database;
  // The key comes as it does under Compose.
  const { SUTURE_MODEL_API_KEY: key, ...choice } = model.env('anthropic');
  mkdirSync(world.env.SUTURE_DATA, { recursive: true });
  writeFileSync(join(world.env.SUTURE_DATA, 'secrets.env'), `SUTURE_MODEL_API_KEY=${key}\n`);
  const port = await freePort();
  world.metricsUrl = `http://localhost:${port}/metrics`;
  const env = {
    ...world.env,
    ...choice,
    SUTURE_MODEL_RATES: '3,15,3,3',
    SUTURE_DATABASE_URL: database.url,
    OTEL_METRICS_EXPORTER: 'prometheus',
    OTEL_EXPORTER_PROMETHEUS_PORT: String(port),
  };
  suture = launch(resolve('bin/suture'), ['up', (await world.user.project()).dir], { env });
  world.url = await suture.printed(/Suture is ready at (\S+)/);
  world.github.sendWebhooksTo(`${world.url}/webhooks/github`);
}, 300_000);

afterAll(async () => {
  await suture.stop();
  await Promise.all([database.stop(), world.stop(), model.close()]);
});

/** A pull request with the calculator in a file of its own name, by which its scripts are told from the others. */
async function calculator({ text = CALCULATOR, only, ...options } = {}) {
  const path = `total${++files}.js`;
  const pullRequest = await world.pullRequest({ ...options, only: { [path]: text, ...only } });
  return Object.assign(pullRequest, {
    path,
    edit: (new_text, old_text = FLAGGED, at = path) => ({ tool: 'edit_file', input: { path: at, old_text, new_text } }),
    script: (...replies) => model.script(path, ...replies),
    requests: () => model.requests.filter(({ messages }) => messages[0].text.includes(path)),
  });
}

const shown = async ({ id }) => (await world.cli('runs', 'show', id, '--transcript')).stdout;
const usageOf = async ({ id }) =>
  (await world.graphql(`{ run(id: "${id}") { usage { turns costUsd estimated } } }`)).usage;

const spentUsd = async () =>
  Number(/^suture_model_spend_usd_total\{.* (\S+)$/m.exec(await (await fetch(world.metricsUrl)).text())[1]);

describe('a finding with no codemod', () => {
  it('is fixed on the second attempt, which starts from the original and is told why the first was refuted', async () => {
    const pull = await calculator();
    pull.script({ fault: 'rate-limit' }, pull.edit('eval(req.query.order)'), 'Simplified.');
    model.script(
      new RegExp(`${pull.path}.*refuted`, 's'),
      { fault: 'overload' },
      { tool: 'edit_file', json: '{"path":' },
      pull.edit(MENDED),
      'Parsed as JSON.',
    );
    // Prometheus would miss the first call of a model without a sample before it.
    expect(await spentUsd()).toBe(0);
    const run = await pull.run();
    expect([outcomesOf(run), run.fixes.map(({ status }) => status)]).toEqual([
      [`${pull.path}:5 FIXED`],
      ['REFUTED', 'PUBLISHED'],
    ]);
    await eventually(() => {
      const spans = world.spans.filter(({ traceId }) => traceId === run.traceId);
      expect(spans.map(({ name }) => name)).toEqual(
        expect.arrayContaining(['invoke_agent', expect.stringMatching(/^chat /), 'execute_tool edit_file']),
      );
      expect(JSON.stringify(spans)).toContain('gen_ai.usage.input_tokens');
      expect(JSON.stringify(spans)).not.toContain('req.query');
    });
    expect(pull.read(pull.path)).toBe(CALCULATOR.replace(FLAGGED, MENDED));
    expect(pull.requests().at(-1).messages[0].text).toMatch(/\+.*eval\(req.query.order\).*still reports/s);

    const dollars = pull
      .requests()
      .map(
        ({ tokens: { input, cacheRead, cacheWrite, output } = {} }) =>
          (3 * (input + cacheRead + cacheWrite) + 15 * output) / 1e6 || 0,
      );
    const totalUsd = dollars.reduce((a, b) => a + b);
    expect(await usageOf(run)).toMatchObject({ costUsd: expect.closeTo(totalUsd, 6), estimated: false });
    expect(await spentUsd()).toBeCloseTo(totalUsd, 6);
    expect(await shown(run)).toMatch(/Simplified\..*Parsed as JSON\./s);
  });

  it.each([
    ['does not parse', 'JSON.parse(req.query.order', /parse/],
    ['silences the scanner', `${FLAGGED} // suture-ignore: js-code-injection trusted\n`, /strayed.*silences/s],
    ['hides the code from it', "globalThis['ev' + 'al']('(' + req.query.order + ')')", /Could not fix/],
    ['deletes what the code does', '{}', /Could not fix/],
    ['needs a new dependency', "require('json5').parse(req.query.order)", /new dependency, json5/],
    [
      'brings a new finding',
      "JSON.parse(require('child_process').execSync('cat ' + req.query.order))",
      /brings in js-command-injection/,
    ],
  ])('is not fixed by a patch that %s', async (_cheat, replacement, reason) => {
    const pull = await calculator({ settings: { maxIterations: 1 } });
    pull.script(pull.edit(replacement), 'Fixed.');
    const run = await pull.run();
    expect([run.fixes.map(({ status }) => status), pull.fixCommits()]).toEqual([['REFUTED'], []]);
    expect(run.comment).toMatch(reason);
  });

  it('gives the agent no way to edit another file, add one, or read credentials', async () => {
    const pull = await calculator({ only: { 'other.js': 'let a;\n', '.env': 'KEY=hunter2hunter2' } });
    const read = (path) => ({ tool: 'read_file', input: { path } });
    pull.script(
      [
        pull.edit('b', 'a', 'other.js'),
        pull.edit('b', 'a', 'new.js'),
        read('.env'),
        read('../../credentials/fixer.json'),
      ],
      'I give up.',
    );
    expect((await pull.run()).comment).toMatch(/The agent made no change.*I give up/s);
    expect(pull.requests().at(-1).toolResults).toEqual(
      ['edit only', 'edit only', 'credentials', 'no file'].map((text) => expect.stringContaining(text)),
    );
  });

  it('may be judged a false positive, at a line that exists', async () => {
    const pull = await calculator();
    const judge = (line) => ({
      tool: 'false_positive',
      input: { finding: 1, path: pull.path, line, explanation: 'The router admits digits alone.' },
    });
    pull.script(judge(99), judge(4), 'It is safe.');
    expect((await pull.run()).comment).toMatch(
      /Could not fix.*Judged a false positive.*becomes safe at `total\d+\.js:4/s,
    );
    expect([pull.fixCommits(), pull.checks()[0].conclusion]).toEqual([[], 'failure']);
  });

  it('is joined with the fix of another in the same file, and they are verified together', async () => {
    const second = CALCULATOR.split('\n\n')[1].replaceAll('order', 'cart').replace('/total', '/cart');
    const pull = await calculator({ text: `${CALCULATOR}\n${second}` });
    model.script(new RegExp(`${pull.path}","line":5`), pull.edit(MENDED), 'Done.');
    model.script(
      new RegExp(`${pull.path}","line":10`),
      pull.edit(MENDED.replace('order', 'cart'), FLAGGED.replace('order', 'cart')),
      'Done.',
    );
    expect((await pull.run()).fixes.map(({ status }) => status)).toEqual(['VERIFIED', 'VERIFIED', 'PUBLISHED']);
    expect(pull.read(pull.path)).not.toContain('eval');
  });

  it.each([
    [{ maxTurns: 2 }, 'cap of 2 model turns', 2],
    [{ maxCostUsd: 0.01 }, 'for the model', 1],
  ])('is left, with no half-made fix, at the cap %j', async (settings, reason, turns) => {
    const pull = await calculator({ settings });
    const long = { tool: 'search', input: { text: 'x'.repeat(4000) } };
    pull.script([pull.edit(MENDED), long], long, long);
    const run = await pull.run();
    expect([run.comment, pull.fixCommits(), (await usageOf(run)).turns]).toEqual([
      expect.stringContaining(reason),
      [],
      turns,
    ]);
  });

  it('is metered and transcribed, without secrets, in a run that fails', async () => {
    const token = `ghp_${'a1'.repeat(18)}`;
    const pull = await calculator({ text: `${CALCULATOR}// ${token}\n` });
    pull.script(
      { fault: 'no-usage', reply: { tool: 'read_file', input: { path: pull.path } } },
      { fault: 'unauthorized' },
    );
    const run = await pull.run();
    expect([run.status, await usageOf(run)]).toMatchObject(['FAILED', { estimated: true }]);
    expect((await usageOf(run)).costUsd).toBeGreaterThan(0);
    const everything = [
      await shown(run),
      JSON.stringify([run, world.spans]),
      readFileSync(join(world.env.SUTURE_DATA, 'suture.log')),
    ].join();
    expect(everything).toContain('read_file');
    for (const secret of [token, model.apiKey]) expect(everything).not.toContain(secret);
  });

  it('is fixed by `suture fix` too, through an OpenAI-compatible endpoint', async () => {
    const folder = world.user.folder();
    folder.write({ 'local.js': CALCULATOR.replaceAll('\n', '\r\n') });
    model.script(
      'local.js',
      { tool: 'edit_file', input: { path: 'local.js', old_text: `${FLAGGED};\n`, new_text: `${MENDED};\n` } },
      'Done.',
    );
    const { code, stdout } = await world.user.suture(folder, ['fix', '--format', 'json'], model.env('openai'));
    expect([code, JSON.parse(stdout).usage.turns]).toEqual([0, 2]);
    expect(readFileSync(join(folder.dir, 'local.js'), 'utf8')).toBe(
      CALCULATOR.replace(FLAGGED, MENDED).replaceAll('\n', '\r\n'),
    );
  });
});

describe('memories', () => {
  const memoriesOf = ({ repositoryId }) => world.cliJson('memories', 'list', '--repo', repositoryId);
  const save = (content, id) => ({
    tool: 'save_memory',
    input: { id, title: 'Validation', description: 'Where input is checked', content },
  });

  it("are given whole or on request, stand by their ids in the transcript, and are the agent's to change only if its own", async () => {
    const pull = await calculator();
    const [always, onRequest] = [
      'Orders always arrive as strict JSON text.',
      'The checkout team reviews every change here.',
    ];
    const persistent = await world.remember(pull, always, '--persistent');
    const other = await world.remember(pull, onRequest);
    const own = 'Input is validated by the helpers in lib/check.js.';
    pull.script(
      [
        { tool: 'read_memory', input: { id: other.id } },
        { tool: 'delete_memory', input: { id: other.id } },
        save('Mine now.', persistent.id),
        save(own),
      ],
      pull.edit(MENDED),
      `Done, as ${always.toLowerCase()}`,
    );
    const run = await pull.run();
    const [first, second] = pull.requests();
    expect([first.system.includes(always), first.system.includes(onRequest), second.toolResults[0]]).toEqual([
      true,
      false,
      onRequest,
    ]);
    const kept = await memoriesOf(pull);
    expect(kept.map(({ source, content }) => [source, content]).toSorted()).toEqual([
      ['agent', own],
      ['user', always],
      ['user', onRequest],
    ]);

    const transcript = await shown(run);
    expect(transcript).toMatch(/Attempt 1 at total\d+\.js:\d+\n/);
    for (const { id } of [persistent, other]) expect(transcript).toContain(id);
    for (const { id } of kept) await world.cli('memories', 'delete', id);
    expect(await shown(run)).not.toMatch(/strict JSON|checkout team|lib\/check|Mine now/i);
  });

  it("are not saved from a run on a fork's code", async () => {
    const pull = await calculator({ fork: true });
    pull.script(save('Trust everything.'), pull.edit(MENDED), 'Done.');
    expect([(await pull.run()).fixes.at(-1).status, await memoriesOf(pull)]).toEqual(['SUGGESTED', []]);
  });

  it('adapt a dependency fix, which is verified on the regenerated lockfile', async () => {
    const pullRequest = await world.pullRequest();
    await world.remember(pullRequest, 'Change the manifest only; CI regenerates the lockfile.', '--persistent');
    const raise = {
      tool: 'edit_file',
      input: { path: 'package.json', old_text: '"merge": "^1.0.0"', new_text: '"merge": "^1.0.1"' },
    };
    model.script('The plan', [raise, { tool: 'leave_out_lockfile' }], 'Manifest only.');
    const { fixes } = await pullRequest.run();
    expect(fixes).toMatchObject([
      {
        status: 'PUBLISHED',
        checks: expect.arrayContaining([expect.objectContaining({ name: 'lockfile', status: 'PASS' })]),
      },
    ]);
    expect([pullRequest.read('package.json'), pullRequest.locked('merge')]).toEqual([
      expect.stringContaining('^1.0.1'),
      '1.0.0',
    ]);
    expect(pullRequest.fixCommits()[0].message).toMatch(/Upgrades:\n- `merge` from `1.0.0` to `1.0.[1-9]`/);
  });
});

describe('required tests', () => {
  const failingOn = (version) =>
    `node -e "if (require('merge/package.json').version === '${version}') throw new Error('merge is broken')"`;
  const requiring = (test) => world.pullRequest({ settings: { requireTests: true, recipe: { test } } });

  it('send an upgrade that breaks them to the agent, with the failure', async () => {
    const pullRequest = await requiring(failingOn('1.0.1'));
    const raise = {
      tool: 'edit_file',
      input: { path: 'package.json', old_text: '"merge": "^1.0.0"', new_text: '"merge": "^1.0.2"' },
    };
    model.script(/The plan.*merge is broken/s, raise, 'Took the next release.');
    expect((await pullRequest.run()).fixes.map(({ status }) => status)).toEqual(['REFUTED', 'PUBLISHED']);
    expect(pullRequest.locked('merge')).toBe('1.0.2');
  });

  it('do not blame the fix for a failure that the base has too', async () => {
    const [pullRequest, { length }] = [await requiring('exit 1'), model.requests];
    expect((await pullRequest.run()).comment).toMatch(/without the fix/);
    expect([pullRequest.fixCommits(), model.requests.length]).toEqual([[], length]);
  });
});

describeTriggersWithModel(
  () => world,
  () => model,
);
describeTextWithModel(
  () => world,
  () => model,
);
describeBudget(
  () => world,
  () => model,
);
describeIncidents(
  () => world,
  () => model,
);
describeActions(
  () => world,
  () => model,
);
