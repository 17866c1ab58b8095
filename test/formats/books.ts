// What the fixture of a database format is opened with, and what is read from it.
import type { PaidOnce } from "../../src/index.ts";
import { PARTNER_SECRET } from "../support/shop.ts";

export const FIXTURES = new URL("../fixtures/databases/", import.meta.url);
export const DUMPED_SCHEMA = "paidonce_fixture";

export const ACCOUNTS = {
  partner: {
    provider: "hmac",
    secret: PARTNER_SECRET,
    statements: [{ name: "plain", columns: { transactionId: "Id", time: "When", amount: "Amount" }, currency: "KES" }],
  },
  nairobi: { provider: "mpesa", shortCode: "600000", urlSecret: "fixture-url-secret" },
};

export async function everythingIn(pay: PaidOnce) {
  const all = { limit: 1000 };
  const payments = (await pay.payments.list(all)).data;
  const runs = (await pay.reconciliations.list(all)).data;
  return {
    orders: (await pay.orders.list(all)).data,
    payments: await Promise.all(payments.map(({ id }) => pay.payments.get(id))),
    balances: (await pay.ledger.balances()).data,
    postings: (await pay.ledger.postings(all)).data,
    events: (await pay.events.list(all)).data,
    cases: (await pay.cases.list(all)).data,
    jobs: (await pay.jobs.list(all)).data,
    notices: (await pay.notices.list(all)).data,
    acts: (await pay.acts.list(all)).data,
    keys: (await pay.keys.list()).data,
    reconciliations: await Promise.all(runs.map(({ id }) => pay.reconciliations.get(id))),
  };
}
