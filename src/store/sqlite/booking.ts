import type { Statement } from "better-sqlite3";
import { ensure } from "../../domain/working-set.ts";
import { TABLE_OF } from "../../domain/row-queries.ts";
import type { Changes } from "../booking/changes.ts";
import { COLUMNS, decodeValues, encode, namesOf, type Column } from "../columns.ts";
import { CONDITIONS, insertJobsFor, upsertTasks } from "../booking/sql.ts";
import type { BookingTransaction } from "../store.ts";
import type { Connection } from "./connection.ts";

/** One prepared statement for each row: SQLite is in-process, so a call costs less than packing an array. */
export function sqliteBooking({ database }: Connection, onCommit: (changes: Changes) => void): BookingTransaction {
  const statements = new Map<string, Statement>();
  const prepared = (name: string, sql: () => string): Statement =>
    ensure(statements, name, () => database.prepare(sql().replaceAll("@", "").replace(/\$\d/g, "?")));
  const valuesOf = (row: object, columns: Column[]): unknown[] => columns.map((column) => encode(row, column));

  function write(changes: Changes): string[] {
    for (const id of changes.droppedHolds) prepared("drop", () => "delete from holds where id = ?").run(id);
    for (const [subject, outcome] of changes.releases) {
      const sql =
        "update notices set dealt_at = ?, outcome = coalesce(?, outcome) where subject = ? and dealt_at is null";
      prepared("release", () => sql).run(changes.now, outcome, subject);
    }
    for (const [table, rows] of changes.updated) {
      const columns = COLUMNS[table].filter((column) => column.mutable);
      const update = prepared(
        `update ${table}`,
        () => `update ${table} set ${columns.map(({ name }) => `${name} = ?`).join(", ")} where id = ?`,
      );
      for (const [id, row] of rows) update.run(...valuesOf(row, columns), id);
    }
    for (const { ownerId, account, kind, value } of changes.keys().moved) {
      const sql = "update keys set owner_id = ? where account = ? and kind = ? and value = ?";
      prepared("move key", () => sql).run(ownerId, account, kind, value);
    }
    let lastInserted: number | bigint = 0;
    for (const [table, rows] of changes.inserts()) {
      const columns = COLUMNS[table];
      const insert = prepared(`insert ${table}`, () => {
        return `insert into ${table} (${namesOf(columns)}) values (${columns.map(() => "?").join(", ")})`;
      });
      for (const row of rows) lastInserted = insert.run(...valuesOf(row, columns)).lastInsertRowid;
    }
    for (const task of changes.tasks.values()) {
      prepared("task", () => upsertTasks("values (?, ?, ?, ?, ?)")).run(...valuesOf(task, COLUMNS.tasks), changes.now);
    }

    const events = changes.appended.events.length;
    if (events === 0) return [];
    const jobs = prepared(
      "jobs",
      () => `${insertJobsFor("(select * from events where sequence > ?)")} returning queue`,
    );
    return jobs.pluck().all(Number(lastInserted) - events) as string[];
  }

  return {
    load: (_locks, queries) =>
      Promise.resolve(
        Array.from(queries, ([index, asked]) => {
          const table = TABLE_OF[index];
          // Skip an empty table: most databases have no holds, and some no attempts.
          if (asked.length > 4 && !prepared(`any ${table}`, () => `select 1 from ${table} limit 1`).get()) return [];
          const select = prepared(
            index,
            () => `select ${namesOf(COLUMNS[table])} from ${table} where ${CONDITIONS[index]}`,
          ).raw();
          const rows = [];
          for (const { values } of asked)
            for (const row of select.all(...values)) rows.push(decodeValues(table, row as unknown[]));
          return rows;
        }),
      ),
    commit(changes) {
      const subscribers = write(changes);
      prepared("commit", () => "commit").run();
      onCommit(changes);
      return Promise.resolve(subscribers);
    },
  };
}
