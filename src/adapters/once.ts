import { addAbortListener } from "node:events";
import { TransactionGuard } from "./transaction-guard.ts";
import {
  explainInsertFailure,
  type HandledRow,
  NO_KEY,
  rowFor,
  transactionEnded,
  tableError,
  wasInserted,
} from "./handled-table.ts";

export interface OnceContext {
  /** Each subscriber handles an event once. Under a new name, every event is new again. */
  subscriber: string;
  /** When it aborts, the transaction is rolled back. */
  signal?: AbortSignal;
  /** Which try this is, where the library calls the handler. */
  tries?: number;
}

export type OnceOutcome = "handled" | "duplicate";

/** The shop's own code. What it writes through `tx` commits with the record of the event, or not at all. */
export type OnceWork<Tx, Event> = (tx: Tx, event: Event, context: OnceContext) => unknown;

export type OnceHandler<Event> = (event: Event, context: OnceContext) => Promise<OnceOutcome>;

/** What `once` needs from a database library. */
export interface Orm<Tx> {
  /** Commits if `body` resolves, and rolls back if it rejects. */
  transact(body: (tx: Tx) => Promise<OnceOutcome>): Promise<OnceOutcome>;
  /** Gives the number of rows added. */
  insert(tx: Tx, row: HandledRow): Promise<unknown>;
  select(tx: Tx, row: HandledRow): Promise<unknown[]>;
  /** The transaction as the handler sees it. */
  guarded(guard: TransactionGuard, tx: Tx): Tx;
}

export function onceWith<Tx, Event extends { id: string }>(
  orm: Orm<Tx>,
  work: OnceWork<Tx, Event>,
): OnceHandler<Event> {
  let keyProven = false;
  return async (event, context) => {
    const row = rowFor(event, context);
    return orm.transact(async (tx) => {
      const inserted = await orm.insert(tx, row).catch((error: unknown) => {
        throw explainInsertFailure(error);
      });
      if (!wasInserted(inserted)) return "duplicate";
      // MySQL's insert names no key, so only a second insert shows that the table has one.
      if (!keyProven && wasInserted(await orm.insert(tx, row))) throw tableError(NO_KEY);
      keyProven = true;

      const guard = new TransactionGuard();
      try {
        await unlessAborted(context.signal, () => work(orm.guarded(guard, tx), event, context));
      } finally {
        guard.close();
      }

      // After an error that the handler swallowed, PostgreSQL answers COMMIT by rolling back, and reports no error.
      const found = await orm.select(tx, row).catch((error: unknown) => {
        throw transactionEnded(error);
      });
      if (found.length !== 1) throw transactionEnded();
      context.signal?.throwIfAborted();
      return "handled";
    });
  };
}

/** Waiting out a hung handler would hold its connection and its row's lock, and each retry would queue behind them. */
async function unlessAborted(signal: AbortSignal | undefined, run: () => unknown): Promise<void> {
  signal?.throwIfAborted();
  let listener: Disposable | undefined;
  const aborted = new Promise((resolve) => (listener = signal && addAbortListener(signal, resolve)));
  try {
    await Promise.race([run(), aborted]);
  } finally {
    listener?.[Symbol.dispose]();
  }
  signal?.throwIfAborted();
}
