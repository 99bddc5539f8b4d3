import * as fc from 'fast-check';
import { pack, unpack } from './parcel.js';

it('gives back each label and body, whatever they hold', async () => {
  const text = fc.string({ unit: 'binary' });
  const label = fc.record({ forge: text, event: text, id: text, trace: fc.record({ traceparent: text }) });
  await fc.assert(
    fc.property(fc.array(fc.record({ label, body: fc.uint8Array() })), (items) => {
      expect(unpack(new Uint8Array(pack(items)))).toEqual(items);
    }),
    { seed: 1 },
  );
});
