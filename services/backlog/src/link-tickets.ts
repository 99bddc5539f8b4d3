import { setTimeout as sleep } from 'node:timers/promises';
import { Controller } from '@nestjs/common';
import {
  CreateTicket,
  type CreateTicketInput,
  FindIssue,
  type FindingsOnBranch,
  FindTicket,
  LinkTicket,
  type LinkTicketInput,
  UnlinkTickets,
  type UnlinkTicketsInput,
} from '#commands';
import {
  branchBacklog,
  branchIdOf,
  deriveId,
  FORGE_TRACKER,
  hasTracker,
  isPausedSinceRestore,
  noSuchTracker,
  readSettings,
  Refusal,
  refuse,
  type Ticket,
  TICKET_PENDING,
  ticketWriteIn,
  trackerFor,
  trackers,
  TRACKERS_ID,
  unknownRepository,
} from '#domain';
import { present, type TicketCreated, TicketCreatedSchema, type TicketRefused, TicketRefusedSchema } from '#events';
import { Commands, Log, OnCommand, OnEvent, type StoredEvent } from '#log';
import { describeTicket } from '#reports';

const ANSWER_WITHIN_MS = 15_000;
const MAX_WAIT_MS = 500;

type Outcome = TicketCreated | TicketRefused;

@Controller()
export class LinkTickets {
  constructor(
    private readonly log: Log,
    private readonly commands: Commands,
  ) {}

  @OnCommand(LinkTicket)
  async link({ branches, key, tracker: named }: LinkTicketInput): Promise<Ticket & { sequence: number }> {
    const tracker = await this.trackerNamed(named ?? (key.includes('-') ? undefined : FORGE_TRACKER));
    const { repositoryId } = present(branches[0]);
    if (tracker === FORGE_TRACKER && branches.some((it) => it.repositoryId !== repositoryId)) {
      throw refuse('INVALID_INPUT', "An issue on the forge can be linked only to its own repository's findings.");
    }
    const lookup = tracker === FORGE_TRACKER ? FindIssue : FindTicket;
    const ticket = await this.commands.send(lookup, { repositoryId, tracker, key });
    return { ...ticket, ...(await this.linkAll(branches, ticket)) };
  }

  @OnCommand(UnlinkTickets)
  unlink({ branches }: UnlinkTicketsInput): Promise<{ sequence: number }> {
    return this.linkAll(branches, undefined);
  }

  @OnCommand(CreateTicket)
  async create(input: CreateTicketInput): Promise<Ticket & { sequence: number }> {
    const requestId = deriveId('ticket', input.repositoryId, input.branch, input.key);
    const outcome = (await this.outcomeOf(requestId)) ?? (await this.request(requestId, input));
    const sequence = await this.endRequest(outcome, requestId);
    if ('code' in outcome) throw refuse(outcome.code, outcome.message);
    const { tracker, key, url } = present(outcome.ticket);
    return { tracker, key, url, sequence };
  }

  @OnEvent(TicketCreatedSchema, TicketRefusedSchema)
  async afterTracker(outcome: Outcome, { aggregateId }: StoredEvent): Promise<void> {
    await this.endRequest(outcome, aggregateId);
  }

  private async request(requestId: string, input: CreateTicketInput): Promise<Outcome> {
    const { repositoryId, branch, findingIds } = input;
    const tracker = trackerFor(await this.log.read(trackers, TRACKERS_ID), input.tracker ?? undefined);
    if (tracker instanceof Refusal) throw tracker;
    const { connection, organisation } = await readSettings(this.log, repositoryId);
    if (!connection) throw unknownRepository();
    try {
      await this.log.execute(branchBacklog, branchIdOf(repositoryId, branch), {
        type: 'RequestTicket',
        requestId,
        findingIds,
        tracker,
        describe: (findings) => describeTicket({ repository: connection.name, branch }, findings),
      });
    } catch (error) {
      // An earlier sending of this key may have linked them just now.
      if (!(await this.outcomeOf(requestId))) throw error;
    }

    const isHeldBack = tracker === FORGE_TRACKER ? organisation.paused : isPausedSinceRestore(organisation);
    const giveUpAtMs = Date.now() + (isHeldBack ? 0 : ANSWER_WITHIN_MS);
    for (let waitMs = 10; ; waitMs = Math.min(waitMs * 1.5, MAX_WAIT_MS)) {
      const outcome = await this.outcomeOf(requestId);
      if (outcome) return outcome;
      if (Date.now() >= giveUpAtMs)
        throw refuse(TICKET_PENDING, 'The ticket is not made yet. It is linked once it is.');
      await sleep(waitMs);
    }
  }

  /** The default tracker may have changed since the request, so both writers are asked. */
  private async outcomeOf(requestId: string): Promise<Outcome | undefined> {
    const writes = await Promise.all([FORGE_TRACKER, ''].map((name) => this.log.read(ticketWriteIn(name), requestId)));
    return writes.flatMap(({ outcome }) => (outcome && 'branchId' in outcome ? [outcome] : []))[0];
  }

  private async endRequest(outcome: Outcome, requestId: string): Promise<number> {
    const ticket = 'code' in outcome ? undefined : outcome.ticket;
    return (await this.log.execute(branchBacklog, outcome.branchId, { type: 'EndTicketRequest', requestId, ticket }))
      .sequence;
  }

  /** All of them change, or none. */
  private async linkAll(branches: FindingsOnBranch[], ticket: Ticket | undefined): Promise<{ sequence: number }> {
    const commands = branches.map(
      ({ repositoryId, branch, findingIds }) =>
        [branchIdOf(repositoryId, branch), { type: 'Link', findingIds, ticket }] as const,
    );
    const executed = await this.log.executeTogether(branchBacklog, commands);
    return { sequence: Math.max(...executed.map(({ sequence }) => sequence)) };
  }

  private async trackerNamed(named: string | undefined): Promise<string> {
    const all = await this.log.read(trackers, TRACKERS_ID);
    const name = named ?? all.defaultName;
    if (!hasTracker(all, name)) throw noSuchTracker(name);
    return name;
  }
}
