import { z } from "zod";
import type { App } from "../../app.ts";
import { instant } from "../../config/values.ts";
import { parsePositiveMoney } from "../../domain/money.ts";
import { paymentView, refundView, type PaymentView, type RefundView } from "../../domain/views.ts";
import { asProviderSpells } from "../../providers/account.ts";
import { listPayments, refundsOf } from "../../store/payments.ts";
import { cursorOf, findPayments } from "../../store/search.ts";
import { leadsOf } from "../insight/search.ts";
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

// Copied from a portal, an id often comes with a space, and would then be a second key for the same money.
const copiedId = identifier.trim().min(1, "is empty");

export const paymentInputs = {
  list: z.strictObject({
    ...paging,
    account: identifier.optional(),
    order: identifier.optional(),
    state: z.enum(["applied", "unmatched", "other"]).optional(),
    q: copiedId.optional().meta({ description: "A receipt, reference, phone number or amount." }),
  }),
  create: z.strictObject({
    account: identifier,
    transactionId: copiedId,
    amount,
    currency,
    order: identifier.nullish(),
    paidAt: instant.nullish(),
    note,
  }),
  assign: z.strictObject({ order: identifier, note }),
  refund: z.strictObject({
    amount: amount.optional().meta({ description: "Default: all that is left." }),
    transactionId: copiedId.optional().meta({ description: "The provider's id of the refund, if you can see it." }),
    note,
  }),
};
type Inputs = InputsOf<typeof paymentInputs>;
const keyedRefund = paymentInputs.refund.extend({ idempotencyKey: identifier });

export interface Payments {
  list(filter?: Inputs["list"]): Promise<Page<PaymentView>>;
  get(id: string): Promise<PaymentView & { refunds: RefundView[] }>;
  /** Books what an operator saw in the provider's portal. The provider's own report of it later adds nothing. */
  create(payment: Inputs["create"]): Promise<PaymentView>;
  assign(id: string, to: Inputs["assign"]): Promise<PaymentView>;
  unassign(id: string, why?: Noted): Promise<PaymentView>;
}

export interface Refunds {
  /** Records money that was sent back. It sends none. */
  create(paymentId: string, refund: z.input<typeof keyedRefund>): Promise<RefundView>;
  /** Posts back a refund that the provider undid, or that was recorded by mistake. */
  undo(paymentId: string, refundId: string, why?: Noted): Promise<RefundView>;
}

function idAt({ lines }: App, account: string, typed: string): string {
  const provider = lines.get(account)?.account.provider;
  return provider ? asProviderSpells(provider, typed) : typed;
}

export function payments(caller: Caller): Payments {
  const { app } = caller;
  const { store, settler } = app.engine;
  return {
    async list(given = {}) {
      const { order, account, state, q, ...slice } = parse(paymentInputs.list, given);
      const orderId = order && (await requireOrder(app, order)).id;
      if (q !== undefined) {
        const leads = await leadsOf(app, q);
        return pageOf(
          slice,
          (rows) => findPayments(store, leads, { account, state, orderId }, rows),
          cursorOf,
          paymentView,
        );
      }
      return pageOf(
        slice,
        (rows) => listPayments(store, { account, state, orderIds: orderId ? [orderId] : undefined }, rows),
        ({ id }) => id,
        paymentView,
      );
    },
    async get(id) {
      const payment = await requirePayment(app, id);
      return { ...paymentView(payment), refunds: (await refundsOf(store, [id])).map(refundView) };
    },
    async create(given) {
      const { account, order = null, paidAt = null, ...rest } = parse(paymentInputs.create, given);
      const transactionId = idAt(app, account, rest.transactionId);
      const booking = { account, transactionId, money: parsePositiveMoney(rest.amount, rest.currency), order, paidAt };
      const { payment, created } = await settler.settle({ type: "book", booking, actor: actorOf(caller, rest.note) });
      return markCreated(paymentView(payment), created);
    },
    async assign(id, given) {
      const { order: reference, note: why } = parse(paymentInputs.assign, given);
      return paymentView(
        await settler.settle({ type: "assign", id: idIn(id), reference, actor: actorOf(caller, why) }),
      );
    },
    async unassign(id, given = {}) {
      const actor = actorOf(caller, parse(noteOnly, given).note);
      return paymentView(await settler.settle({ type: "unassign", id: idIn(id), actor }));
    },
  };
}

export function refunds(caller: Caller): Refunds {
  const { app } = caller;
  const { settler } = app.engine;
  return {
    async create(paymentId, given) {
      const { idempotencyKey, amount: asked = null, transactionId: typed, note: why } = parse(keyedRefund, given);
      const transactionId = typed ? idAt(app, (await requirePayment(app, paymentId)).account, typed) : null;
      const terms = { idempotencyKey, amount: asked, transactionId };
      const { refund, created } = await settler.settle({
        type: "recordRefund",
        id: idIn(paymentId),
        terms,
        actor: actorOf(caller, why),
      });
      return markCreated(refundView(refund), created);
    },
    async undo(paymentId, refundId, given = {}) {
      const actor = actorOf(caller, parse(noteOnly, given).note);
      return refundView(await settler.settle({ type: "undoRefund", id: idIn(paymentId), refundId, actor }));
    },
  };
}
