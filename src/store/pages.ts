import { sql, type SelectQueryBuilder } from "kysely";

/** Up to `limit` rows beyond the cursor `after`. */
export interface Slice<Cursor = string> {
  after?: Cursor | undefined;
  limit: number;
}

export function newestFirst<Tables, From extends keyof Tables, Row>(
  query: SelectQueryBuilder<Tables, From, Row>,
  column: string,
  { after, limit }: Slice<string | number>,
): SelectQueryBuilder<Tables, From, Row> {
  const beyond = after === undefined ? query : query.where(sql.ref(column), "<", after);
  return beyond.orderBy(sql.ref(column), "desc").limit(limit);
}
