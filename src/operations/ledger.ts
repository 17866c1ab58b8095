import { z } from "zod";
import { formatAmount } from "../domain/money.ts";
import { ledgerNames, postingView } from "../reports/views.ts";
import { partsOf, paymentsById } from "../store/records/payments.ts";
import { balances, listPostings } from "../store/reports/ledger.ts";
import { identifier, numberedPaging, onePage, pageOf } from "./input.ts";
import { operation, ROLES } from "./operation.ts";

export const ledger = {
  balances: operation({
    route: "GET /v1/ledger/balances",
    summary: "Get every balance",
    roles: ROLES.readers,
    output: "BalancePage",
    async run({ app, store }) {
      const nameOf = await ledgerNames(app);
      const data = (await balances(store)).map(({ ledgerAccount, currency, minor }) => ({
        ledgerAccount: nameOf(ledgerAccount),
        currency,
        balance: formatAmount(minor, currency),
      }));
      return onePage(data);
    },
  }),

  /** Oldest first. */
  postings: operation({
    route: "GET /v1/ledger/postings",
    summary: "List postings, oldest first",
    roles: ROLES.readers,
    input: z.strictObject({ ...numberedPaging, payment: identifier.optional() }),
    output: "PostingPage",
    async run({ app, store, input }) {
      const nameOf = await ledgerNames(app);
      const named = input.payment === undefined ? undefined : await paymentsById(store, [input.payment]);
      const paymentIds = named && [...named, ...(await partsOf(store, named))].map(({ id }) => id);
      return pageOf(
        input,
        (slice) => listPostings(store, paymentIds, slice),
        (row) => row.sequence,
        (posting) => postingView(posting, nameOf),
      );
    },
  }),
};
