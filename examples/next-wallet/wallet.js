import { createPaidOnce } from "paidonce";
import { once } from "paidonce/pg";
import pg from "pg";
import { dakar } from "./account.js";

// Take this from your own sign-in.
export const owner = "guest";

// Next.js loads a module again for each bundle and each edit, so connections are kept on globalThis.
export const pool = (globalThis.pool ??= new pg.Pool({ connectionString: process.env.DATABASE_URL }).on(
  "error",
  console.error,
));

const keepBalance = once(pool, (tx, { type, data }) =>
  tx.query(
    `insert into wallets values ($1, $2)
     on conflict (owner) do update set balance = wallets.balance + excluded.balance`,
    [data.order.metadata.owner, type === "payment.applied" ? data.amount : `-${data.amount}`],
  ),
);

// Opened by the first request, because `next build` loads this file with no database.
export function paidOnce() {
  return (globalThis.paidOnce ??= createPaidOnce({
    mode: process.env.PAIDONCE_MODE,
    database: process.env.DATABASE_URL,
    publicUrl: process.env.PUBLIC_URL,
    trustProxy: [],
    accounts: { dakar },
    subscribers: {
      balance: { events: ["payment.applied", "payment.unapplied", "payment.refunded"], handle: keepBalance },
    },
  }).catch((error) => {
    globalThis.paidOnce = undefined; // The next request tries again.
    throw error;
  }));
}
