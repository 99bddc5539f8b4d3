import { Controller } from '@nestjs/common';
import {
  type Changed,
  DeleteProbe,
  probeChoicesOf,
  type ProbeIdInput,
  SaveProbe,
  type SaveProbeInput,
  TestProbe,
} from '#commands';
import {
  deriveId,
  type ProbeCommand,
  probes,
  PROBES_ID,
  type Reading,
  Refusal,
  repository,
  unknownProbe,
  unknownRepository,
} from '#domain';
import { type CommandContext, Log, OnCommand, Secrets } from '#log';
import { readProbe } from './probes/read-probe.js';

@Controller()
export class ManageProbes {
  constructor(
    private readonly log: Log,
    private readonly secrets: Secrets,
  ) {}

  /** Each credential has an id of its own, so none is ever sent to the address that a probe had before. */
  @OnCommand(SaveProbe)
  async save(input: SaveProbeInput, context: CommandContext): Promise<Changed> {
    const states = await Promise.all((input.repositoryIds ?? []).map((id) => this.log.read(repository, id)));
    if (states.some(({ connection }) => !connection)) throw unknownRepository();
    const authorization = input.authorization?.trim();
    const credentialId = authorization && deriveId('probe-credential', context.id);
    if (credentialId) await this.secrets.put(credentialId, authorization);
    const id = input.id ?? deriveId('probe', context.id);
    try {
      return await this.decide({
        type: input.id ? 'Replace' : 'Add',
        id,
        choices: probeChoicesOf(input, credentialId),
      });
    } catch (error) {
      // After any other error, the log may have taken the event.
      if (credentialId && error instanceof Refusal) await this.secrets.delete(credentialId);
      throw error;
    }
  }

  @OnCommand(DeleteProbe)
  delete({ id }: ProbeIdInput): Promise<Changed> {
    return this.decide({ type: 'Delete', id });
  }

  @OnCommand(TestProbe)
  async test({ id }: ProbeIdInput): Promise<Reading> {
    const probe = (await this.log.read(probes, PROBES_ID))[id];
    if (!probe) throw unknownProbe();
    return readProbe(probe, this.secrets);
  }

  private decide(command: ProbeCommand): Promise<Changed> {
    const { id } = command;
    return this.log.withLease(probes, PROBES_ID, async (held) => {
      const { state, sequence } = await held.execute(command);
      const former = held.state[id]?.credentialId;
      if (former && former !== state[id]?.credentialId) await this.secrets.delete(former);
      return { id, sequence };
    });
  }
}
