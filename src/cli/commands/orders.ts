import type { JsonObject, OrderStatus } from "../../domain/records.ts";
import { usageError, type Action, type ActOptions } from "../command.ts";
import { adviseNewKey, operate, printedPage, type PageOptions } from "../operate.ts";
import { facts, money, when } from "../output.ts";
import { progress } from "../progress.ts";
import { orderHistory, printedOrder } from "../views.ts";

export const list: Action<PageOptions & { status?: OrderStatus }> = async (options) => {
  const { status, limit, after } = options;
  return printedPage(
    await operate(options, (pay) => pay.orders.list({ status, limit, after })),
    (order) => ({
      reference: order.reference,
      status: order.status,
      amount: money(order.amount, order.currency),
      paid: order.amountPaid,
      refunded: order.amountRefunded,
      created: when(order.createdAt),
    }),
    "No orders.",
  );
};

export const show: Action = (options, reference) => operate(options, (pay) => orderHistory(pay, reference));

export const create: Action<{ expiresAt?: string; metadata?: string }> = async (
  options,
  reference,
  amount,
  currency,
) => {
  const { expiresAt } = options;
  const terms = {
    reference,
    amount: amount === "open" ? null : amount,
    currency,
    expiresAt,
    metadata: metadataIn(options.metadata),
  };
  return printedOrder(await operate(options, (pay) => pay.orders.create(terms)));
};

function metadataIn(text: string | undefined): JsonObject | undefined {
  try {
    return text === undefined ? undefined : (JSON.parse(text) as JsonObject);
  } catch {
    throw usageError(`--metadata: must be JSON, such as '{"table":4}'.`);
  }
}

export const amend: Action<ActOptions & { amount?: string; expiresAt?: string }> = async (options, reference) => {
  const { amount, note } = options;
  const expiresAt = options.expiresAt === "never" ? null : options.expiresAt;
  return printedOrder(await operate(options, (pay) => pay.orders.amend(reference, { amount, expiresAt, note })));
};

export const cancel: Action<ActOptions> = async (options, reference) =>
  printedOrder(await operate(options, (pay) => pay.orders.cancel(reference, { note: options.note })));

export const check: Action = (options, reference) =>
  operate(options, async (pay) => {
    progress("Asking the providers…");
    await pay.orders.check(reference);
    return orderHistory(pay, reference);
  });

type CollectOptions = Record<"account" | "key", string> &
  Partial<Record<"phone" | "email" | "returnUrl" | "amount" | "providerRef", string>>;

export const collect: Action<CollectOptions> = async (options, reference) => {
  const { account, phone, email, returnUrl, amount, providerRef, key } = options;
  const startedAt = new Date().toISOString();
  progress("Asking the provider…");
  const attempt = await operate(options, (pay) =>
    pay.attempts
      .create(reference, { account, phone, email, returnUrl, amount, providerRef, idempotencyKey: key })
      .catch(adviseNewKey),
  );
  const lines = facts({
    attempt: attempt.id,
    status: attempt.status,
    amount: money(attempt.amount, attempt.currency),
    "provider's id": attempt.providerRef,
    prompt: attempt.prompt,
    "pay at": attempt.redirectUrl,
    failure: attempt.failure?.reason,
  });
  if (attempt.createdAt < startedAt) lines.push("", "This attempt was made earlier. To ask again, give a new --key.");
  return { json: attempt, lines, findings: attempt.status === "failed" };
};
