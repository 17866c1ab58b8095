import {
  nameOf,
  TABLE_OF,
  lockKeysOf,
  type Index,
  type RowQuery,
  type RowOf,
  type Rows,
  type Table,
} from "./row-queries.ts";

type AnyRow = Rows[Table];

/** What a decision may read. `find` gives undefined for a query that has not been loaded. */
export interface LockedRows {
  find<I extends Index>(query: RowQuery<I>): readonly RowOf<I>[] | undefined;
  get(id: string): AnyRow | undefined;
}

/** The rows that one transaction has locked and loaded, with the changes that it has made so far. */
export class WorkingSet implements LockedRows {
  private readonly rows = new Map<string, AnyRow>();
  /** For each index in use: the ids of the rows that have had each lock key. */
  private readonly indexes = new Map<Index, Map<string, Set<string>>>();
  private readonly tables = new Map<Table, string[]>();
  /** For each index: the queries that were loaded, by `nameOf`. */
  private readonly loaded = new Map<Index, Set<string>>();

  has(query: RowQuery): boolean {
    return this.loaded.get(query.index)?.has(nameOf(query)) ?? false;
  }

  /** Adds the rows that answer these queries. A row that is here already may have changed, so it is kept. */
  load(index: Index, queries: readonly RowQuery[], rows: readonly AnyRow[]): void {
    const table = TABLE_OF[index];
    const loaded = ensure(this.loaded, index, () => new Set<string>());
    for (const query of queries) loaded.add(nameOf(query));
    for (const row of rows) if (!this.rows.has(row.id)) this.put(table, row);
  }

  find<I extends Index>(query: RowQuery<I>): RowOf<I>[] | undefined {
    if (!this.has(query)) return undefined;
    const found: RowOf<I>[] = [];
    for (const id of this.indexFor(query.index).get(query.lockKey) ?? []) {
      const row = this.rows.get(id) as RowOf<I> | undefined;
      if (row && lockKeysOf(query.index, row).includes(query.lockKey)) found.push(row);
    }
    return found;
  }

  get(id: string): AnyRow | undefined {
    return this.rows.get(id);
  }

  /** Gives the row that it replaces. */
  put<T extends Table>(table: T, row: Rows[T]): Rows[T] | undefined {
    const before = this.rows.get(row.id) as Rows[T] | undefined;
    this.rows.set(row.id, row);
    if (!before) ensure(this.tables, table, () => []).push(row.id);
    for (const [index, entries] of this.indexes) if (TABLE_OF[index] === table) addToIndex(entries, index, row);
    return before;
  }

  remove(id: string): void {
    this.rows.delete(id);
  }

  private indexFor(index: Index): Map<string, Set<string>> {
    let entries = this.indexes.get(index);
    if (entries) return entries;
    this.indexes.set(index, (entries = new Map<string, Set<string>>()));
    for (const id of this.tables.get(TABLE_OF[index]) ?? []) {
      const row = this.rows.get(id);
      if (row) addToIndex(entries, index, row);
    }
    return entries;
  }
}

function addToIndex(entries: Map<string, Set<string>>, index: Index, row: AnyRow): void {
  for (const key of lockKeysOf(index, row)) ensure(entries, key, () => new Set()).add(row.id);
}

export function ensure<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}
