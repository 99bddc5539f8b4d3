// Prints one line for each of Suture's events. Start it again, and it goes on where it stopped.
//   node subscriber.js nats://127.0.0.1:4222 credentials/subscribers/<name>.json
import { readFileSync } from 'node:fs';
import { jetstream } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';

const [servers, file] = process.argv.slice(2);
const { user, password, apiPrefix, stream, consumer } = JSON.parse(readFileSync(file, 'utf8'));

// Frequent pings leave a server that has fallen silent sooner.
const connection = await connect({ servers, user, pass: password, maxReconnectAttempts: -1, pingInterval: 10_000 });
const reader = await jetstream(connection, { apiPrefix }).consumers.get(stream, consumer);

let stopping = false;
function stop() {
  stopping = true;
  // While NATS is down, neither the wait for an event nor the drain ends.
  setTimeout(() => process.exit(1), 3000).unref();
}
process.once('SIGINT', stop).once('SIGTERM', stop);

while (!stopping) {
  const message = await reader.next({ expires: 1000 }).catch((error) => console.error(error.message));
  if (!message) continue;
  const header = (name) => decodeURI(message.headers.get(`ce-${name}`));
  // Do your work here. After a crash the last event comes again, with the same id.
  console.log(JSON.stringify({ id: header('id'), type: header('type'), data: message.json() }));
  // NATS keeps the place, and sends no later event until this one is acknowledged.
  message.ack();
}
await connection.drain();
