import { rescan as scanAgain } from '#scanners';
import type { FixCheck } from '../check.js';
import { onceFor } from '../once-for.js';

export const rescanOf = onceFor((it) => scanAgain(it, it.baseline, it.patch, it.claimed));

export const rescan: FixCheck = {
  name: 'rescan',
  passed: 'A second scan finds every claimed finding gone, and nothing new.',

  async examine(candidate) {
    const { claimed, strayClaims, brief } = candidate;
    if ((claimed.length === 0 && !brief?.report) || strayClaims > 0) {
      return { problems: [{ file: '', reason: 'The fix claims no finding, or one that the run may not attempt.' }] };
    }
    const { incomplete, ...found } = await rescanOf(candidate);
    const passed = claimed.length === 0 ? { passed: 'A second scan of the changed files finds nothing new.' } : {};
    return { ...found, ...passed, incomplete: incomplete[0] };
  },
};
