import { sql, type Expression, type SelectQueryBuilder, type SqlBool } from "kysely";
import type { Store } from "./store.ts";

/** Up to `limit` rows beyond the cursor `after`. */
export interface Slice<Cursor = string> {
  after?: Cursor | undefined;
  limit: number;
}

export function newestFirst<Tables, From extends keyof Tables, Row>(
  query: SelectQueryBuilder<Tables, From, Row>,
  column: string | Expression<unknown>,
  { after, limit }: Slice<string | number>,
): SelectQueryBuilder<Tables, From, Row> {
  const beyond = after === undefined ? query : query.where(expressionOf(column), "<", after);
  return beyond.orderBy(expressionOf(column), "desc").limit(limit);
}

export function expressionOf(column: string | Expression<unknown>): Expression<unknown> {
  return typeof column === "string" ? sql.ref(column) : column;
}

/** As `newestFirst`, for payments by one of their times. The cursor is still an id. */
export function latestBy<Tables, From extends keyof Tables, Row>(
  store: Store,
  query: SelectQueryBuilder<Tables, From, Row>,
  column: "paidAt" | "seenAt",
  { after, limit }: Slice,
): SelectQueryBuilder<Tables, From, Row> {
  const time = sql.ref(column);
  const last = sql`(select ${time} from ${store.table("payments")} where id = ${after})`;
  const beyond =
    after === undefined
      ? query
      : query.where(sql<boolean>`${time} <= ${last} and (${time} < ${last} or id < ${after})`);
  return beyond.orderBy(time, "desc").orderBy(sql.ref("id"), "desc").limit(limit);
}

/**
 * `key = value`, for a query that is then ordered by the next column of that key's index. Given a plain equality,
 * PostgreSQL would walk the primary key and hope to meet such rows soon, though they may all lie at its far end.
 */
export function whereIndexed<Tables, From extends keyof Tables, Row>(
  { dialect }: Store,
  query: SelectQueryBuilder<Tables, From, Row>,
  key: string | Expression<unknown>,
  value: string | bigint,
): SelectQueryBuilder<Tables, From, Row> {
  const indexed = expressionOf(key);
  if (dialect === "sqlite") return query.where(indexed, "=", value);
  return query.where(sql<boolean>`${indexed} = any(${[value]})`).orderBy(indexed, "desc");
}

/**
 * A condition that the planner cannot use an index for. PostgreSQL also assumes that nearly every row passes it: if it
 * expected few, it would fetch and sort them all rather than stop at the limit.
 */
export function postFilter(test: Expression<unknown>): Expression<SqlBool> {
  return sql`case when ${test} then 0 else 1 end <> 1`;
}

/** A `postFilter` of `column = value`, for each value that is given. */
export function filterEquals(values: Record<string, string | undefined>): Expression<SqlBool> {
  const tests = Object.entries(values).flatMap(([column, value]) => (value ? sql`${sql.ref(column)} = ${value}` : []));
  return postFilter(sql.join([sql`true`, ...tests], sql` and `));
}
