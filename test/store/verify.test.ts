import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { runPairing } from "../../src/booking/pairing-job.ts";
import { databases, type DatabaseKind } from "../support/databases.ts";
import { openShop, type Shop } from "../support/shop.ts";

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

const POSTING = "insert into @postings (kind, debit, credit, amount_minor, currency, payment_id, posted_at)";
const ENTRY = "transaction_id = 'TA25HAND01'";

const PROVISIONAL_TAMPERINGS = [
  ["payment_keys", "update @keys set value = value || ' moved' where kind = 'request'"],
  ["payment_keys", `update @payments set expected = null where ${ENTRY}`],
  ["entry_keys", "update @keys set value = 'moved' where value = 'TA25HAND01'"],
  ["refund_keys", "update @keys set value = 'moved' where value = 'refund/TA25BACK01'"],
  ["stray_keys", `insert into @keys select account, 'transaction', transaction_id, id from @payments where ${ENTRY}`],
  ["stray_keys", "insert into @keys select account, 'request', 'left', id from @payments where state = 'merged'"],
  ["payment_postings", `update @payments set provisional = 0 where ${ENTRY}`],
  ["payment_postings", "update @refunds set key = 'refund:TA25BACK01'"],
  ["payment_postings", "update @payments set state = 'unmatched' where state = 'voided'"],
  [
    "payment_postings",
    `${POSTING} select 'pairing', 'unmatched', 'other', 1, currency, id, 0 from @payments where state = 'merged'`,
  ],
  [
    "provider_postings",
    `${POSTING} select 'correction', 'provider:till', 'sales', 1, currency, id, 0 from @payments where ${ENTRY}`,
  ],
  [
    "clearing",
    `${POSTING} select 'pairing', 'unmatched', 'clearing:till', 1, currency, id, 0 from @payments where ${ENTRY}`,
  ],
  ["clearing", "update @payments set paired_with = null where provisional = 1"],
  ["pairs", "update @payments set paired_with = null where provisional = 1"],
  ["pairs", "update @payments set amount_minor = amount_minor + 1 where state = 'paired'"],
  ["pairs", "update @payments set refunded_minor = 1 where state = 'paired'"],
  ["merged_payments", "update @payments set merged_into = id where state = 'merged'"],
  ["merged_payments", "update @payments set merged_into = null"],
  ["voided_payments", "update @payments set provisional = 0 where state = 'voided'"],
  ["voided_payments", "update @payments set refunded_minor = 1 where state = 'voided'"],
  ["order_events", "delete from @events where type = 'payment.applied' and data like '%TA25HAND03%'"],
  ["unmatched_cases", "update @payments set review_at = null"],
];

/** A till with a pair, a merged row, an entry with a recorded refund, a voided and a corrected one, and a receipt in review. */
async function openTill(database: DatabaseKind) {
  const simulated = { till: { provider: "mpesa", tillNumber: "700111", callsPerMinute: 100_000 } };
  const shop = await openShop(database, { accounts: {}, simulated, workers: false });
  const { pay, simulators } = shop;
  async function push(reference: string, amount: string) {
    await shop.order(reference, amount);
    await pay.attempts.create(reference, { account: "till", idempotencyKey: "k", ...simulators.till.customer() });
    const payment = await simulators.till.request().pay({ callbacks: "held" });
    await payment.callback("c2b-confirmation").deliver();
    return payment;
  }
  const book = (transactionId: string, amount: string) =>
    pay.payments.create({
      account: "till",
      transactionId,
      amount,
      currency: "KES",
      order: transactionId,
      note: "Seen.",
    });

  await push("paired", "100");
  await pay.orders.check("paired");
  const merged = await push("merged", "200");
  await pay.orders.check("merged");
  await runPairing(shop.app.engine);
  await merged.callback("stk").deliver();
  for (const reference of ["TA25HAND01", "TA25HAND02", "TA25HAND03"]) await shop.order(reference, null);
  const { id } = await book("TA25HAND01", "300");
  await pay.refunds.create(id, { idempotencyKey: "k", amount: "30", transactionId: "TA25BACK01" });
  await pay.payments.void((await book("TA25HAND02", "400")).id, { note: "A slip." });
  await book("TA25HAND03", "5000");
  await simulators.till.receive({ transactionId: "TA25HAND03", amount: "500" });
  await push("in flight", "600");
  return shop;
}

async function checksThatFailAfter(shop: Shop, statement: string) {
  expect(await shop.pay.ledger.verify()).toEqual([]);
  const { store } = shop.app.engine;
  await store.write((queries) => sql.raw(statement.replaceAll("@", `"${store.schema}".`)).execute(queries));
  return (await shop.pay.ledger.verify()).map((violation) => violation.check);
}

describe.for(databases)("verify on $name", (database) => {
  test.for(TAMPERINGS)("fails %s after: %s", async ([check, statement]) => {
    await using shop = await openShop(database, { workers: false });
    await shop.order("A");
    await shop.order("B");
    await shop.send({ transactionId: "T1", reference: "A", amount: "100" });
    await shop.send({ transactionId: "T2", amount: "7" });
    await shop.send({ transactionId: "R1", originalTransactionId: "T1", amount: "10", status: "refunded" });

    expect(await checksThatFailAfter(shop, statement)).toContain(check);
  });

  test.for(PROVISIONAL_TAMPERINGS)("fails %s, with provisional payments, after: %s", async ([check, statement]) => {
    await using shop = await openTill(database);

    expect(await checksThatFailAfter(shop, statement)).toContain(check);
  });
});
