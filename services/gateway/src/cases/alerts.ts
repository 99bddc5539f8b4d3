import { z } from 'zod';
import type { OpenCaseInput } from '#commands';
import {
  deriveId,
  MAX_CASE_LABEL_CHARACTERS,
  MAX_CASE_TEXT_CHARACTERS,
  MAX_CASE_TITLE_CHARACTERS,
  refuse,
  type Severity,
  worseOf,
} from '#domain';
import { printable, shorten } from '#reports';

const WORDS = z
  .record(z.string(), z.string())
  .nullish()
  .transform((given) => new Map(Object.entries(given ?? {})));
const ALERT = z.object({
  status: z.enum(['firing', 'resolved']),
  labels: WORDS,
  annotations: WORDS,
  startsAt: z.iso.datetime({ offset: true }),
  generatorURL: z.string().default(''),
});
const MESSAGE = z.object({ alerts: z.array(ALERT) });
type Alert = z.output<typeof ALERT>;

const SEVERITY_OF = new Map<string | undefined, Severity>([
  ['critical', 'critical'],
  ['medium', 'medium'],
  ['warning', 'medium'],
  ['low', 'low'],
  ['info', 'low'],
  ['none', 'low'],
]);

export interface Incident extends OpenCaseInput {
  /** As the alert names it, if it does. */
  readonly repository: string;
}

/** One incident for each alert's name and place in a message of Alertmanager's, however many instances fire. */
export function incidentsIn(body: unknown): Incident[] {
  const { data, error } = MESSAGE.safeParse(body);
  if (!data) throw refuse('INVALID_INPUT', `That is not a message of Alertmanager's. ${z.prettifyError(error)}`);
  const firing = data.alerts.filter(({ status }) => status === 'firing');
  const groups = Map.groupBy(firing, (alert) => JSON.stringify(placeOf(alert)).toLowerCase());
  return [...groups].flatMap(([place, alerts]) => {
    const [newest] = alerts.toSorted(newestFirst);
    if (!newest) return [];
    const { name, ...where } = placeOf(newest);
    const summary = newest.annotations.get('summary');
    const url = newest.generatorURL;
    return {
      ...where,
      source: 'incident',
      title: shorten(printable(summary ? `${name}: ${summary}` : name), MAX_CASE_TITLE_CHARACTERS),
      text: shorten(alerts.map(describe).join('\n\n'), MAX_CASE_TEXT_CHARACTERS),
      severity: alerts.map(severityOf).reduce(worseOf),
      url: /^https?:\/\/[!-~]{1,1990}$/i.test(url) ? url : undefined,
      key: deriveId('alert', place),
      occurrence: deriveId('firing', labelsOf(newest), newest.startsAt),
    };
  });
}

function placeOf({ labels }: Alert): Record<'name' | 'repository' | 'environment' | 'service', string> {
  const first = (...names: string[]): string =>
    shorten(printable(names.map((name) => labels.get(name)).find(Boolean) ?? ''), MAX_CASE_LABEL_CHARACTERS);
  return {
    name: first('alertname') || 'Alert',
    repository: first('repository'),
    environment: first('environment', 'env'),
    service: first('service', 'app', 'job'),
  };
}

function severityOf({ labels }: Alert): Severity {
  return SEVERITY_OF.get(labels.get('severity')?.toLowerCase()) ?? 'high';
}

function newestFirst(a: Alert, b: Alert): number {
  return Date.parse(b.startsAt) - Date.parse(a.startsAt) || (labelsOf(a) < labelsOf(b) ? -1 : 1);
}

function labelsOf({ labels }: Alert): string {
  return Array.from(labels, ([name, value]) => `${name}=${JSON.stringify(value)}`)
    .sort()
    .join(', ');
}

function describe(alert: Alert): string {
  const notes = Array.from(alert.annotations, ([name, value]) => `${name}: ${value}`);
  return [`Firing since ${alert.startsAt}: ${labelsOf(alert)}`, ...notes].join('\n');
}
