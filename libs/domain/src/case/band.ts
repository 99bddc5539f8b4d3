import { isVerified } from './checking.js';
import { type Case, phaseOf } from './state.js';

/** In the order in which they are shown. */
export const BANDS = [
  'waiting-for-you',
  'held-by-policy',
  'unverified',
  'needs-attention',
  'verified',
  'watching',
  'in-progress',
  'resolved',
  'closed',
] as const;
export type Band = (typeof BANDS)[number];

/** Each case is in exactly one. */
export function bandOf(state: Case): Band {
  const phase = phaseOf(state);
  if (phase === 'resolved' || phase === 'closed') return phase;
  if (state.setback) return 'needs-attention';
  if (state.window?.watching) return 'watching';
  if (state.merging) return 'in-progress';
  if (state.held) return 'held-by-policy';
  switch (phase) {
    case 'merged':
      return state.window ? 'needs-attention' : 'watching';
    case 'proposed':
      return isVerified(state) ? 'verified' : 'unverified';
    case 'building':
      return state.build?.awaitsApproval ? 'waiting-for-you' : 'in-progress';
    case 'scoping':
      return 'in-progress';
    case 'open':
    case 'scoped':
      return state.buildAsked ? 'in-progress' : 'waiting-for-you';
  }
}
