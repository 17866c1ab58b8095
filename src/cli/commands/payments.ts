import type { Operations } from "../../api/operations/index.ts";
import { wasCreated } from "../../api/operations/input.ts";
import { PaidOnceError } from "../../domain/errors.ts";
import type { PaymentView } from "../../domain/views.ts";
import type { Action, ActOptions, GlobalOptions, Printed } from "../command.ts";
import { adviseNewKey, operate, printedPage, type PageOptions } from "../operate.ts";
import { facts, money, section, when } from "../output.ts";
import { paymentRow } from "../views.ts";

type Filter = PageOptions & { account?: string; order?: string; state?: PaymentView["state"] };

export const list: Action<Filter> = (options) => listed(options);

export const search: Action<Filter> = (options, text) => listed(options, text);

async function listed(options: Filter & GlobalOptions, q?: string): Promise<Printed> {
  const { account, order, state, limit, after } = options;
  const page = await operate(options, (pay) => pay.payments.list({ q, account, order, state, limit, after }));
  return printedPage(page, paymentRow, "No payments.");
}

export const show: Action = (options, name) =>
  operate(options, async (pay) => {
    const payment = await pay.payments.get(await idOf(pay, name));
    const refunds = payment.refunds.map((refund) => ({
      id: refund.id,
      amount: money(refund.amount, refund.currency),
      source: refund.source,
      at: when(refund.refundedAt),
      undone: when(refund.undoneAt),
    }));
    return { json: payment, lines: [...printedPayment(payment).lines, ...section("Refunds", refunds)] };
  });

export const book: Action<ActOptions & { order?: string; paidAt?: string }> = async (
  options,
  account,
  transactionId,
  amount,
  currency,
) => {
  const { order, paidAt, note } = options;
  const payment = await operate(options, (pay) =>
    pay.payments.create({ account, transactionId, amount, currency, order, paidAt, note }),
  );
  const outcome = wasCreated(payment) ? "Booked." : "It was already booked, and is not counted again.";
  return { json: payment, lines: [outcome, "", ...printedPayment(payment).lines] };
};

export const assign: Action<ActOptions> = (options, name, order) =>
  operate(options, async (pay) =>
    printedPayment(await pay.payments.assign(await idOf(pay, name), { order, note: options.note })),
  );

export const unassign: Action<ActOptions> = (options, name) =>
  operate(options, async (pay) =>
    printedPayment(await pay.payments.unassign(await idOf(pay, name), { note: options.note })),
  );

export const refund: Action<ActOptions & { amount?: string; transactionId?: string; key?: string }> = (options, name) =>
  operate(options, async (pay) => {
    // A line that is run twice from the shell's history must not record two refunds.
    const { amount, transactionId, note, key = transactionId ?? "command" } = options;
    const id = await idOf(pay, name);
    const made = await pay.refunds
      .create(id, { amount, transactionId, note, idempotencyKey: `${id}/${key}` })
      .catch(adviseNewKey);
    const sum = money(made.amount, made.currency);
    const line = wasCreated(made)
      ? `Recorded a refund of ${sum}. No money was sent.`
      : `This refund of ${sum} was already recorded. For a further one, give a new --key.`;
    return { json: made, lines: [line] };
  });

/** People have the receipt at hand, and seldom our id. */
async function idOf(pay: Operations, name: string): Promise<string> {
  const { data } = await pay.payments.list({ q: name, limit: 1000 });
  const [only, ...others] = data.filter(({ transactionId }) => transactionId === name);
  if (!only || others.length === 0) return only?.id ?? name;
  throw new PaidOnceError("invalid_request", {
    detail: "Several accounts have a payment with this receipt.",
    remedy: `Name one by its id: ${[only, ...others].map(({ id, account }) => `${id} (${account})`).join(", ")}.`,
  });
}

function printedPayment(payment: PaymentView): Printed {
  const lines = facts({
    payment: payment.id,
    ...paymentRow(payment),
    receipt: payment.transactionId,
    refunded: money(payment.amountRefunded, payment.currency),
    fee: money(payment.fee, payment.feeCurrency),
    payer: payment.payer && Object.values(payment.payer).filter(Boolean).join(", "),
    "provider's id": payment.providerRef,
    "first told by": payment.source,
  });
  return { json: payment, lines };
}
