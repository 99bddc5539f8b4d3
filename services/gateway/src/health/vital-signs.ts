import { Injectable } from '@nestjs/common';
import { TestForges, TestSandbox } from '#commands';
import {
  budget,
  budgetIdOf,
  dayOf,
  messageOf,
  readOrganisation,
  SERVICES,
  standingOfBudget,
  type Vitals,
} from '#domain';
import { Bus, Clock, Commands, consumerLag, lastSequence, Log, pingOf, storageOf, tryWrite } from '#log';
import { queries, type Reader } from '#read-models';
import { inTime } from '#telemetry';
import { Sessions } from '../session.js';

const ANSWER_WITHIN_MS = 3000;
/** A server that hangs must not keep the doctor from saying so. */
const READ_WITHIN_MS = 5000;

type Read<Name extends keyof Vitals> = Promise<Exclude<Vitals[Name], Error>>;

export interface Lag {
  readonly service: string;
  readonly reads: string;
  readonly waiting: number;
  readonly inProgress: number | null;
}

/** How the whole install stands, for metrics and for `suture doctor`. The caller checks who may see it. */
@Injectable()
export class VitalSigns {
  constructor(
    private readonly bus: Bus,
    private readonly log: Log,
    private readonly commands: Commands,
    private readonly sessions: Sessions,
    private readonly clock: Clock,
  ) {}

  async all(): Promise<Vitals> {
    const services = this.services();
    const readings = {
      services,
      storage: inTime(this.storage(), READ_WITHIN_MS),
      failingWriters: this.failingWriters(services),
      certificateLeftMs: Promise.resolve(this.certificateLeftMs()),
      consumers: inTime(this.consumers(), READ_WITHIN_MS),
      parked: inTime(this.parked(), READ_WITHIN_MS),
      feeds: inTime(this.feeds(), READ_WITHIN_MS),
      failingBranches: inTime(this.failingBranches(), READ_WITHIN_MS),
      spending: inTime(this.spending(), READ_WITHIN_MS),
      paused: inTime(readOrganisation(this.log), READ_WITHIN_MS).then(({ paused }) => paused),
      forges: this.commands.send(TestForges, {}),
      sandbox: this.commands.send(TestSandbox, {}),
    } satisfies { [Name in keyof Vitals]: Read<Name> };
    const settled = Object.entries(readings).map(async ([name, reading]) => [
      name,
      await reading.catch((error: unknown) => new Error(messageOf(error))),
    ]);
    return Object.fromEntries(await Promise.all(settled)) as Vitals;
  }

  services(): Read<'services'> {
    const asked = SERVICES.map(async (service) => {
      const pulse = await this.commands
        .send(pingOf(service), {}, { withinMs: ANSWER_WITHIN_MS })
        .catch(() => undefined);
      return { service, pulse, skewMs: pulse ? pulse.nowMs - Date.now() : 0 };
    });
    return Promise.all(asked);
  }

  storage(): Read<'storage'> {
    return storageOf(this.bus);
  }

  /** The trial speaks for the disk and the cluster, and the services for the streams that it does not touch. */
  async failingWriters(services: Read<'services'>): Read<'failingWriters'> {
    const trial = await inTime(tryWrite(this.bus), ANSWER_WITHIN_MS).then(
      () => [],
      () => ['gateway'],
    );
    return [...trial, ...(await services).filter(({ pulse }) => pulse?.hasStuckWrites).map(({ service }) => service)];
  }

  certificateLeftMs(): number | null {
    const { endsAtMs } = this.bus.certificate;
    return endsAtMs === undefined ? null : endsAtMs - Date.now();
  }

  async consumers(): Promise<Lag[]> {
    return (await Promise.all([this.busConsumers(), this.projector()])).flat();
  }

  busConsumers(): Promise<Lag[]> {
    return consumerLag(this.bus);
  }

  async projector(): Promise<Lag> {
    const last = await lastSequence(this.bus);
    const waiting = Math.max(0, last - (await queries.projectedSequence(this.reader)));
    return { service: 'projector', reads: 'events', waiting, inProgress: null };
  }

  readsDatabase(): Promise<boolean> {
    return inTime(queries.hasReached(this.reader, 0), ANSWER_WITHIN_MS).catch(() => false);
  }

  parked(): Read<'parked'> {
    return queries.parkedCounts(this.reader);
  }

  /** One that has never been fetched is as old as can be. */
  async feeds(): Read<'feeds'> {
    const { reader } = this;
    const feeds = (await queries.feeds(reader)).filter(({ status }) => status !== 'off');
    return feeds.map(({ name, refreshedAt, status, problem }) => ({
      name,
      ageMs: reader.nowMs - (refreshedAt?.getTime() ?? 0),
      problem: status === 'failing' ? `(${problem})` : '',
    }));
  }

  private async failingBranches(): Read<'failingBranches'> {
    const { nodes } = await queries.coverage(this.reader, { states: ['failing'] }, {});
    return nodes.map(({ repositoryName }) => repositoryName);
  }

  async spending(): Read<'spending'> {
    const nowMs = this.clock.nowMs();
    const [today, { dailyBudgetUsd: limitUsd }] = await Promise.all([
      this.log.read(budget, budgetIdOf(dayOf(nowMs))),
      readOrganisation(this.log),
    ]);
    return { spentUsd: standingOfBudget(today, nowMs).spentUsd, limitUsd, refusedCount: today.refusedCount };
  }

  private get reader(): Reader {
    return { ...this.sessions.nobody, scope: 'all', nowMs: this.clock.nowMs() };
  }
}
