import type { ReactNode } from 'react';
import { type Tone, toneColor } from '../../ui/status.js';
import classes from './timeline.module.css';

export const MOMENT = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

export interface Period {
  readonly opensAt: string;
  readonly closesAt: string;
}

/** With no `to`, it is a moment. */
export interface Stretch {
  readonly from: string;
  readonly to?: string;
  readonly tone: Tone;
  readonly title: string;
}

/** A window from its opening to its close. What no stretch covers stays grey. */
export function Track({
  of,
  label,
  stretches,
}: {
  readonly of: Period;
  readonly label: string;
  readonly stretches: readonly Stretch[];
}): ReactNode {
  const [opensAtMs, closesAtMs] = [Date.parse(of.opensAt), Date.parse(of.closesAt)];
  const percentAt = (time: string): number =>
    100 * Math.min(1, Math.max(0, (Date.parse(time) - opensAtMs) / (closesAtMs - opensAtMs)));
  return (
    <div className={`${classes['track']} ${classes['scaled']}`} role="img" aria-label={label}>
      {stretches.map(({ from, to, tone, title }, at) => (
        <span
          key={at}
          title={`${MOMENT.format(new Date(from))}: ${title}`}
          data-mark={to ? undefined : true}
          style={{
            left: `${percentAt(from)}%`,
            width: to && `${percentAt(to) - percentAt(from)}%`,
            background: toneColor(tone),
          }}
        />
      ))}
    </div>
  );
}
