import { TimeoutError } from '@nats-io/transport-node';

/**
 * Once a write to a stream has failed, a single NATS server answers no other to that stream until it is restarted.
 * Its other streams go on, and it tells no client, so only a writer can know.
 */
export class StuckWrites {
  private prefixes = new Set<string>();

  constructor(private readonly withinMs: number) {}

  get areAny(): boolean {
    return this.prefixes.size > 0;
  }

  /** For a new connection. A write that was sent before it will not count either. */
  forget(): void {
    this.prefixes = new Set();
  }

  /** Gives the write up in time, but still listens: a late answer shows that the server was only slow. */
  watch<Ack>(subject: string, write: Promise<Ack>): Promise<Ack> {
    const [{ prefixes }, prefix] = [this, subject.split('.', 2).join('.')];
    const { promise, resolve, reject } = Promise.withResolvers<Ack>();
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      prefixes.add(prefix);
      reject(new TimeoutError());
    }, this.withinMs);
    write.then(
      (ack) => {
        clearTimeout(timer);
        prefixes.delete(prefix);
        resolve(ack);
      },
      (error: unknown) => {
        clearTimeout(timer);
        // A stream that is stuck still refuses, and promptly.
        if (isLate && !(error instanceof TimeoutError)) prefixes.delete(prefix);
        reject(error);
      },
    );
    return promise;
  }
}
