import type { EntityManager, EntityMetadata, EntityName, FilterQuery } from '@mikro-orm/postgresql';
import { executeWith } from './bulk.js';

interface Row {
  readonly id: string | number;
}

/** The rows that one batch of events writes. Each is written once, however many events changed it. */
export class Rows {
  private readonly pending = new Map<EntityName, Map<Row['id'], Row>>();
  private readonly statements: (readonly [sql: string, values: string[]])[] = [];
  private readonly stored = new Map<EntityName, Map<string, Map<unknown, Row[]>>>();
  private readonly onlyNew = new Set<EntityName>();
  private likely: ReadonlySet<unknown> = new Set();

  private readonly earlier: Rows['pending'];

  /** `before` is of the batch before this one, which may not have been committed yet. */
  constructor(
    private readonly em: EntityManager,
    before?: Rows,
  ) {
    this.earlier = before?.pending ?? new Map<EntityName, Map<Row['id'], Row>>();
  }

  /** Asking for the rows of one of these ids reads those of all, in one query. */
  expect(ids: ReadonlySet<string>): void {
    this.likely = ids;
  }

  async get<R extends Row>(table: EntityName<R>, id: R['id']): Promise<R | undefined> {
    const changed = (this.pending.get(table)?.get(id) ?? this.earlier.get(table)?.get(id)) as R | undefined;
    return changed ?? (await this.read(table, 'id', id))[0];
  }

  /** The rows whose columns equal these values, as this batch has left them. */
  async find<R extends Row>(table: EntityName<R>, values: Partial<NoInfer<R>>): Promise<R[]> {
    const [earlier, changed] = [this.earlier, this.pending].map((it) => it.get(table)) as (
      Map<Row['id'], R> | undefined
    )[];
    const wanted = Object.entries(values) as [keyof R & string, unknown][];
    const [only, ...others] = wanted;
    const stored: R[] =
      only && others.length === 0
        ? await this.read(table, ...only)
        : await this.em.find(table, values as FilterQuery<NoInfer<R>>);
    const matches = (row: R): boolean => wanted.every(([column, value]) => row[column] === value);
    const overlaid = (rows: R[], newer: Map<Row['id'], R> = new Map()): R[] => [
      ...rows.filter(({ id }) => !newer.has(id)),
      ...newer.values().filter(matches),
    ];
    return overlaid(overlaid(stored, earlier), changed);
  }

  put<R extends Row>(table: EntityName<R>, row: NoInfer<R>): void {
    const rows = this.pending.get(table) ?? new Map<Row['id'], Row>();
    this.pending.set(table, rows.set(row.id, row));
  }

  /** For a table whose rows are each written once. Postgres then need not look for them first. */
  append<R extends Row>(table: EntityName<R>, row: NoInfer<R>): void {
    this.onlyNew.add(table);
    this.put(table, row);
  }

  async update<R extends Row>(table: EntityName<R>, id: R['id'], change: Partial<NoInfer<R>>): Promise<void> {
    const row = await this.get(table, id);
    if (row) this.put(table, { ...row, ...change });
  }

  /** For a table that is written in bulk, and that no projection reads. */
  execute(sql: string, values: string[]): void {
    this.statements.push([sql, values]);
  }

  async writeTo(transaction: EntityManager): Promise<void> {
    for (const [sql, values] of this.statements) await transaction.execute(sql, values);
    if (this.pending.size === 0) return;
    // As one statement, so that Postgres can work through them all while this process is busy with the next batch.
    const inserts = [...this.pending.keys()].map(
      (table, at) =>
        `t${at} as (${insertInto(transaction.getMetadata(table), `$${at + 1}`, !this.onlyNew.has(table))})`,
    );
    const lists = [...this.pending.values()].map((byId) => [...byId.values()]);
    await executeWith(transaction, `with ${inserts.join()} select`, ...lists);
  }

  /** Only the rows of the batch before can change meanwhile, so what was read once stays true of the others. */
  private async read<R extends Row>(table: EntityName<R>, column: keyof R & string, value: unknown): Promise<R[]> {
    const byColumn = this.stored.get(table) ?? new Map<string, Map<unknown, Row[]>>();
    const known = byColumn.get(column) ?? new Map<unknown, Row[]>();
    this.stored.set(table, byColumn.set(column, known));
    if (!known.has(value)) {
      const asked = this.likely.has(value) ? [...this.likely].filter((id) => !known.has(id)) : [value];
      const rows: R[] = await this.em.find(table, { [column]: { $in: asked } } as FilterQuery<NoInfer<R>>);
      const found = Map.groupBy(rows, (row): unknown => row[column]);
      for (const each of asked) known.set(each, found.get(each) ?? []);
    }
    return known.get(value) as R[];
  }
}

function insertInto({ tableName, props }: EntityMetadata, rows: string, mayExist: boolean): string {
  const columns = props.map(({ fieldNames }) => `"${fieldNames[0]}"`);
  // A fraction is rounded on its way from `numeric`, where it would be refused as a whole number.
  const given = props.map(
    ({ name, columnTypes }) => `"${name}" ${columnTypes[0]?.replace(/^(big|small)?int(eger)?$/, 'numeric')}`,
  );
  const insert = `insert into "${tableName}" (${columns.join()}) select * from json_to_recordset(${rows}) as given (${given.join()})`;
  return mayExist
    ? `${insert} on conflict (id) do update set ${columns.map((it) => `${it} = excluded.${it}`).join()}`
    : insert;
}
