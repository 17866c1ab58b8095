import { once as event } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import Database from "better-sqlite3";
import { Kysely, sql, SqliteDialect } from "kysely";
import { Webhook } from "standardwebhooks";
import { once } from "../../src/adapters/kysely.ts";

const SECRET = `whsec_${Buffer.from("the stockroom's own secret").toString("base64")}`;
const FAILS_EVERY = 97;

export interface Act {
  id: string;
  type: string;
  reference: string;
}

/** A shop's webhook receiver, which takes one item from stock for each paid order. Now and then it acts, then fails. */
export async function openStockroom() {
  const database = new Database(":memory:").exec(`
    create table paidonce_handled (subscriber text, event_id text, primary key (subscriber, event_id));
    create table acts (id text, type text, reference text);
    create table stock (taken integer);
    insert into stock values (0)`);
  const handle = once(new Kysely({ dialect: new SqliteDialect({ database }) }), async (transaction, heard) => {
    const { id, type, data } = heard;
    await sql`insert into acts values (${id}, ${type}, ${data.order?.reference ?? ""})`.execute(transaction);
    if (type === "order.paid") await sql`update stock set taken = taken + 1`.execute(transaction);
  });

  let deliveries = 0;
  let detain: ((id: string) => Promise<void>) | undefined;
  const server = createServer((request, response) => {
    const answer = async () => {
      const heard = new Webhook(SECRET).verify(await text(request), request.headers) as { id: string };
      if (request.url === "/0") await detain?.(heard.id);
      await handle(heard, { subscriber: "stockroom" });
      return ++deliveries % FAILS_EVERY === 0 ? 500 : 204;
    };
    void answer()
      .catch(() => 500)
      .then((status) => response.writeHead(status).end());
  });
  await event(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    subscribersOf: (node: number) => ({
      stockroom: { url: `${url}/${node}`, secret: SECRET, retry: Array(50).fill("200ms") },
    }),
    /** Leaves the first node's next delivery unread until it is released. Meanwhile that node holds the job's lease. */
    detainNext: () =>
      new Promise<{ id: string; release: () => void }>((detained) => {
        detain = (id) => {
          detain = undefined;
          return new Promise((release) => detained({ id, release }));
        };
      }),
    hasActedOn: (id: string) =>
      database.prepare("select 1 from paidonce_handled where event_id = ?").get(id) !== undefined,
    deliveries: () => deliveries,
    /** In the order in which they were done. */
    acts: () => database.prepare("select * from acts order by rowid").all() as Act[],
    taken: () => database.prepare("select taken from stock").pluck().get() as number,
    [Symbol.dispose]() {
      server.close();
      server.closeAllConnections();
    },
  };
}
