import { connect, Socket } from 'node:net';

/** Longer than the pool keeps an idle connection, so only one that is in use is asked about. */
const SILENT_MS = 12_000;

interface Client {
  on(event: 'error', listener: () => void): unknown;
  query(sql: string): Promise<unknown>;
}

/** By default the server would keep the locks of a client whose host is lost for two hours, and no other replica could write. */
export async function haveServerWatchUs(client: Client): Promise<void> {
  // The pool does not listen yet. The query fails with the same error.
  client.on('error', () => undefined);
  // Not as parameters of the connection, which poolers refuse.
  await client.query(
    'set tcp_keepalives_idle = 10; set tcp_keepalives_interval = 5; set tcp_keepalives_count = 3; set tcp_user_timeout = 25000',
  );
}

/**
 * Keep-alive does not cover a query that was sent to a lost host, which Linux resends for 15 minutes. A time limit would
 * end a long write on every try, so after a silence this asks whether the host still takes connections.
 */
export function socketWatchingServer(silentMs: number = SILENT_MS): Socket {
  const socket = new Socket();
  return socket.setTimeout(silentMs).on('timeout', () => {
    const { remoteAddress: host, remotePort: port } = socket;
    if (!port) return;
    const trial = connect({ host, port, timeout: silentMs })
      .on('connect', () => {
        trial.destroy();
        socket.setTimeout(silentMs);
      })
      .on('timeout', () => trial.destroy(new Error('it is silent')))
      .on('error', ({ message }) => socket.destroy(new Error(`PostgreSQL at ${host} is lost: ${message}`)));
  });
}
