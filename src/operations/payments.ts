import { z } from "zod";
import type { App } from "../app.ts";
import { instant } from "../config/values.ts";
import { PaidOnceError } from "../domain/errors.ts";
import { parsePositiveMoney, type Money } from "../domain/money.ts";
import type { Payment } from "../domain/records.ts";
import { isoTime, MINUTE } from "../domain/time.ts";
import { paymentView, RECEIPT_STATES, refundView, type PaymentView, type RefundView } from "../domain/views.ts";
import { refuseOtherCurrency } from "../providers/shared/starts.ts";
import { cleanTypedId } from "../providers/typed-ids.ts";
import { LISTED_STATES, listPayments, refundsOf, withPairedFees } from "../store/records/payments.ts";
import { cursorOf, findPayments } from "../store/reports/search.ts";
import { leadsOf } from "../reports/search.ts";
import { requireOrder, requirePayment } from "./find.ts";
import {
  actorOf,
  amount,
  currency,
  identifier,
  idIn,
  markCreated,
  note,
  noteOnly,
  pageOf,
  paging,
  parse,
  type Caller,
  type InputsOf,
  type Noted,
  type Page,
} from "./input.ts";

/** How far an operator's clock, or the provider's, may be ahead of ours. */
const CLOCK_DIFFERENCE_MS = 5 * MINUTE;

const copiedId = identifier.trim().min(1, "is empty");
const another = z
  .boolean({ error: "must be true or false" })
  .default(false)
  .meta({ description: "Answers may_be_booked: this is none of the records that it listed." });

export const paymentInputs = {
  list: z.strictObject({
    ...paging,
    account: identifier.optional(),
    order: identifier.optional(),
    state: z.enum(LISTED_STATES).optional(),
    receipt: z.enum(RECEIPT_STATES).optional().meta({ description: "`none` finds what is still provisional." }),
    q: copiedId.optional().meta({ description: "A receipt, reference, phone number or amount." }),
  }),
  create: z
    .strictObject({
      account: identifier,
      transactionId: copiedId,
      amount,
      currency,
      order: identifier.nullish(),
      paidAt: instant.nullish(),
      attempt: copiedId.nullish().meta({ description: "Answers may_be_booked: this is that attempt's payment." }),
      another,
      note,
    })
    .refine((entry) => !(entry.attempt && entry.another), {
      path: ["another"],
      error: "cannot be given along with attempt",
    }),
  assign: z.strictObject({ order: identifier, note }),
  refund: z.strictObject({
    amount: amount.optional().meta({ description: "Default: all that is left." }),
    transactionId: copiedId.optional().meta({ description: "The provider's id of the refund, if you can see it." }),
    another,
    note,
  }),
};
type Inputs = InputsOf<typeof paymentInputs>;
const keyedRefund = paymentInputs.refund.extend({ idempotencyKey: identifier });

export interface Payments {
  list(filter?: Inputs["list"]): Promise<Page<PaymentView>>;
  get(id: string): Promise<PaymentView & { refunds: RefundView[] }>;
  /** Books what an operator saw in the provider's portal. It is provisional until the provider's own report confirms it. */
  create(payment: Inputs["create"]): Promise<PaymentView>;
  assign(id: string, to: Inputs["assign"]): Promise<PaymentView>;
  unassign(id: string, why?: Noted): Promise<PaymentView>;
  /** Takes a provisional payment out of the books. If the provider reports it after all, it is booked then. */
  void(id: string, why?: Noted): Promise<PaymentView>;
}

export interface Refunds {
  /** Records money that was sent back. It sends none. */
  create(paymentId: string, refund: z.input<typeof keyedRefund>): Promise<RefundView>;
  /** Posts back a refund that the provider undid, or that was recorded by mistake. */
  undo(paymentId: string, refundId: string, why?: Noted): Promise<RefundView>;
}

function idAt({ clients }: App, account: string, typed: string): string {
  return cleanTypedId(clients.get(account)?.account.provider, typed);
}

function refuseForeignCurrency({ clients }: App, name: string, money: Money): void {
  const account = clients.get(name)?.account;
  const taken = account?.provider.currencies?.(account.settings);
  const objection = taken && refuseOtherCurrency(`The account ${JSON.stringify(name)}`, money, taken);
  if (objection) throw new PaidOnceError("invalid_request", { ...objection, detail: `currency: ${objection.detail}` });
}

function refuseFutureTime({ engine }: App, paidAt: number | null): void {
  if (paidAt === null || paidAt <= engine.clock.now() + CLOCK_DIFFERENCE_MS) return;
  throw new PaidOnceError("invalid_request", {
    detail: `paidAt: ${isoTime(paidAt)} is in the future.`,
    remedy: "Check the date and the time zone.",
    field: "paidAt",
  });
}

export function payments(caller: Caller): Payments {
  const { app } = caller;
  const { store, booker } = app.engine;
  const viewOf = async (payment: Payment): Promise<PaymentView> => {
    const [shown = payment] = await withPairedFees(store, [payment]);
    return paymentView(shown);
  };
  return {
    async list(given = {}) {
      const { order, account, state, receipt, q, ...slice } = parse(paymentInputs.list, given);
      const orderId = order && (await requireOrder(app, order)).id;
      if (q !== undefined) {
        const leads = await leadsOf(app, q);
        return pageOf(
          slice,
          (rows) => findPayments(store, leads, { account, state, receipt, orderId }, rows),
          cursorOf,
          paymentView,
        );
      }
      return pageOf(
        slice,
        (rows) => listPayments(store, { account, state, receipt, orderIds: orderId ? [orderId] : undefined }, rows),
        ({ id }) => id,
        paymentView,
      );
    },
    async get(id) {
      const payment = await requirePayment(app, id);
      return { ...paymentView(payment), refunds: (await refundsOf(store, [payment.id])).map(refundView) };
    },
    async create(given) {
      const { account, order = null, paidAt = null, attempt = null, ...rest } = parse(paymentInputs.create, given);
      const transactionId = idAt(app, account, rest.transactionId);
      const money = parsePositiveMoney(rest.amount, rest.currency);
      refuseForeignCurrency(app, account, money);
      refuseFutureTime(app, paidAt);
      const booking = { account, transactionId, money, order, paidAt, attempt, another: rest.another };
      const { payment, created } = await booker.book({ type: "book", booking, actor: actorOf(caller, rest.note) });
      return markCreated(await viewOf(payment), created);
    },
    async assign(id, given) {
      const { order: reference, note: why } = parse(paymentInputs.assign, given);
      return viewOf(await booker.book({ type: "assign", id: idIn(id), reference, actor: actorOf(caller, why) }));
    },
    async unassign(id, given = {}) {
      const actor = actorOf(caller, parse(noteOnly, given).note);
      return viewOf(await booker.book({ type: "unassign", id: idIn(id), actor }));
    },
    async void(id, given = {}) {
      const actor = actorOf(caller, parse(noteOnly, given).note);
      return viewOf(await booker.book({ type: "void", id: idIn(id), actor }));
    },
  };
}

export function refunds(caller: Caller): Refunds {
  const { app } = caller;
  const { booker } = app.engine;
  return {
    async create(paymentId, given) {
      const { idempotencyKey, amount: asked = null, transactionId: typed, ...rest } = parse(keyedRefund, given);
      const transactionId = typed ? idAt(app, (await requirePayment(app, paymentId)).account, typed) : null;
      const terms = { idempotencyKey, amount: asked, transactionId, another: rest.another };
      const { refund, created } = await booker.book({
        type: "recordRefund",
        id: idIn(paymentId),
        terms,
        actor: actorOf(caller, rest.note),
      });
      return markCreated(refundView(refund), created);
    },
    async undo(paymentId, refundId, given = {}) {
      const actor = actorOf(caller, parse(noteOnly, given).note);
      return refundView(await booker.book({ type: "undoRefund", id: idIn(paymentId), refundId, actor }));
    },
  };
}
