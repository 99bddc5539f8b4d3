import { TimeoutError } from '@nats-io/transport-node';
import { StuckWrites } from './stuck-writes.js';

const SUBJECT = 'suture.events.run.1';

async function afterTimeOut() {
  const [writes, write] = [new StuckWrites(1), Promise.withResolvers()];
  await expect(writes.watch(SUBJECT, write.promise)).rejects.toThrow(TimeoutError);
  expect(writes.areAny).toBe(true);
  return { writes, write };
}

it.each([
  ['is stored late', false, (write) => write.resolve({})],
  ['is refused late', false, (write) => write.reject(new Error('wrong last sequence'))],
  ['is never answered', true, (write) => write.reject(new TimeoutError())],
])('when a write %s, says %s', async (_, isStuck, answer) => {
  const { writes, write } = await afterTimeOut();
  answer(write);
  await write.promise.catch(() => {});
  expect(writes.areAny).toBe(isStuck);
});

it('is cleared by a write to the same stream, but by no refusal and by no other stream', async () => {
  const { writes } = await afterTimeOut();
  await writes.watch('suture.blobs.a.0', Promise.resolve({}));
  await expect(writes.watch(SUBJECT, Promise.reject(new Error('refused')))).rejects.toThrow('refused');
  expect(writes.areAny).toBe(true);
  await writes.watch('suture.events.case.2', Promise.resolve({}));
  expect(writes.areAny).toBe(false);
});
