import { Controller } from '@nestjs/common';
import {
  ChooseDefaultTracker,
  ConnectTracker,
  type ConnectTrackerInput,
  DisconnectTracker,
  FindTicket,
  type FindTicketInput,
  TestTracker,
  type TrackerNameInput,
} from '#commands';
import {
  FORGE_TRACKER,
  isPausedSinceRestore,
  noSuchTracker,
  objectionToAddress,
  objectionToConnecting,
  refuse,
  type Ticket,
  trackers,
  TRACKERS_ID,
} from '#domain';
import {
  present,
  type TicketNoteRequested,
  TicketNoteRequestedSchema,
  type TicketRequested,
  TicketRequestedSchema,
} from '#events';
import { type CommandContext, Log, OnCommand, OnEvent, Pause, Secrets, type StoredEvent } from '#log';
import { connectTo, TicketDesk, ticketFor, type TrackerAccount } from '#trackers';

/** It holds the address with the token, so that a token can never be sent to another's. */
function secretOf(name: string): string {
  return `tracker-${name}`;
}

/** The only holder of trackers' tokens. The lease keeps them and the log in step when two administrators act at once. */
@Controller()
export class TrackerAccounts {
  /** A restored install knows nothing of the tickets made since its backup, and may be only a drill. */
  private readonly pause: Pause;

  constructor(
    private readonly log: Log,
    private readonly secrets: Secrets,
    private readonly desk: TicketDesk,
  ) {
    this.pause = new Pause(log, isPausedSinceRestore);
  }

  @OnCommand(ConnectTracker)
  async connect({ name, ...given }: ConnectTrackerInput, { actor }: CommandContext): Promise<{ sequence: number }> {
    const url = given.url?.replace(/\/+$/, '') ?? '';
    const inUse = (await this.log.read(trackers, TRACKERS_ID)).connected.find((it) => it.name === name);
    const refusal = url && objectionToAddress(actor, 'tracker', url, inUse?.url);
    if (refusal) throw refusal;
    const { site, account } = await connectTo(given).check();
    return this.log.withLease(trackers, TRACKERS_ID, async (held) => {
      const objection = objectionToConnecting(held.state, name);
      if (objection) throw objection;
      await this.secrets.put(secretOf(name), JSON.stringify(given));
      const chosen = { url, email: given.email ?? '', issueType: given.issueType ?? '', fields: given.fields ?? '' };
      const tracker = { name, kind: given.kind, site, project: given.project.toUpperCase(), account, ...chosen };
      return { sequence: (await held.execute({ type: 'Connect', tracker })).sequence };
    });
  }

  @OnCommand(TestTracker)
  async test({ name }: TrackerNameInput): Promise<null> {
    if (name === FORGE_TRACKER) throw refuse('INVALID_INPUT', "The forge's issues have no connection to test.");
    await (await this.open(name)).check();
    return null;
  }

  @OnCommand(ChooseDefaultTracker)
  async chooseDefault({ name }: TrackerNameInput): Promise<{ sequence: number }> {
    return { sequence: (await this.log.execute(trackers, TRACKERS_ID, { type: 'ChooseDefault', name })).sequence };
  }

  @OnCommand(DisconnectTracker)
  disconnect({ name }: TrackerNameInput): Promise<{ sequence: number }> {
    return this.log.withLease(trackers, TRACKERS_ID, async (held) => {
      await this.secrets.delete(secretOf(name));
      return { sequence: (await held.execute({ type: 'Disconnect', name })).sequence };
    });
  }

  @OnCommand(FindTicket)
  async find({ tracker, key }: FindTicketInput): Promise<Ticket> {
    return ticketFor(await this.open(tracker), tracker, key);
  }

  @OnEvent(TicketRequestedSchema)
  async create(request: TicketRequested): Promise<void> {
    if (request.tracker === FORGE_TRACKER) return;
    await this.pause.untilOver();
    await this.desk.create(request, () => this.open(request.tracker));
  }

  @OnEvent(TicketNoteRequestedSchema)
  async note(request: TicketNoteRequested, { aggregateId }: StoredEvent): Promise<void> {
    const { tracker: name, key, url } = present(request.ticket);
    if (name === FORGE_TRACKER) return;
    await this.pause.untilOver();
    const { connected } = await this.log.read(trackers, TRACKERS_ID);
    // On another site, the same key is someone else's ticket.
    if (!connected.some((it) => it.name === name && url.startsWith(`${it.site}/`))) {
      throw refuse(
        'NOT_CONNECTED',
        `${key} was not told of its pull request: ${name} is no longer connected to ${url}.`,
      );
    }
    await this.desk.note(aggregateId, request, await this.open(name));
  }

  private async open(name: string): Promise<ReturnType<typeof connectTo>> {
    const secret = await this.secrets.get(secretOf(name));
    if (secret === undefined) throw noSuchTracker(name);
    return connectTo(JSON.parse(secret) as TrackerAccount);
  }
}
