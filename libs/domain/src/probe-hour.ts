import { create, type ProbeRead, type ProbeRead_Coverage, ProbeRead_CoverageSchema, ProbeReadSchema } from '#events';
import type { Decider } from './decider.js';
import { deriveId } from './ids.js';
import { HOUR_MS, MINUTE_MS } from './limits.js';
import type { Probe } from './probes.js';
import { deployedSinceOf, type RecoveryWindow } from './window.js';
import type { WindowCheck } from './window-outcome.js';

const MAX_LATENESS_MS = 5 * MINUTE_MS;

export const READING_STATUSES = ['pass', 'fail', 'inconclusive'] as const;

export interface Reading {
  readonly status: (typeof READING_STATUSES)[number];
  readonly value?: number;
  readonly summary: string;
}

/** One probe in one window, and its latest reading there. */
export interface Watch {
  readonly windowId: string;
  readonly window: RecoveryWindow;
  readonly probe: Probe;
  readonly latest: ProbeRead | undefined;
}

interface Take {
  readonly watch: Watch;
  readonly reading: Reading;
  readonly readAtMs: number;
}

/** Each reading carries the coverage so far, so the latest is all that there is to know. */
export const probeHour: Decider<ProbeRead | undefined, Take, ProbeRead> = {
  aggregate: 'probe-hour',
  initial: undefined,

  decide({ watch, reading, readAtMs }, latest) {
    // Another replica has read it meanwhile.
    if (latest && latest.readAtMs !== watch.latest?.readAtMs) return [];
    const { windowId, window, probe } = watch;
    const place = { windowId, repositoryId: window.subject.repositoryId, probeId: probe.id, probeName: probe.name };
    const before = countsAt(watch, readAtMs) ? coverageOf(watch) : undefined;
    const coverage = before && reading.status === 'pass' ? extended(before, readAtMs) : before;
    return [create(ProbeReadSchema, { ...place, ...reading, readAtMs, coverage })];
  },

  evolve: (_latest, event) => event,
};

/** Those of the window's hours up to that time, latest first. */
export function* probeHourIdsOf({ windowId, window, probe }: Omit<Watch, 'latest'>, atMs: number): Generator<string> {
  const { opensAtMs, closesAtMs } = window.subject;
  const last = Math.max(0, Math.floor((Math.min(atMs, closesAtMs) - opensAtMs) / HOUR_MS));
  for (let hour = last; hour >= 0; hour--) yield deriveId('probe-hour', windowId, probe.id, hour);
}

/** A probe is also read as soon as its readings begin to count. */
export function nextReadingOf(watch: Watch): number {
  const { latest, probe } = watch;
  if (!latest) return 0;
  const [dueAtMs, fromMs = Infinity] = [latest.readAtMs + probe.intervalSeconds * 1000, countsFromOf(watch)];
  return fromMs > latest.readAtMs ? Math.min(dueAtMs, fromMs) : dueAtMs;
}

/** What a reading adds to the window at once. Before the fix is deployed, a failure is only the fault itself. */
export function failureOfProbe({ watch, reading, readAtMs }: Take): WindowCheck | undefined {
  const isFailure = reading.status === 'fail' && countsAt(watch, readAtMs);
  return isFailure ? checkOf(watch.probe, 'fail', reading.summary) : undefined;
}

/** What a probe's passes come to when the window closes. */
export function conclusionOfProbe(watch: Watch): WindowCheck {
  const { window, probe, latest } = watch;
  const coverage = coverageOf(watch);
  if (!coverage) return checkOf(probe, 'inconclusive', 'The fix is not recorded as deployed, so no pass counts.');
  const { passes, fromMs, untilMs, longestGapMs } = coverage;
  const gapMs = Math.max(longestGapMs, window.subject.closesAtMs - untilMs);
  if (passes > 0 && gapMs <= allowedGapOf(probe)) {
    const watched = minutes(window.subject.closesAtMs - fromMs);
    return checkOf(probe, 'pass', `${passes} ${passes === 1 ? 'pass covers' : 'passes cover'} the last ${watched}.`);
  }
  if (probe.sinceMs > fromMs + allowedGapOf(probe)) {
    return checkOf(
      probe,
      'did-not-run',
      'It was added or changed after the deployment, so it does not cover the rest.',
    );
  }
  const cause = latest?.status === 'inconclusive' ? ` ${latest.summary}` : '';
  const lack = passes > 0 ? `It went ${minutes(gapMs)} without a pass.` : 'It had no pass after the deployment.';
  return checkOf(probe, 'inconclusive', `${lack}${cause}`);
}

/** Two readings may be missed, as over a restart, if that takes no more than five minutes. */
function allowedGapOf({ intervalSeconds }: Probe): number {
  return intervalSeconds * 1000 + Math.min(2 * intervalSeconds * 1000, MAX_LATENESS_MS);
}

function countsFromOf({ window, probe }: Watch): number | undefined {
  const deployedSinceMs = deployedSinceOf(window);
  return deployedSinceMs === undefined ? undefined : deployedSinceMs + probe.settleSeconds * 1000;
}

function countsAt(watch: Watch, atMs: number): boolean {
  return atMs >= (countsFromOf(watch) ?? Infinity);
}

function coverageOf(watch: Watch): ProbeRead_Coverage | undefined {
  const [fromMs, { sinceMs }, carried] = [countsFromOf(watch), watch.probe, watch.latest?.coverage];
  if (fromMs === undefined) return undefined;
  if (carried?.fromMs === fromMs && carried.sinceMs === sinceMs) return carried;
  return create(ProbeRead_CoverageSchema, { fromMs, sinceMs, untilMs: fromMs });
}

function extended(coverage: ProbeRead_Coverage, untilMs: number): ProbeRead_Coverage {
  const longestGapMs = Math.max(coverage.longestGapMs, untilMs - coverage.untilMs);
  return { ...coverage, passes: coverage.passes + 1, untilMs, longestGapMs };
}

function checkOf({ id, name }: Probe, status: WindowCheck['status'], summary: string): WindowCheck {
  return { key: id, kind: 'probe', name, status, summary };
}

function minutes(durationMs: number): string {
  return `${Math.ceil(durationMs / MINUTE_MS).toLocaleString('en')} min`;
}
