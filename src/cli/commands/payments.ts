import type { Operations } from "../../operations/index.ts";
import { payments } from "../../operations/payments.ts";
import { refunds } from "../../operations/refunds.ts";
import { PaidOnceError } from "../../domain/errors.ts";
import type { PaymentView } from "../../domain/views.ts";
import type { PaymentFilter } from "../../store/records/payments.ts";
import { usageError, type Action, type ActOptions, type GlobalOptions, type Printed } from "../command.ts";
import { adviseNewKey, operate, printedPage, type PageOptions } from "../operate.ts";
import { facts, money, section } from "../output.ts";
import { paymentRow, refundRow } from "../views.ts";

type Filter = PageOptions & Omit<PaymentFilter, "orderIds"> & { order?: string };

export const list: Action<Filter> = (options) => listed(options);

export const search: Action<Filter> = (options, text) => listed(options, text);

async function listed(options: Filter & GlobalOptions, q?: string): Promise<Printed> {
  const { account, order, state, receipt, limit, after } = options;
  const page = await operate(options, (pay) => pay.payments.list({ q, account, order, state, receipt, limit, after }));
  return printedPage(page, paymentRow, "No payments.");
}

export const show: Action = (options, name) =>
  operate(options, async (pay) => {
    const payment = await pay.payments.get(await idOf(pay, name));
    const rows = payment.refunds.map(refundRow);
    return { json: payment, lines: [...printedPayment(payment).lines, ...section("Refunds", rows)] };
  });

export const book: Action<
  ActOptions & { order?: string; paidAt?: string; attempt?: string; another?: boolean }
> = async (options, account, transactionId, amount, currency) => {
  const { order, paidAt, attempt, another, note } = options;
  const { result: payment, created } = await operate(options, (_pay, caller) =>
    payments.create.perform(caller, {
      account,
      transactionId,
      amount,
      currency,
      order,
      paidAt,
      attempt,
      another,
      note,
    }),
  ).catch(explainPossibleRepeat);
  const outcome = created ? "Booked." : "It was already booked, and is not counted again.";
  return { json: payment, lines: [outcome, "", ...printedPayment(payment).lines] };
};

export const assign: Action<ActOptions> = (options, name, order) =>
  operate(options, async (pay) =>
    printedPayment(await pay.payments.assign(await idToAssign(pay, name, order), { order, note: options.note })),
  );

export const unassign: Action<ActOptions> = (options, name) =>
  operate(options, async (pay) =>
    printedPayment(await pay.payments.unassign(await idOf(pay, name), { note: options.note })),
  );

const voidPayment: Action<ActOptions> = (options, name) =>
  operate(options, async (pay) =>
    printedPayment(await pay.payments.void(await idOf(pay, name), { note: options.note })),
  );
export { voidPayment as void };

type RefundOptions = ActOptions & { amount?: string; transactionId?: string; another?: boolean; key?: string };

export const refund: Action<RefundOptions> = (options, name) =>
  operate(options, async (pay, caller) => {
    // A line that is run twice from the shell's history must not record two refunds.
    const { amount, transactionId, another, note, key = transactionId ?? "command" } = options;
    const id = await idOf(pay, name);
    const { result: made, created } = await refunds.create
      .perform(caller, id, { amount, transactionId, another, note, idempotencyKey: `${id}/${key}` })
      .catch(adviseNewKey)
      .catch(explainPossibleRepeat);
    const sum = money(made.amount, made.currency);
    const line = created
      ? `Recorded a refund of ${sum}. No money was sent.`
      : `This refund of ${sum} was already recorded. For a further one, give a new --key.`;
    return { json: made, lines: [line] };
  });

function explainPossibleRepeat(error: unknown): never {
  if (!(error instanceof PaidOnceError) || !error.records) throw error;
  const { code, detail, records } = error;
  const hasAttempt = records.attempts.length > 0 || records.payments.some(awaitsReceiptOfAttempt);
  const ifSame = hasAttempt
    ? "If it is an attempt's payment, add --attempt with that attempt's id."
    : "If it is listed below, there is nothing to do.";
  throw new PaidOnceError(code, { detail, remedy: `${ifSame} If it is a further one, add --another.`, records });
}

function awaitsReceiptOfAttempt({ receipt, attempt }: PaymentView): boolean {
  return receipt !== "confirmed" && attempt !== null;
}

/** Searching for a paired receipt finds the payment that it was paired with. The operator means the receipt. */
async function idToAssign(pay: Operations, name: string, order: string): Promise<string> {
  const payment = await pay.payments.get(await idOf(pay, name));
  if (payment.transactionId !== name || payment.pairedWith === null || payment.order === null) return payment.id;
  if (payment.order === order) return payment.pairedWith;
  throw new PaidOnceError("payment_assigned", {
    detail: `This receipt is taken to be that of order ${payment.order}, which would stay paid but have no receipt.`,
    remedy: `To assign it all the same, run \`paidonce payments assign ${payment.pairedWith} ${order}\`.`,
  });
}

/** People have the receipt at hand, and seldom our id. */
async function idOf(pay: Operations, name: string): Promise<string> {
  const { data } = await pay.payments.list({ q: name, limit: 1000 });
  const named = data.filter(({ transactionId }) => transactionId === name);
  // A mistyped entry is often voided, and then booked again under the same receipt.
  const standing = named.filter(({ state }) => state !== "voided");
  const [only, ...others] = standing.length > 0 ? standing : named;
  if (!only || others.length === 0) return only?.id ?? name;
  throw usageError(
    "Several accounts have a payment with this receipt.",
    `Name one by its id: ${[only, ...others].map(({ id, account }) => `${id} (${account})`).join(", ")}.`,
  );
}

function printedPayment(payment: PaymentView): Printed {
  const lines = facts({
    payment: payment.id,
    ...paymentRow(payment),
    receipt: payment.transactionId,
    "paired with": payment.pairedWith,
    refunded: money(payment.amountRefunded, payment.currency),
    fee: money(payment.fee, payment.feeCurrency),
    payer: payment.payer && Object.values(payment.payer).filter(Boolean).join(", "),
    "provider's id": payment.providerRef,
    "first told by": payment.source,
  });
  return { json: payment, lines };
}
