import { CamelCasePlugin, Kysely, type Dialect, type QueryResult } from "kysely";
import type { Queries } from "./store.ts";
import type { Tables } from "./tables.ts";

export type Execute = (sql: string, parameters: readonly unknown[]) => Promise<QueryResult<unknown>>;

/** Kysely over a function. The stores run transactions themselves: Kysely's can neither take our locks nor time out. */
export function queriesOver(execute: Execute, schema: string | null, dialect: Omit<Dialect, "createDriver">): Queries {
  const nothing = (): Promise<void> => Promise.resolve();
  const unsupported = (): never => {
    throw new Error("Use the store's own transactions, and read in slices.");
  };
  const connection = {
    executeQuery: <Row>({ sql, parameters }: { sql: string; parameters: readonly unknown[] }) =>
      execute(sql, parameters) as Promise<QueryResult<Row>>,
    streamQuery: unsupported,
  };
  const driver = {
    init: nothing,
    acquireConnection: () => Promise.resolve(connection),
    releaseConnection: nothing,
    beginTransaction: unsupported,
    commitTransaction: unsupported,
    rollbackTransaction: unsupported,
    destroy: nothing,
  };
  const queries = new Kysely<Tables>({ dialect: { ...dialect, createDriver: () => driver }, plugins: [camelCase] });
  return schema === null ? queries : queries.withSchema(schema);
}

const camelCase = new CamelCasePlugin({ maintainNestedObjectKeys: true });
