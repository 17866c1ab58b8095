// What the fixture of a database format is opened with, and what is read from it.
import type { PaidOnce } from "../../src/index.ts";
import { PARTNER_SECRET } from "../support/shop.ts";

export const ACCOUNTS = {
  partner: {
    provider: "hmac",
    secret: PARTNER_SECRET,
    statements: [{ name: "plain", columns: { transactionId: "Id", time: "When", amount: "Amount" }, currency: "KES" }],
  },
  nairobi: { provider: "mpesa", shortCode: "600000", urlSecret: "fixture-url-secret" },
};

/** A simulator's credentials follow from its place in this list. */
const SIMULATED = {
  till: { provider: "mpesa", tillNumber: "700111", callsPerMinute: 100_000 },
  paybill: { provider: "mpesa", callsPerMinute: 100_000 },
  paystack: "paystack",
  wave: "wave",
};

export const GUESSED_LINKS_SHOP = { accounts: { partner: ACCOUNTS.partner }, simulated: SIMULATED, workers: false };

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
