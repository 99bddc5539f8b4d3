import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import {
  JetStreamApiError,
  type JetStreamClient,
  type JetStreamManager,
  jetstreamManager,
  type JetStreamPublishOptions,
  type PubAck,
} from '@nats-io/jetstream';
import { type KV, Kvm } from '@nats-io/kv';
import { connect, type MsgHdrs, type NatsConnection, nuid } from '@nats-io/transport-node';
import { type BusUser, readCredentials } from './credentials.js';
import { Keyring } from './keyring.js';
import { replyPrefix } from './layout.js';
import { StuckWrites } from './stuck-writes.js';

export interface BusAddress {
  /** One or more `nats://` URLs, with commas between. A user and password in the first replace Suture's own. */
  readonly natsUrl: string;
  readonly credentialsDir: string;
  /** The certificates to trust, in place of the system's. With it, only TLS will do. */
  readonly caFile?: string;
}

export interface Outgoing {
  readonly subject: string;
  readonly payload: Uint8Array | string;
  readonly headers: MsgHdrs;
}

/** The most that JetStream takes in one atomic batch. */
export const MAX_BATCH_MESSAGES = 1000;
const BATCH_ID = 'Nats-Batch-Id';
const BATCH_COMMIT = 'Nats-Batch-Commit';
const REQUEST_TIMEOUT_MS = 8000;
const LATE_ANSWER_MS = 300_000;
/** A node that misses two is left for another. By default, one whose host is lost would be waited for over four minutes. */
const PING_EVERY_MS = 8000;
/** A guarded write lost: to a stored message, or in a cluster to one in flight. */
const CONFLICT_CODES = [10071, 10164];

/** One user's connection to NATS, with its own permissions and keys. */
export class Bus<User extends BusUser = BusUser> {
  readonly stream: JetStreamClient;
  connected = true;
  private readonly stuckWrites = new StuckWrites(REQUEST_TIMEOUT_MS);

  private constructor(
    readonly user: User,
    readonly connection: NatsConnection,
    readonly manager: JetStreamManager,
    readonly keyring: Keyring,
    readonly credentialsDir: string,
    /** That of the server last connected to. Without TLS it has no end. */
    readonly certificate: { readonly endsAtMs?: number },
  ) {
    this.stream = manager.jetstream();
    void this.watchConnection();
  }

  static async connect<User extends BusUser>(user: User, address: BusAddress): Promise<Bus<User>> {
    const credentials = await readCredentials(address.credentialsDir, user);
    const urls = address.natsUrl.split(',').map((url) => new URL(url));
    const servers = urls.map((url) => url.host);
    const certificate: { endsAtMs?: number } = {};
    const tls = {
      caFile: address.caFile,
      // The client shows the certificate nowhere else.
      checkServerIdentity(host: string, shown: PeerCertificate): Error | undefined {
        certificate.endsAtMs = Date.parse(shown.valid_to);
        return checkServerIdentity(host, shown);
      },
    };
    const connection = await connect({
      servers,
      tls: urls[0]?.protocol === 'tls:' || address.caFile ? tls : undefined,
      name: `suture-${user}`,
      user: decodeURIComponent(urls[0]?.username ?? '') || user,
      pass: decodeURIComponent(urls[0]?.password ?? '') || credentials.natsPassword,
      inboxPrefix: replyPrefix(user),
      maxReconnectAttempts: -1,
      reconnectTimeWait: 250,
      pingInterval: PING_EVERY_MS,
      noAsyncTraces: true,
    }).catch((error: Error) => {
      throw new Error(`Cannot connect to NATS at ${servers.join(', ')} as ${user}: ${error.message}`);
    });
    const manager = await jetstreamManager(connection, { checkAPI: false, timeout: REQUEST_TIMEOUT_MS });
    return new Bus(user, connection, manager, new Keyring(credentials), address.credentialsDir, certificate);
  }

  get isClustered(): boolean {
    return !!this.connection.info?.cluster;
  }

  /** Whether a single server left this connection's last write to some stream unanswered. A cluster elects another leader. */
  get hasStuckWrites(): boolean {
    return !this.isClustered && this.stuckWrites.areAny;
  }

  store(subject: string, payload: Outgoing['payload'], options: Partial<JetStreamPublishOptions>): Promise<PubAck> {
    return this.stuckWrites.watch(
      subject,
      this.stream.publish(subject, payload, { ...options, timeout: LATE_ANSWER_MS }),
    );
  }

  /** Reads go to the leader, as a replica's may be stale. */
  bucket(name: string): Promise<KV> {
    return new Kvm(this.stream).open(name, { bindOnly: true, allow_direct: false });
  }

  /** Stores all of the messages or none, and returns the last one's sequence. Any of them may have a guard. */
  async storeAll(messages: readonly Outgoing[]): Promise<number> {
    const last = messages.at(-1);
    if (!last || messages.length > MAX_BATCH_MESSAGES)
      throw new Error(`A batch of ${messages.length} cannot be stored.`);
    // The client's own batch publisher waits a round trip to start, and hides why a commit failed.
    if (messages.length > 1) {
      const batchId = nuid.next();
      for (const [index, { subject, payload, headers }] of messages.entries()) {
        headers.set(BATCH_ID, batchId);
        headers.set('Nats-Batch-Sequence', String(index + 1));
        if (index < messages.length - 1) this.connection.publish(subject, payload, { headers });
      }
      last.headers.set(BATCH_COMMIT, '1');
    }
    return (await this.store(last.subject, last.payload, { headers: last.headers })).seq;
  }

  async close(): Promise<void> {
    if (this.connected) await this.connection.flush().catch(() => undefined);
    await this.connection.close();
  }

  private async watchConnection(): Promise<void> {
    for await (const { type } of this.connection.status()) {
      if (type === 'disconnect' || type === 'reconnect') this.connected = type === 'reconnect';
      if (type === 'reconnect') this.stuckWrites.forget();
    }
    this.connected = false;
  }
}

/** Whether more of the same `storeAll` follows this stored message. */
export function isMidBatch(headers: MsgHdrs | undefined): boolean {
  return !!headers?.has(BATCH_ID) && !headers.has(BATCH_COMMIT);
}

export function isConflict(error: unknown): boolean {
  return error instanceof JetStreamApiError && CONFLICT_CODES.includes(error.code);
}
