import { types } from "node:util";
import { sql, type SQL } from "drizzle-orm";
import { PaidOnceError } from "../domain/errors.ts";
import { guardDrizzle, TransactionGuard } from "./transaction-guard.ts";
import {
  explainInsertFailure,
  type HandledRow,
  insertRow,
  rowFor,
  transactionEnded,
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
      const guard = new TransactionGuard();
      try {
        runReturnedQuery(work(guardDrizzle(guard, tx), event, context));
      } finally {
        guard.close();
      }
      if (tx.all(selectRow(sql, row)).length !== 1) throw transactionEnded();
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

function runReturnedQuery(result: unknown): void {
  if (typeof result !== "object" || result === null || !("then" in result)) return;
  // Other drivers run a returned query by awaiting it. Here it has not run yet.
  if ("run" in result) return void (result as { run(): unknown }).run();
  // The rest of the handler will be refused by the guard, and the error below already says why.
  if (types.isPromise(result)) result.catch(() => {});
  throw notSynchronous();
}

function notSynchronous(): PaidOnceError {
  return new PaidOnceError("unsupported", {
    detail: "Drizzle's transactions on better-sqlite3 cannot wait for an asynchronous handler.",
    remedy: "Write the handler without async or promises, and end each query with .run(), .get() or .all().",
  });
}
