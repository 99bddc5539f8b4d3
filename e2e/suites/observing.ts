import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Ajv } from 'ajv';
import { METRICS } from '#telemetry';
import { eventually } from '#testing';
import { launch } from '../fixtures/program.js';
import { expectFixedOnce } from '../fixtures/world.js';

export function describeObserving(getWorld) {
  describe('observing', () => {
    let world, run, tailing;

    beforeAll(async () => {
      world = getWorld();
      const env = { ...world.user.env, SUTURE_URL: world.url, SUTURE_TOKEN: world.token };
      tailing = launch(resolve('bin/suture'), ['events', 'tail', '--type', 'RunEnded', '--format', 'json'], { env });
      const pullRequest = await world.pullRequest();
      await pullRequest.comment('writer', '@suture');
      run = await expectFixedOnce(pullRequest);
    });

    afterAll(() => tailing.stop());

    it("has NATS, Postgres, git, the scanner and the forge in a run's trace, and no path of a URL", async () => {
      const spans = () => world.spans.filter(({ traceId }) => traceId === run.traceId);
      const wanted = ['send suture.events.run.*.*', 'write read models', 'git fetch', 'scan Built-in', 'POST'];
      await eventually(() => expect(spans().map(({ name }) => name)).toEqual(expect.arrayContaining(wanted)));
      expect(spans().flatMap(({ attributes }) => attributes)).toContainEqual({
        key: 'suture.run.id',
        value: { stringValue: run.id },
      });
      expect(spans().filter(({ name, status }) => name.startsWith('git ') && status?.code)).toEqual([]);
      const addresses = spans().flatMap(({ attributes }) => attributes.filter(({ key }) => key.startsWith('url.')));
      expect(JSON.stringify(addresses)).toContain('127.0.0.1');
      expect(JSON.stringify(addresses)).not.toMatch(/repos|merge/);
    });

    it("goes on with a caller's trace, and links a later change to the trace of the one before", async () => {
      const [first, second] = ['a', 'b'].map((digit) => digit.repeat(32));
      for (const [traceId, usd] of [
        [first, 11],
        [second, 10],
      ]) {
        const query = `mutation Budget { configureOrganisation(input: { dailyBudgetUsd: ${usd} }) { __typename } }`;
        const headers = {
          authorization: `Bearer ${world.token}`,
          'content-type': 'application/json',
          traceparent: `00-${traceId}-${'1'.repeat(16)}-01`,
        };
        await (
          await fetch(`${world.url}/graphql`, { method: 'POST', headers, body: JSON.stringify({ query }) })
        ).json();
      }
      await eventually(() => {
        const spans = world.spans.filter(({ traceId }) => traceId === second);
        expect(spans.map(({ name }) => name)).toEqual(expect.arrayContaining(['mutation Budget', 'SELECT checkpoint']));
        expect(spans.flatMap(({ links = [] }) => links.map(({ traceId }) => traceId))).toContain(first);
      });
    });

    it('exports each metric that needs no model or TLS, a counter even before it has counted', async () => {
      const names = Object.keys(METRICS).filter((name) => !/model|certificate/.test(name));
      await eventually(async () => {
        const text = await (await fetch(world.metricsUrl)).text();
        expect(names.filter((name) => !text.includes(`\n${name.replaceAll('.', '_')}`))).toEqual([]);
        expect(text).toMatch(
          /^suture_run_duration_seconds_count\{goal="fix",outcome="completed",held="false".* [1-9]/m,
        );
        expect(text).toMatch(/^suture_run_ended_total\{outcome="completed".* [1-9]/m);
        expect(text).toMatch(/^suture_service_up\{suture_service="ingest".* 1$/m);
      });
      expect((await fetch(`${world.url}/metrics`)).status).toBe(404);
    });

    it('has the doctor name a fault and its remedy', async () => {
      await world.graphql('mutation { configureOrganisation(input: { paused: true }) { __typename } }');
      const { code, stdout } = await world.cli('doctor');
      await world.graphql('mutation { configureOrganisation(input: { paused: false }) { __typename } }');
      expect(code).toBe(1);
      expect(stdout).toMatch(/^Pause +fail[^]*^Pause: `suture resume`/m);
      for (const name of ['Services', 'Clocks', 'Sandbox', 'github'])
        expect(stdout).toMatch(RegExp(`^${name} +pass`, 'm'));
    });

    it("describes the run's events truly in the AsyncAPI document", async () => {
      const { channels, components } = JSON.parse(readFileSync('docs/asyncapi.json', 'utf8'));
      for (const schema of Object.values(components.schemas)) schema.additionalProperties = false;
      const ajv = new Ajv({ strict: false }).addSchema({ components }, 'api');
      const { events } = await world.graphql(`{ run(id: "${run.id}") { events { type json } } }`);
      expect(events.length).toBeGreaterThan(10);
      for (const { type, json } of events) {
        const validate = ajv.getSchema(`api${channels[type].messages[type].payload.$ref}`);
        expect([type, validate(JSON.parse(json)), validate.errors]).toEqual([type, true, null]);
      }
    });

    it('tails the log, and goes on from a sequence with none missed', async () => {
      const ended = JSON.parse(await tailing.printed(RegExp(`(\\{.*${run.id}.*\\})\n`)));
      expect(ended).toMatchObject({ type: 'RunEnded', data: { status: 'RUN_STATUS_COMPLETED' } });
      const stretch = (args) => world.graphql(`{ events(${args}) { sequence nodes { id } } }`);
      const [whole, half] = [await stretch('after: 0, first: 6'), await stretch('after: 0, first: 3')];
      expect([...half.nodes, ...(await stretch(`after: ${half.sequence}, first: 3`)).nodes]).toEqual(whole.nodes);
      expect(whole.nodes).toHaveLength(6);
      await expect(stretch('type: "Nothing"')).rejects.toThrow('event of the catalog');
    });
  });
}
