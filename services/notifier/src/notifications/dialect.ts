import { NEWS_EVENTS, type NewsEvent } from '#domain';
import type { NewsDigest, NewsItem } from '#events';
import { count } from '#reports';

const NOUNS: Readonly<Record<NewsEvent, readonly [one: string, many: string]>> = {
  'case-failing': ['case that needs attention', 'cases that need attention'],
  'case-waiting': ['case waiting for a decision', 'cases waiting for a decision'],
  'fix-waiting': ['fix waiting for approval', 'fixes waiting for approval'],
  'hold-expiring': ['hold about to expire', 'holds about to expire'],
  'run-failed': ['failed run', 'failed runs'],
  'critical-finding': ['new critical finding', 'new critical findings'],
  'workflow-finding': ['finding from a workflow', 'findings from workflows'],
};

export interface Content {
  /** Undefined for a test. */
  readonly digest: NewsDigest | undefined;
  readonly atMs: number;
  readonly publicUrl: string | undefined;
}

/** How one kind of channel is spoken to. */
export interface Dialect {
  bodyOf(content: Content): object;
  headersOf(notificationId: string, body: string, secrets: readonly string[]): Record<string, string>;
  /** Whether a request that got this status would get it again. */
  isFinal(httpStatus: number): boolean;
}

/** Suture's own words and numbers, and nothing untrusted. */
export function summaryOf(digest: NewsDigest | undefined): string {
  if (!digest) return 'A test message';
  const told = NEWS_EVENTS.filter((event) => digest.counts[event]);
  return told.map((event) => count(digest.counts[event] ?? 0, ...NOUNS[event])).join(', ');
}

/** At most that many items of each event, and how many that leaves out. */
export function listed(digest: NewsDigest | undefined, most = Infinity): { items: NewsItem[]; omitted: number } {
  const { items: all = [], counts = {} } = digest ?? {};
  const items = NEWS_EVENTS.flatMap((event) => all.filter((item) => item.event === event).slice(0, most));
  return { items, omitted: Object.values(counts).reduce((sum, each) => sum + each, 0) - items.length };
}

export function linkOf({ runId, caseId }: NewsItem, publicUrl: string | undefined): string | undefined {
  const path = caseId ? `/cases/${caseId}` : runId && `/runs/${runId}`;
  return path && publicUrl && new URL(publicUrl + path).href;
}
