import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

const TAMPERINGS = [
  ["payment_postings", "update @payments set amount_minor = amount_minor + 1 where transaction_id = 'T2'"],
  [
    "payment_postings",
    "insert into @postings (kind, debit, credit, amount_minor, currency, payment_id, posted_at) select kind, debit, credit, amount_minor, currency, payment_id, posted_at from @postings where credit = 'unmatched'",
  ],
  [
    "lost_money",
    "insert into @postings (kind, debit, credit, amount_minor, currency, posted_at) values ('payment', 'provider:partner', 'other', 5, 'KES', 0)",
  ],
  ["lost_money", "delete from @payments where transaction_id = 'T2'"],
  ["payment_keys", "update @keys set value = 'moved' where value = 'T1'"],
  ["refund_keys", "update @keys set value = 'moved' where value = 'R1'"],
  ["payment_refunds", "update @refunds set amount_minor = 1"],
  ["payment_order", "delete from @orders where reference = 'A'"],
  ["order_money", "update @orders set paid_minor = 5000 where reference = 'B'"],
  ["order_postings", "update @orders set amount_minor = 100 where reference = 'A'"],
  ["order_status", "update @orders set status = 'paid' where reference = 'B'"],
  ["order_events", "delete from @events where type = 'order.paid'"],
  ["order_events", "delete from @events where type = 'payment.applied'"],
  ["event_ids", "update @events set id = 'same'"],
  ["unmatched_cases", "delete from @cases"],
];

describe.for(databases)("verify on $name", (database) => {
  test.for(TAMPERINGS)("fails %s after: %s", async ([check, statement]) => {
    await using shop = await openShop(database, { workers: false });
    await shop.order("A");
    await shop.order("B");
    await shop.send({ transactionId: "T1", reference: "A", amount: "100" });
    await shop.send({ transactionId: "T2", amount: "7" });
    await shop.send({ transactionId: "R1", originalTransactionId: "T1", amount: "10", status: "refunded" });
    expect(await shop.pay.ledger.verify()).toEqual([]);

    const { store } = shop.app.engine;
    await store.write((queries) => sql.raw(statement.replaceAll("@", `"${store.schema}".`)).execute(queries));

    expect((await shop.pay.ledger.verify()).map((violation) => violation.check)).toContain(check);
  });
});
