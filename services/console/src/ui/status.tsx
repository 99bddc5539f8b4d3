import { CircleCheck, CircleDashed, CircleMinus, CircleX, Clock, LoaderCircle, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import classes from './status.module.css';
import { words } from './words.js';

const ICONS = {
  good: CircleCheck,
  bad: CircleX,
  warning: TriangleAlert,
  unexamined: CircleDashed,
  busy: LoaderCircle,
  waiting: Clock,
  neutral: CircleMinus,
};

export type Tone = keyof typeof ICONS;

/** The API's statuses, of any enum. Only a word that is listed here as good can look like success. */
const STATUSES: Readonly<Record<Tone, readonly string[]>> = {
  good: [
    'ACCEPTED',
    'ACTIVE',
    'APPROVED',
    'COMPLETED',
    'CURRENT',
    'DELIVERED',
    'FIXED',
    'MERGED',
    'OK',
    'ON',
    'PASS',
    'PUBLISHED',
    'RESOLVED',
    'SUGGESTED',
    'VERIFIED',
  ],
  bad: ['CONFIRMED', 'COULD_NOT_FIX', 'FAIL', 'FAILED', 'FAILING', 'GONE', 'NEEDS_ATTENTION', 'REFUTED', 'ROLLED_BACK'],
  warning: ['EXPIRED', 'HELD_BY_POLICY', 'NO_AUTOMATIC_FIX', 'ORPHANED', 'PAUSED', 'REFUSED', 'REVERTED'],
  unexamined: [
    'DID_NOT_RUN',
    'INCONCLUSIVE',
    'NOT_SCANNED',
    'PARTIAL',
    'STALE',
    'UNSCANNED',
    'UNVERIFIED',
    'UNWATCHED',
  ],
  busy: ['IN_PROGRESS', 'RUNNING'],
  waiting: ['AWAITING_APPROVAL', 'OPEN', 'PENDING', 'WAITING', 'WAITING_FOR_YOU', 'WATCHING'],
  neutral: [],
};

const LABELS: Readonly<Record<string, string>> = {
  FAIL: 'Failed',
  OK: 'Scanned',
  PARTIAL: 'Partly scanned',
  PASS: 'Passed',
  UNSCANNED: 'Not scanned',
};

const SEVERITY_TONES = { CRITICAL: 'bad', HIGH: 'serious', MEDIUM: 'warning', LOW: 'busy', UNKNOWN: 'neutral' };

export type Severity = keyof typeof SEVERITY_TONES;

/** Worst first. */
export const SEVERITIES = Object.keys(SEVERITY_TONES) as readonly Severity[];

export function severityColor(severity: Severity): string {
  return `var(--${severity.toLowerCase()})`;
}

export function toneColor(tone: Tone): string {
  return `var(--${tone === 'unexamined' ? 'warning' : tone})`;
}

/** `plain` leaves out the icon, for a label that is no status. */
export function Badge({
  tone = 'neutral',
  plain,
  title,
  children,
}: {
  readonly tone?: Tone;
  readonly plain?: boolean;
  readonly title?: string;
  readonly children: ReactNode;
}): ReactNode {
  const Icon = ICONS[tone];
  return (
    <span
      className={classes['badge']}
      data-tone={tone}
      data-plain={plain}
      title={title}
      style={{ '--tone': toneColor(tone) } as object}
    >
      {!plain && <Icon size={13} aria-hidden />}
      {children}
    </span>
  );
}

export function toneOf(status: string): Tone {
  return (Object.keys(STATUSES) as Tone[]).find((each) => STATUSES[each].includes(status)) ?? 'neutral';
}

export function statusLabel(status: string): string {
  return LABELS[status] ?? words(status);
}

export function Status({ of }: { readonly of: string }): ReactNode {
  return <Badge tone={toneOf(of)}>{statusLabel(of)}</Badge>;
}

/** Whatever holds it has to say the status in words. */
export function StatusIcon({ of }: { readonly of: string }): ReactNode {
  const Icon = ICONS[toneOf(of)];
  return <Icon size={15} color={toneColor(toneOf(of))} aria-hidden />;
}

export function SeverityLabel({ of }: { readonly of: Severity }): ReactNode {
  const bars = 4 - SEVERITIES.indexOf(of);
  return (
    <span className={classes['severity']} style={{ '--tone': `var(--${SEVERITY_TONES[of]})` } as object}>
      <svg width={15} height={12} fill={severityColor(of)} aria-hidden>
        {[0, 1, 2, 3].map((bar) => (
          <rect
            key={bar}
            x={bar * 4}
            y={9 - bar * 3}
            width={3}
            height={3 + bar * 3}
            rx={1}
            opacity={bar < bars ? 1 : 0.22}
          />
        ))}
      </svg>
      {words(of)}
    </span>
  );
}
