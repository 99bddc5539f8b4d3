import { TimeoutError } from '@nats-io/transport-node';

/**
 * Once a write to a stream has failed, a single NATS server answers no other to that stream until it is restarted.
 * Its other streams go on, and it tells no client, so only a writer can know.
 */
export class StuckWrites {
  private prefixes = new Set<string>();

  get areAny(): boolean {
    return this.prefixes.size > 0;
  }

  /** For a new connection. A write that was sent before it will not count either. */
  forget(): void {
    this.prefixes = new Set();
  }

  async watch<Ack>(subject: string, write: Promise<Ack>): Promise<Ack> {
    const [{ prefixes }, prefix] = [this, subject.split('.', 2).join('.')];
    try {
      const ack = await write;
      prefixes.delete(prefix);
      return ack;
    } catch (error) {
      if (error instanceof TimeoutError) prefixes.add(prefix);
      throw error;
    }
  }
}
