import { types } from "node:util";
import { sql, type SQL } from "drizzle-orm";
import { PaidOnceError } from "../domain/errors.ts";
import { behind } from "./drizzle-fence.ts";
import { Fence } from "./fence.ts";
import {
  explainInsertFailure,
  type HandledRow,
  insertRow,
  rowFor,
  rowLost,
  selectRow,
  wasInserted,
} from "./handled-table.ts";
import type { OnceHandler, OnceOutcome, OnceWork } from "./once.ts";

interface Transaction {
  run(query: SQL): { changes: number };
  all(query: SQL): unknown[];
}

export interface SynchronousDatabase {
  resultKind?: "sync" | "async";
  transaction(body: (tx: Transaction) => OnceOutcome): OnceOutcome;
}

/** better-sqlite3 commits when its callback returns, so whatever a handler did after an `await` would commit apart. */
export function onceSynchronously<Event extends { id: string }>(
  db: SynchronousDatabase,
  work: OnceWork<Transaction, Event>,
): OnceHandler<Event> {
  if (db.resultKind !== "sync") {
    throw new PaidOnceError("unsupported", {
      detail: "once() does not work with Drizzle's asynchronous SQLite drivers.",
      remedy: "Use drizzle-orm/better-sqlite3.",
    });
  }
  if (types.isAsyncFunction(work)) throw notSynchronous();

  const handle: (...args: Parameters<OnceHandler<Event>>) => OnceOutcome = (event, context) => {
    const row = rowFor(event, context);
    return db.transaction((tx) => {
      if (!wasInserted(insert(tx, row))) return "duplicate";
      const fence = new Fence();
      try {
        finish(work(behind(fence, tx), event, context));
      } finally {
        fence.close();
      }
      if (tx.all(selectRow(sql, row)).length !== 1) throw rowLost();
      context.signal?.throwIfAborted();
      return "handled";
    });
  };
  return (event, context) => new Promise((resolve) => resolve(handle(event, context)));
}

function insert(tx: Transaction, row: HandledRow): number {
  try {
    return tx.run(insertRow(sql, row)).changes;
  } catch (error) {
    throw explainInsertFailure(error);
  }
}

function finish(result: unknown): void {
  if (typeof result !== "object" || result === null || !("then" in result)) return;
  // A query that is returned, as on any other driver, has not run yet.
  if ("run" in result) return void (result as { run(): unknown }).run();
  // The rest of the handler will fail at the fence, and the error below already says why.
  if (types.isPromise(result)) result.catch(() => {});
  throw notSynchronous();
}

function notSynchronous(): PaidOnceError {
  return new PaidOnceError("unsupported", {
    detail: "Drizzle's transactions on better-sqlite3 cannot wait for an asynchronous handler.",
    remedy: "Write the handler without async or promises, and end each query with .run(), .get() or .all().",
  });
}
