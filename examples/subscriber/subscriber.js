// Prints one line for each of Suture's events. Start it again, and it goes on where it stopped.
//   node subscriber.js nats://127.0.0.1:4222 credentials/subscribers/<name>.json
import { readFileSync } from 'node:fs';
import { jetstream } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';

const [servers, file] = process.argv.slice(2);
const { user, password, apiPrefix, stream, consumer } = JSON.parse(readFileSync(file, 'utf8'));

const connection = await connect({ servers, user, pass: password, maxReconnectAttempts: -1 });
const reader = await jetstream(connection, { apiPrefix }).consumers.get(stream, consumer);

let stopping = false;
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => (stopping = true));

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
