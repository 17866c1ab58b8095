import { closeSync, openSync } from "node:fs";
import { sql, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from "kysely";
import { messageOf } from "../../domain/errors.ts";
import { queriesOver } from "../queries.ts";
import { databaseUnavailable, type Queries, type Store } from "../store.ts";
import { AUTO_CHECKPOINT_PAGES, Checkpointer } from "./checkpointer.ts";
import { Connection } from "./connection.ts";
import { sqliteBooking } from "./booking.ts";
import { HighWaterMarkFile } from "./high-water-mark-file.ts";

// A reader waits only while another process recovers the log after a crash.
const READER_BUSY_MS = 2000;

/** `synchronous` is off only for the demo, whose books are thrown away. */
export async function openSqlite(path: string, synchronous: "full" | "off" = "full"): Promise<Store> {
  createPrivately(path);
  const writer = new Connection(path, 0);
  await writer.whenFree("pragma journal_mode = wal");
  writer.database.exec(`pragma synchronous = ${synchronous}; pragma fullfsync = on;
    pragma wal_autocheckpoint = ${AUTO_CHECKPOINT_PAGES}`);
  // Reads have a connection of their own, or they would see a transaction that may yet be rolled back.
  const reader = new Connection(path, READER_BUSY_MS);
  const read = queriesOn(reader);
  const transaction = queriesOn(writer);
  const highWaterMark = new HighWaterMarkFile(path, writer);
  const checkpointer = new Checkpointer(path, writer);
  const booking = sqliteBooking(writer, ({ appended }) => {
    if (appended.events.length > 0) highWaterMark.update();
    checkpointer.countRows(Object.values(appended).reduce((sum, rows) => sum + rows.length, 0));
  });
  let lastWrite: Promise<unknown> = Promise.resolve();

  function exclusively<T>(work: () => Promise<T>): Promise<T> {
    const result = lastWrite.then(async () => {
      await writer.whenFree("begin immediate");
      try {
        return await work();
      } catch (error) {
        throw writer.translateError(error);
      } finally {
        if (writer.database.inTransaction) writer.database.exec("rollback");
      }
    });
    lastWrite = result.catch(() => undefined);
    return result;
  }

  const write: Store["write"] = (work) =>
    exclusively(async () => {
      const result = await work(transaction);
      writer.prepare("commit").run();
      return result;
    });

  return {
    dialect: "sqlite",
    schema: "main",
    concurrent: false,
    restoreDetector: highWaterMark,
    read,
    write,
    migration: write,
    async snapshot(work) {
      const connection = new Connection(path, READER_BUSY_MS);
      try {
        connection.database.exec("begin");
        return await work(queriesOn(connection));
      } finally {
        connection.database.close();
      }
    },
    book: (work) => exclusively(() => work(booking)),
    async committedWatermark(table) {
      const last = await read
        .selectFrom(table)
        .select("sequence")
        .orderBy("sequence", "desc")
        .limit(1)
        .executeTakeFirst();
      return last?.sequence ?? 0;
    },
    among: (column, values) => sql`${sql.ref(column)} in (select value from json_each(${JSON.stringify(values)}))`,
    table: (name) => sql.table(name),
    async close() {
      await lastWrite;
      await checkpointer.close();
      highWaterMark.close();
      reader.database.close();
      writer.database.close();
    },
  };
}

/** The books hold customers' names and numbers. SQLite gives its other files the same permissions. */
function createPrivately(path: string): void {
  try {
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw databaseUnavailable(messageOf(error), error);
  }
}

function queriesOn(connection: Connection): Queries {
  return queriesOver(connection.execute, null, {
    createAdapter: () => new SqliteAdapter(),
    createIntrospector: (database) => new SqliteIntrospector(database),
    createQueryCompiler: () => new SqliteQueryCompiler(),
  });
}
