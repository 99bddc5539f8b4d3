import type { EntityManager } from '@mikro-orm/postgresql';
import { analyseIfGrown, inStatements } from './finding-writes.js';

type SpanTable = 'finding_span' | 'tracking_span' | 'scan_span';

const PLANNED_BY = 'id, from_ms, until_ms, status, severity_rank, fixable, rank';

interface Beginning {
  readonly id: string;
  readonly sequence: number;
  readonly fromMs: number;
}

/** The spans that one batch of events begins. Each ends those before it, so that one at most holds at any moment. */
export class SpanWrites {
  private readonly begun = new Map<SpanTable, Beginning[]>();

  begin<Span extends Beginning>(table: SpanTable, span: Span): void {
    const spans = this.begun.get(table) ?? [];
    spans.push(span);
    this.begun.set(table, spans);
  }

  async writeTo(transaction: EntityManager): Promise<void> {
    for (const [table, spans] of this.begun) {
      await inStatements(transaction, ended(spans), () => insertInto(table));
      if (table === 'finding_span') await analyseIfGrown(transaction, table, PLANNED_BY);
    }
  }
}

/** Replicas' clocks differ, so a later event may bear an earlier time. It still has the last word. */
function ended(spans: readonly Beginning[]): object[] {
  const nextFromMs = new Map<string, number>();
  const latestFirst = spans.toReversed().map((span) => {
    const untilMs = nextFromMs.get(span.id) ?? Number.MAX_SAFE_INTEGER;
    nextFromMs.set(span.id, Math.min(span.fromMs, untilMs));
    return { ...span, untilMs };
  });
  return latestFirst.reverse();
}

function insertInto(table: SpanTable): string {
  return `
    with given as (select * from jsonb_populate_recordset(null::${table}, $1)), ended as (
      update ${table} earlier set until_ms = next.from_ms
      from (select id, min(from_ms) as from_ms from given group by id) next
      where earlier.id = next.id and earlier.until_ms > next.from_ms
    )
    insert into ${table} select * from given on conflict do nothing`;
}
