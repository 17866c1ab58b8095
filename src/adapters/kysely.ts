import type { Transaction } from "kysely";
import type { HandledRow } from "./handled-table.ts";
import { type OnceHandler, type OnceOutcome, onceWith, type OnceWork } from "./once.ts";

export type { OnceContext, OnceHandler, OnceOutcome } from "./once.ts";

/** Described by shape, because the shop's copy of Kysely may not be ours, and its classes compare by identity. */
interface KyselyClient<Tx> {
  transaction(): { execute<Result>(body: (tx: Tx) => Promise<Result>): Promise<Result> };
}

type HandledTx = Transaction<{ paidonce_handled: HandledRow }>;

/** Makes a handler that runs `work` once for each subscriber and event, in a transaction of `db`. */
export function once<Tx, Event extends { id: string }>(
  db: KyselyClient<Tx>,
  work: OnceWork<Tx, Event>,
): OnceHandler<Event> {
  return onceWith<HandledTx, Event>(
    {
      transact: (body) => (db as KyselyClient<HandledTx>).transaction().execute((tx) => drainOnFailure(tx, body)),
      insert,
      select: (tx, { subscriber, event_id }) =>
        tx
          .selectFrom("paidonce_handled")
          .select("event_id")
          .where("subscriber", "=", subscriber)
          .where("event_id", "=", event_id)
          .execute(),
      guarded: (guard, tx) =>
        tx.withPlugin({
          transformQuery: ({ node }) => {
            guard.assertOpen();
            return node;
          },
          transformResult: ({ result }) => Promise.resolve(result),
        }),
    },
    work as OnceWork<HandledTx, Event>,
  );
}

async function insert(tx: HandledTx, row: HandledRow): Promise<unknown> {
  const plain = tx.insertInto("paidonce_handled").values(row);
  // Kysely does not name its dialect, but only MySQL's quotes with backticks.
  const query = plain.compile().sql.includes("`")
    ? plain.ignore()
    : plain.onConflict((conflict) => conflict.columns(["subscriber", "event_id"]).doNothing());
  return Number((await query.executeTakeFirst()).numInsertedOrUpdatedRows);
}

/** Older releases of Kysely send ROLLBACK ahead of the handler's queued queries, which then commit on their own. */
async function drainOnFailure(tx: HandledTx, body: (tx: HandledTx) => Promise<OnceOutcome>): Promise<OnceOutcome> {
  try {
    return await body(tx);
  } catch (error) {
    await Promise.allSettled([tx.selectNoFrom((select) => select.lit(1).as("one")).execute()]);
    throw error;
  }
}
