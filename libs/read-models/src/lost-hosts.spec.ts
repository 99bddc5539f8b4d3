import { once } from 'node:events';
import { createServer } from 'node:net';
import { eventually } from '#testing';
import { socketWatchingServer } from './lost-hosts.js';

it('waits for a slow server, and gives up one whose host takes no more connections', async () => {
  const accepted = [];
  const server = createServer((socket) => accepted.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const socket = socketWatchingServer(300).connect(server.address().port, '127.0.0.1');
  const failed = once(socket, 'error');

  await eventually(() => expect(accepted.length).toBeGreaterThan(2));
  expect(socket.destroyed).toBe(false);
  server.close();
  expect((await failed)[0].message).toMatch(/^PostgreSQL at 127.0.0.1 is lost: .*(ECONNREFUSED|ECONNRESET)/);
  for (const it of accepted) it.destroy();
});
