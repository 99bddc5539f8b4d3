import type { EntityManager } from '@mikro-orm/postgresql';
import { executeWith } from './bulk.js';
import type { FindingRow } from './tables/findings.js';

export type WholeFinding = Omit<FindingRow, 'kev' | 'epss' | 'rank' | 'terms'> & { readonly terms: string };
type Change = Partial<WholeFinding> & Pick<WholeFinding, 'id'>;

const ROWS_A_STATEMENT = 2000;

/** What KEV and EPSS say of the finding `f`, under any of its ids, as `e`. */
const EXPLOITATION = `lateral (
  select coalesce(bool_or(kev), false) as kev, max(epss) as epss from exploitation
  where id = any (array(select upper(jsonb_array_elements_text(f.aliases || to_jsonb(f.rule)))))
) e`;

/** Severity, then KEV, then EPSS, then production before development, then age, each in digits of a fixed width. */
const RANK = `concat(
  f.severity_rank, (not e.kev)::int, lpad(round((1 - coalesce(e.epss, 0)) * 100000)::text, 6, '0'),
  (f.usage is not distinct from 'development')::int,
  lpad(round(extract(epoch from f.opened_at) * 1000)::text, 14, '0'), f.id
)`;

/** The backlog's rows that one batch of events writes. It reads none, and takes a few statements for any number. */
export class FindingWrites {
  private readonly whole = new Map<string, WholeFinding>();
  private readonly changes = new Map<string, Change>();
  private readonly tracking = new Map<string, { repository_id: string; branch: string; tracked: boolean }>();
  private ranksAreStale = false;

  put(row: WholeFinding): void {
    this.changes.delete(row.id);
    this.whole.set(row.id, row);
  }

  /** For what has no bearing on the rank. */
  update(change: Change): void {
    const row = this.whole.get(change.id);
    if (row) this.whole.set(row.id, { ...row, ...change });
    else this.changes.set(change.id, { ...this.changes.get(change.id), ...change });
  }

  track(repositoryId: string, branch: string, tracked: boolean): void {
    this.tracking.set(`${repositoryId} ${branch}`, { repository_id: repositoryId, branch, tracked });
  }

  rankAgain(): void {
    this.ranksAreStale = true;
  }

  /** After the batch's other rows, as a rank reads them. */
  async writeTo(transaction: EntityManager): Promise<void> {
    await inStatements(transaction, this.whole.values(), upsert);
    for (const alike of Map.groupBy(this.changes.values(), (change) => Object.keys(change).join()).values()) {
      await inStatements(transaction, alike, update);
    }
    await inStatements(transaction, this.tracking.values(), () => TRACK);
    if (this.ranksAreStale) await transaction.execute(RANK_AGAIN);
    if (this.whole.size > 0) await analyseIfGrown(transaction, 'finding', PLANNED_BY);
  }
}

const GIVEN = 'jsonb_populate_recordset(null::finding, $1)';

const TRACK = `
  update finding set tracked = f.tracked from ${GIVEN} f
  where finding.repository_id = f.repository_id and finding.branch = f.branch and finding.tracked <> f.tracked`;

const RANK_AGAIN = `
  update finding set kev = e.kev, epss = e.epss, rank = ${RANK} from finding f, ${EXPLOITATION}
  where finding.id = f.id and (f.kev, f.epss) is distinct from (e.kev, e.epss)`;

function upsert(columns: readonly string[]): string {
  const all = [...columns, 'kev', 'epss', 'rank'];
  return `
    insert into finding (${all.join()})
    select ${columns.map((column) => `f.${column}`).join()}, e.kev, e.epss, ${RANK} from ${GIVEN} f, ${EXPLOITATION}
    on conflict (id) do update set ${all.map((column) => `${column} = excluded.${column}`).join()}`;
}

function update(columns: readonly string[]): string {
  return `update finding set ${columns.map((column) => `${column} = f.${column}`).join()} from ${GIVEN} f where finding.id = f.id`;
}

/** The rows have the same properties. */
export async function inStatements(
  transaction: EntityManager,
  given: Iterable<object>,
  sqlFor: (columns: readonly string[]) => string,
): Promise<void> {
  const rows = [...given];
  const properties = Object.keys(rows[0] ?? {});
  const columns = properties.map((name) => name.replaceAll(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`));
  const asColumns = (row: object): object =>
    Object.fromEntries(properties.map((name, at) => [columns[at] ?? name, Reflect.get(row, name) as unknown] as const));
  for (let start = 0; start < rows.length; start += ROWS_A_STATEMENT) {
    await executeWith(transaction, sqlFor(columns), rows.slice(start, start + ROWS_A_STATEMENT).map(asColumns));
  }
}

/** Those that queries filter, join and sort by. The other JSON columns would take most of the time, for no better plan. */
const PLANNED_BY = `id, remediation_id, repository_id, branch, kind, severity, severity_rank, usage, tracked, status,
  fixable, opened_at, kev, rank, terms, file, rule, outcome, blocked_by`;

/** The embedded Postgres has no autovacuum, and without statistics the planner sorts where it should walk an index. */
export async function analyseIfGrown(transaction: EntityManager, table: string, columns: string): Promise<void> {
  const grown = await transaction.execute<unknown[]>(`
    select from pg_class where oid = '${table}'::regclass
    and pg_relation_size(oid) / current_setting('block_size')::int > relpages * 2 + 100`);
  if (grown.length > 0) await transaction.execute(`analyze ${table} (${columns})`);
}
