import { DAY_MS, HOUR_MS } from './limits.js';
import type { Service } from './owners.js';

const MAX_WAITING = 1000;
/** Commands are refused at two minutes. */
const MAX_SKEW_MS = 30_000;
const MIN_FREE_BYTES = 1024 ** 3;
const MAX_FEED_AGE_MS = 6 * HOUR_MS;
const MIN_CERTIFICATE_MS = 30 * DAY_MS;
const MAX_NAMED = 5;

/** What one replica of a service says of itself. */
export interface Pulse {
  readonly version: string;
  readonly nowMs: number;
  /** On the disk of its data folder. */
  readonly freeBytes: number;
  /** NATS left its last write to some stream unanswered. */
  readonly hasStuckWrites: boolean;
}

/** What NATS holds. */
export interface Storage {
  /** The servers whose copy of the log is not current. */
  readonly behind: readonly string[];
  readonly currentCopies: number;
  readonly wantedCopies: number;
  readonly events: number;
  /** Of one copy of each stream. */
  readonly bytes: Readonly<Record<string, number>>;
}

export interface Tried {
  readonly name: string;
  readonly status: 'pass' | 'fail' | 'did-not-run';
  readonly summary: string;
}

export interface Diagnosis extends Tried {
  /** Null for a pass. */
  readonly remedy: string | null;
}

/** Each is an `Error` where it could not be read. */
export interface Vitals {
  readonly services: readonly { readonly service: Service; readonly pulse?: Pulse; readonly skewMs: number }[] | Error;
  readonly storage: Storage | Error;
  /** Whose writes NATS does not store. */
  readonly failingWriters: readonly string[] | Error;
  /** Null without TLS. */
  readonly certificateLeftMs: number | null | Error;
  readonly consumers: readonly { readonly service: string; readonly waiting: number }[] | Error;
  readonly parked: readonly { readonly service: string; readonly count: number }[] | Error;
  readonly feeds: readonly { readonly name: string; readonly ageMs: number; readonly problem: string }[] | Error;
  readonly failingBranches: readonly string[] | Error;
  readonly spending: { readonly spentUsd: number; readonly limitUsd: number; readonly refusedCount: number } | Error;
  readonly paused: boolean | Error;
  readonly forges: readonly Tried[] | Error;
  readonly sandbox: readonly Tried[] | Error;
}

const UNREAD = 'Mend what else fails here first. Check that the gateway reaches NATS and SUTURE_DATABASE_URL.';

export function diagnose(vitals: Vitals): Diagnosis[] {
  const { services } = vitals;
  return [
    judged('Services', services, (all) => all.filter(({ pulse }) => !pulse).map(({ service }) => service), {
      good: 'Each one answers.',
      bad: 'No replica answers of',
      remedy: 'Start it, and read its log. `suture setup` must have run with this version, and NATS have its file.',
    }),
    judged('Versions', services, mixedVersions, {
      good: 'Those that answer run one version.',
      bad: 'They differ',
      remedy: 'Finish the upgrade. An older service stops at an event that it does not know.',
    }),
    judged('Clocks', services, (all) => all.filter((it) => Math.abs(it.skewMs) > MAX_SKEW_MS).map(nameOf), {
      good: "Those that answer agree with the gateway's.",
      bad: "Over 30 s from the gateway's",
      remedy: 'Keep the machines in time with NTP.',
    }),
    judged(
      'Disks',
      services,
      (all) => all.filter((it) => it.pulse && it.pulse.freeBytes < MIN_FREE_BYTES).map(nameOf),
      {
        good: 'The data folders of those that answer have room.',
        bad: 'Under 1 GiB is free for',
        remedy: 'Enlarge the disk, or stop the service and delete `cache/` in its data folder.',
      },
    ),
    judged('NATS', vitals.storage, ({ behind }) => behind, {
      good: 'Each copy of the log is current.',
      bad: 'The log is behind or offline on',
      remedy: 'Start that NATS server, and check its disk. Stop no other until it has caught up.',
    }),
    judged('Writes', vitals.failingWriters, (all) => all, {
      good: 'NATS stored a trial write, and no service has one stuck.',
      bad: 'NATS does not store the writes of',
      remedy:
        'Make room on the disk of NATS, then restart NATS or `suture up`: room alone does not mend it. Of three servers, two must run.',
    }),
    judged('Certificate', vitals.certificateLeftMs, endingSoon, {
      good: 'NATS shows none that ends within 30 days.',
      bad: 'Days until the certificate of NATS ends',
      remedy: 'Run `suture secrets` again, apply what it writes, and restart NATS and PostgreSQL.',
    }),
    judged('Lag', vitals.consumers, (all) => all.filter(({ waiting }) => waiting > MAX_WAITING).map(nameOf), {
      good: `No service has over ${MAX_WAITING} messages waiting.`,
      bad: `Over ${MAX_WAITING} messages wait for`,
      remedy: 'If `suture health lag` does not fall, read its log, or give it more replicas.',
    }),
    judged('Parked messages', vitals.parked, (all) => all.map(({ service, count }) => `${service} (${count})`), {
      good: 'There are none.',
      bad: 'Set aside by',
      remedy: '`suture parked list` gives each cause. Mend it, then `suture parked replay <id>`.',
    }),
    judged('Advisories', vitals.feeds, staleFeeds, {
      good: 'No feed is over six hours old.',
      bad: 'Not refreshed for over six hours',
      remedy: 'Check that the scanner reaches the source in `suture feeds list`, then `suture feeds refresh`.',
    }),
    judged('Coverage', vitals.failingBranches, (all) => all, {
      good: "No branch's scan is failing.",
      bad: 'The last scan failed for',
      remedy: '`suture coverage list` gives each cause. Mend it, then `suture repo scan <name>`.',
    }),
    judged('Budget', vitals.spending, ({ refusedCount: count }) => (count > 0 ? [String(count)] : []), {
      good: 'It has stopped no call today.',
      bad: 'Calls of a model that it stopped today',
      remedy: 'Raise it with `suture budget set`, or wait for 00:00 UTC.',
    }),
    judged('Pause', vitals.paused, (paused) => (paused ? ['commits, comments and pull requests wait'] : []), {
      good: 'Writes to forges are on.',
      bad: 'Writes to forges are paused',
      remedy: '`suture resume` lets them go on.',
    }),
    ...tried('Forges', vitals.forges, 'Set its SUTURE_GITHUB_* or SUTURE_GITEA_* variables for `forges`.'),
    ...tried('Sandbox', vitals.sandbox, 'Until it works, builds, tests and outside scanners do not run.'),
  ];
}

function judged<Vital>(
  name: string,
  vital: Vital | Error,
  faultsIn: (vital: Vital) => readonly string[],
  { good, bad, remedy }: Readonly<Record<'good' | 'bad' | 'remedy', string>>,
): Diagnosis {
  if (vital instanceof Error) return unread(name, vital);
  const faults = [...new Set(faultsIn(vital))];
  if (faults.length === 0) return { name, status: 'pass', summary: good, remedy: null };
  const more = faults.length > MAX_NAMED ? ', and more' : '';
  return { name, status: 'fail', summary: `${bad}: ${faults.slice(0, MAX_NAMED).join(', ')}${more}.`, remedy };
}

function tried(name: string, checks: readonly Tried[] | Error, remedy: string): Diagnosis[] {
  if (checks instanceof Error) return [unread(name, checks)];
  return checks.map((check) => ({ ...check, remedy: check.status === 'pass' ? null : remedy }));
}

function unread(name: string, { message }: Error): Diagnosis {
  return { name, status: 'fail', summary: `It could not be examined: ${message}`, remedy: UNREAD };
}

function mixedVersions(services: Exclude<Vitals['services'], Error>): string[] {
  const versions = new Set(services.flatMap(({ pulse }) => pulse?.version ?? []));
  return versions.size > 1 ? [...versions] : [];
}

function endingSoon(leftMs: number | null): string[] {
  return leftMs !== null && leftMs < MIN_CERTIFICATE_MS ? [String(Math.floor(leftMs / DAY_MS))] : [];
}

function staleFeeds(feeds: Exclude<Vitals['feeds'], Error>): string[] {
  return feeds.filter(({ ageMs }) => ageMs > MAX_FEED_AGE_MS).map(({ name, problem }) => `${name} ${problem}`.trim());
}

function nameOf({ service }: { readonly service: string }): string {
  return service;
}
