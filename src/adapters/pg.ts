import type { Pool, PoolClient, QueryResult } from "pg";
import { insertRow, selectRow } from "./handled-table.ts";
import { type OnceHandler, type OnceOutcome, onceWith, type OnceWork } from "./once.ts";
import { refuseSingleConnection } from "./single-connection.ts";

export type { OnceContext, OnceHandler, OnceOutcome } from "./once.ts";

/** Makes a handler that runs `work` once for each subscriber and event, in a transaction on a client of `pool`. */
export function once<Event extends { id: string }>(pool: Pool, work: OnceWork<PoolClient, Event>): OnceHandler<Event> {
  refuseSingleConnection(pool);
  return onceWith<PoolClient, Event>(
    {
      transact: (body) => transact(pool, body),
      insert: async (client, row) => (await insertRow(sqlOn(client), row)).rowCount,
      select: async (client, row) => (await selectRow(sqlOn(client), row)).rows,
      guarded: (guard, client) => guard.wrap(client, { rejecting: ["query"] }),
    },
    work,
  );
}

function sqlOn(
  client: PoolClient,
): (strings: TemplateStringsArray, ...values: string[]) => Promise<QueryResult<object>> {
  return (strings, ...values) => {
    const text = strings.reduce((before, after, index) => `${before}$${index}${after}`);
    return client.query(text, values);
  };
}

// A client that loses its connection emits an error, which unheard would end the process. Its next query fails anyway.
function ignore(): void {}

async function transact(pool: Pool, body: (client: PoolClient) => Promise<OnceOutcome>): Promise<OnceOutcome> {
  const client = await pool.connect();
  client.on("error", ignore);
  try {
    await client.query("begin");
    const outcome = await body(client);
    await client.query("commit");
    client.off("error", ignore).release();
    return outcome;
  } catch (error) {
    // Closing the connection rolls back, and unlike ROLLBACK does not queue behind a query that hangs.
    client.release(true);
    throw error;
  }
}
