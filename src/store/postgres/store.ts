import { PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler, sql } from "kysely";
import { queriesOver } from "../queries.ts";
import type { Queries, Store } from "../store.ts";
import { Connections, type Session } from "./connections.ts";
import { postgresRestoreDetector } from "./restore-detector.ts";
import { BEGIN, lockNumber, SAFE_SETTINGS, SEQUENCE_LOCK } from "./locks.ts";
import { PostgresBooking } from "./booking.ts";
import { BookingStatements } from "./statements.ts";

const BOOKING_LIMIT_MS = 15_000;
const QUERY_LIMIT_MS = 30_000;

export function openPostgres(url: string, schema: string): Store {
  const connections = new Connections(url);
  const statements = new BookingStatements(schema);
  const queriesOn = (query: Session["query"]): Queries =>
    queriesOver(
      async (text, values) => {
        const { rows, rowCount } = await query(text, values);
        return { rows, numAffectedRows: BigInt(rowCount ?? 0) };
      },
      schema,
      {
        createAdapter: () => new PostgresAdapter(),
        createIntrospector: (database) => new PostgresIntrospector(database),
        createQueryCompiler: () => new PostgresQueryCompiler(),
      },
    );
  const lockOn = (name: string): string => `select pg_advisory_xact_lock(${lockNumber(schema, name)})`;
  const transaction = <T>(
    limitMs: number | null,
    opening: string,
    work: (queries: Queries) => Promise<T>,
  ): Promise<T> =>
    connections.use(limitMs, async (session) => {
      await session.query(opening);
      const result = await work(queriesOn(session.query));
      await session.query("commit");
      return result;
    });

  const read = queriesOn((text, values) => connections.use(QUERY_LIMIT_MS, (session) => session.query(text, values)));

  return {
    dialect: "postgres",
    schema,
    concurrent: true,
    restoreDetector: postgresRestoreDetector(read, schema),
    read,
    write: (work, lock) =>
      transaction(QUERY_LIMIT_MS, `${BEGIN}; select ${SAFE_SETTINGS}; ${lock ? lockOn(lock) : ""}`, work),
    migration: (work) =>
      transaction(
        null,
        // Wait for another node's migration without limit. Table locks keep their timeout: all queries queue behind
        // them.
        `${BEGIN}; set local statement_timeout = 0; set local lock_timeout = 0; ${lockOn("migrate")}; select ${SAFE_SETTINGS}`,
        work,
      ),
    snapshot: (work) => transaction(null, "begin isolation level repeatable read read only", work),
    book: (work) =>
      connections.use(BOOKING_LIMIT_MS, async (session) => {
        const transaction = new PostgresBooking(session, statements);
        const result = await work(transaction);
        if (transaction.open) await session.query("rollback");
        return result;
      }),
    committedWatermark: (table) =>
      connections.use(QUERY_LIMIT_MS, async (session) => {
        // One packet, so that writers never wait on this process to release the lock.
        const [, , , rows] = await session.pipeline([
          [BEGIN],
          [`select ${SAFE_SETTINGS}`],
          [lockOn(SEQUENCE_LOCK)],
          [`select sequence from "${schema}".${table} order by sequence desc limit 1`],
          ["commit"],
        ]);
        return Number(rows?.[0]?.[0] ?? 0);
      }),
    among: (column, values) => sql`${sql.ref(column)} = any(${values})`,
    table: (name) => sql.table(`${schema}.${name}`),
    close: () => connections.close(),
  };
}
