import { z } from "zod";
import { instant } from "../config/values.ts";
import { PaidOnceError } from "../domain/errors.ts";
import { parsePositiveMoney, type Money } from "../domain/money.ts";
import type { Payment } from "../domain/records.ts";
import { isoTime, MINUTE } from "../domain/time.ts";
import { paymentView, RECEIPT_STATES, refundView, type PaymentView } from "../domain/views.ts";
import type { Account } from "../providers/account.ts";
import { refuseOtherCurrency } from "../providers/shared/starts.ts";
import { cleanTypedId } from "../providers/typed-ids.ts";
import { leadsOf } from "../reports/search.ts";
import { LISTED_STATES, listPayments, refundsOf, withPairedFees } from "../store/records/payments.ts";
import { cursorOf, findPayments } from "../store/reports/search.ts";
import type { Store } from "../store/store.ts";
import { orderIdOf, requirePayment } from "./find.ts";
import { amount, another, currency, identifier, note, noteOnly, pageOf, paging, trimmedIdentifier } from "./input.ts";
import { operation, ROLES } from "./operation.ts";

/** How far an operator's clock, or the provider's, may be ahead of ours. */
const MAX_CLOCK_SKEW_MS = 5 * MINUTE;

export const payments = {
  list: operation({
    route: "GET /v1/payments",
    summary: "List payments, newest first",
    roles: ROLES.readers,
    input: z.strictObject({
      ...paging,
      account: identifier.optional(),
      order: identifier.optional(),
      state: z.enum(LISTED_STATES).optional(),
      receipt: z.enum(RECEIPT_STATES).optional().describe("`none` finds what is still provisional."),
      q: trimmedIdentifier.optional().describe("A receipt, reference, phone number or amount."),
    }),
    output: "PaymentPage",
    async run({ app, store, input }) {
      const { account, state, receipt, q } = input;
      const orderId = await orderIdOf(store, input.order);
      if (q === undefined) {
        const filter = { account, state, receipt, orderIds: orderId ? [orderId] : undefined };
        return pageOf(
          input,
          (slice) => listPayments(store, filter, slice),
          (row) => row.id,
          paymentView,
        );
      }
      const leads = await leadsOf(app, q);
      const filter = { account, state, receipt, orderId };
      return pageOf(input, (slice) => findPayments(store, leads, filter, slice), cursorOf, paymentView);
    },
  }),

  /** Books what an operator saw in the provider's portal. It is provisional until the provider's own report confirms it. */
  create: operation({
    route: "POST /v1/payments",
    summary: "Book a payment by hand",
    roles: ROLES.operators,
    input: z
      .strictObject({
        account: identifier,
        transactionId: trimmedIdentifier,
        amount,
        currency,
        order: identifier.nullish(),
        paidAt: instant.nullish(),
        attempt: trimmedIdentifier.nullish().describe("Answers may_be_booked: this is that attempt's payment."),
        another,
        note,
      })
      .refine((entry) => !(entry.attempt && entry.another), {
        path: ["another"],
        error: "cannot be given along with attempt",
      }),
    output: "Payment",
    creates: true,
    async run({ app, store, booker, clock, input, actor }) {
      const { account, order = null, paidAt = null, attempt = null } = input;
      const configured = app.clients.get(account)?.account;
      const transactionId = cleanTypedId(configured?.provider, input.transactionId);
      const money = parsePositiveMoney(input.amount, input.currency);
      if (configured) refuseForeignCurrency(configured, money);
      if (paidAt !== null && paidAt > clock.now() + MAX_CLOCK_SKEW_MS) {
        throw new PaidOnceError("invalid_request", {
          detail: `paidAt: ${isoTime(paidAt)} is in the future.`,
          remedy: "Check the date and the time zone.",
          field: "paidAt",
        });
      }
      const booking = { account, transactionId, money, order, paidAt, attempt, another: input.another };
      const { payment, created } = await booker.book({ type: "bookByHand", booking, actor });
      return { result: await viewWithFee(store, payment), created };
    },
  }),

  get: operation({
    route: "GET /v1/payments/{id}",
    summary: "Get a payment, with its refunds",
    roles: ROLES.readers,
    output: "PaymentWithRefunds",
    async run({ store }, id: string) {
      const payment = await requirePayment(store, id);
      return { ...paymentView(payment), refunds: (await refundsOf(store, [payment.id])).map(refundView) };
    },
  }),

  assign: operation({
    route: "POST /v1/payments/{id}/assign",
    summary: "Put a payment on an order",
    roles: ROLES.operators,
    input: z.strictObject({ order: identifier, note }),
    output: "Payment",
    run: async ({ store, booker, input, actor }, id: string) =>
      viewWithFee(store, await booker.book({ type: "assign", id, reference: input.order, actor })),
  }),

  unassign: operation({
    route: "POST /v1/payments/{id}/unassign",
    summary: "Take a payment off its order",
    roles: ROLES.operators,
    input: noteOnly,
    output: "Payment",
    run: async ({ store, booker, actor }, id: string) =>
      viewWithFee(store, await booker.book({ type: "unassign", id, actor })),
  }),

  /** Takes a provisional payment out of the books. If the provider reports it after all, it is booked then. */
  void: operation({
    route: "POST /v1/payments/{id}/void",
    summary: "Take a provisional payment out of the books",
    roles: ROLES.operators,
    input: noteOnly,
    output: "Payment",
    run: async ({ store, booker, actor }, id: string) =>
      viewWithFee(store, await booker.book({ type: "void", id, actor })),
  }),
};

/** A provisional payment's fee is stored on the receipt that it is paired with. */
async function viewWithFee(store: Store, payment: Payment): Promise<PaymentView> {
  const [withFee = payment] = await withPairedFees(store, [payment]);
  return paymentView(withFee);
}

function refuseForeignCurrency({ name, provider, settings }: Account, money: Money): void {
  const accepted = provider.currencies?.(settings);
  const refusal = accepted && refuseOtherCurrency(`The account ${JSON.stringify(name)}`, money, accepted);
  if (refusal) throw new PaidOnceError("invalid_request", { ...refusal, detail: `currency: ${refusal.detail}` });
}
