import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parse } from 'yaml';
import { METRICS } from '#telemetry';
import { promtoolProgram, unlessMissing } from '#testing';

const RULES = resolve('deploy/monitoring/alerts.yaml');
const rules = parse(readFileSync(RULES, 'utf8')).groups.flatMap((group) => group.rules);
const { panels } = JSON.parse(readFileSync('deploy/monitoring/dashboard.json', 'utf8'));
const queries = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));
const promtool = await unlessMissing('promtool', promtoolProgram);

const runs = (outcome) => `suture_run_ended_total{outcome="${outcome}"}`;
const within = (seconds) => `suture_run_duration_seconds_bucket{held="false",le="${seconds}"}`;
const webhooks = (status) => `suture_webhook_answered_total{status="${status}"}`;
const size = (stream, gateway) => `suture_stream_size_bytes{stream="${stream}",instance="${gateway}"}`;
const HEALTHY = {
  suture_log_writable: '1x120',
  suture_log_copies_current: '3x120',
  suture_log_copies_wanted: '3x120',
  suture_log_events: '3000000x120',
  [size('events', 'a')]: '20e9x120',
  [size('events', 'b')]: '20e9x120',
  suture_nats_certificate_remaining_seconds: '3000000x120',
  [webhooks(202)]: '0+100x120',
  [webhooks(401)]: '0+1000x120',
  [webhooks(503)]: '0+1x120',
  'suture_service_up{suture_service="runs"}': '1x120',
  'suture_parked_messages{suture_service="runs"}': '0x120',
  'suture_consumer_waiting{suture_service="runs"}': '9000-50x120',
  suture_database_up: '1x120',
  suture_consumer_in_progress: '1x120',
  [runs('completed')]: '0+10x120',
  [runs('failed')]: '0+1x120',
  [within(60)]: '0+11x120',
  [within(3600)]: '0+11x120',
  [within('+Inf')]: '0+11x120',
  suture_forge_rate_limit_remaining: '4000x120',
  suture_forge_rate_limit_limit: '5000x120',
  suture_forge_rate_limited_total: '0x120',
  suture_advisory_age_seconds: '3600x120',
  suture_budget_spent_usd: '1x120',
  suture_budget_limit_usd: '10x120',
  suture_model_spend_usd_total: '0x120',
};
const FAULTS = {
  SutureUnseen: { 'suture_service_up{suture_service="runs"}': '_x120' },
  SutureServiceDown: { 'suture_service_up{suture_service="runs"}': '0x120' },
  SutureLogUnwritable: { suture_log_writable: '0x120' },
  SutureLogCopyLost: { suture_log_copies_current: '2x120' },
  SutureWebhooksRefused: { [webhooks(503)]: '0+20x120' },
  SutureNatsDiskLow: { [size('blobs', 'a')]: '15e9x120' },
  SutureNatsMemoryLow: { suture_log_events: '4100000x120' },
  SutureCertificateEnding: { suture_nats_certificate_remaining_seconds: '2000000x120' },
  SutureDatabaseUnread: { suture_database_up: '0x120' },
  SutureFallingBehind: { 'suture_consumer_waiting{suture_service="runs"}': '2000+1x120' },
  SutureMessagesParked: { 'suture_parked_messages{suture_service="runs"}': '1x120' },
  SutureRunsFailing: { [runs('failed')]: '0+10x120' },
  SutureRunsSlow: { [within(60)]: '0+1x120' },
  SutureRateLimitLow: { suture_forge_rate_limit_remaining: '100x120' },
  SutureAdvisoriesOld: { suture_advisory_age_seconds: '30000x120' },
  SutureBudgetNearlySpent: { suture_budget_spent_usd: '9.5x120' },
};

const FIRING = 'count by (alertname) (ALERTS{alertstate="firing"})';
const expecting = (expr, labels) => ({
  expr,
  eval_time: '110m',
  exp_samples: labels.map((set) => ({ labels: set, value: 1 })),
});
const scenario = (series, expectations) => ({
  interval: '1m',
  input_series: Object.entries({ ...HEALTHY, ...series }).map(([name, values]) => ({ series: name, values })),
  promql_expr_test: expectations,
});

(promtool ? it : it.skip)('fires each alert for its fault alone, and gives each panel data, in promtool', () => {
  const folder = mkdtempSync(join(tmpdir(), 'suture-alerts-'));
  const tests = [
    scenario({}, [expecting(FIRING, []), ...queries.map((query) => expecting(`group(${query})`, ['{}']))]),
    // One gateway that cannot read a gauge hides no fault that another sees.
    scenario({ ...FAULTS.SutureLogCopyLost, 'suture_log_copies_current{instance="b"}': 'NaN '.repeat(120).trim() }, [
      expecting(FIRING, ['{alertname="SutureLogCopyLost"}']),
    ]),
    ...rules.map(({ alert }) => scenario(FAULTS[alert], [expecting(FIRING, [`{alertname="${alert}"}`])])),
  ];
  writeFileSync(join(folder, 'test.yaml'), JSON.stringify({ rule_files: [RULES], tests }));
  try {
    expect(execFileSync(promtool, ['test', 'rules', join(folder, 'test.yaml')], { encoding: 'utf8' })).toMatch(
      'SUCCESS',
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
});

it('names only metrics that Suture exports', () => {
  const exported = Object.keys(METRICS).map((name) => name.replaceAll('.', '_'));
  const named = [...rules.map(({ expr }) => expr), ...queries].join(' ').match(/suture_(?!service\b)\w+/g);
  expect(named.filter((name) => !exported.includes(name.replace(/_(count|bucket|total)$/, '')))).toEqual([]);
});

it('has a section of the runbook for each alert', () => {
  const sections = [...readFileSync('docs/runbook.md', 'utf8').matchAll(/^## (\w+)$/gm)].map(([, title]) => title);
  expect(sections).toEqual(rules.map(({ alert }) => alert));
});
