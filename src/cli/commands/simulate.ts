// Plays the customer, at simulators that `paidonce simulate serve` runs.
import { randomInt, randomUUID } from "node:crypto";
import type { Operations } from "../../operations/index.ts";
import { parse } from "../../operations/input.ts";
import type { OrderView } from "../../reports/views.ts";
import { wholeNumber } from "../../config/values.ts";
import { PaidOnceError } from "../../domain/errors.ts";
import { isoTime } from "../../domain/time.ts";
import type { TruePayment } from "../../testing/index.ts";
import type { Action, Printed } from "../command.ts";
import { operate, printedPage } from "../operate.ts";
import { money, when } from "../output.ts";
import { findSimulatorIn, findSimulator, type Remote, type Step } from "../simulation/remote.ts";
import { loadSimulation } from "../simulation/simulated-accounts.ts";
import { orderHistory } from "../views.ts";

export { serve } from "../simulation/serve.ts";

interface Options {
  account?: string;
  amount?: string;
  times: string;
}

function timesIn({ times }: Options): number {
  return parse(wholeNumber(0, 100), times, "--times");
}

/** Answers an order's request to pay. The order and the request are made if they are not there yet. */
function customerAction(verb: "pay" | "fail" | "forge", describe: (step: Step) => string): Action<Options> {
  return async (options, reference = `order-${randomInt(100_000, 1_000_000)}`) => {
    const times = timesIn(options);
    const { accounts } = await loadSimulation(options);
    const { amount } = options;
    return operate(options, async (pay) => {
      const found = await pay.orders.get(reference).catch((error: unknown) => {
        if (!(error instanceof PaidOnceError) || error.code !== "order_not_found") throw error;
      });
      const remote = await findSimulatorIn(accounts, { account: found?.attempts.at(-1)?.account, ...options });
      const { market } = remote;
      const order =
        found ?? (await pay.orders.create({ reference, amount: amount ?? market.amount, currency: market.currency }));
      const step =
        verb === "pay" && !market.supports.start
          ? await remote.step(["payments"], {
              reference,
              amount: amount ?? order.amount ?? undefined,
              currency: order.currency,
              times,
            })
          : await remote.step(["requests", await requestFor(pay, remote, order, amount), verb], { amount, times });
      const { lines } = printedStep(describe(step), step);
      // This provider's callbacks prove nothing, so wait for the server's lookup.
      if (times > 0 && verb === "pay" && market.supports.hints)
        await pay.orders.get(reference, { afterVersion: order.version, wait: "5s" });
      const history = await orderHistory(pay, reference);
      return { json: { ...step, order: history.json }, lines: [...lines, "", ...history.lines] };
    });
  };
}

/** The name under which the simulator knows the order's latest request. */
async function requestFor(
  pay: Operations,
  { account, market }: Remote,
  order: OrderView,
  amount: string | undefined,
): Promise<string> {
  const latest = order.attempts.findLast((attempt) => attempt.account === account);
  if (latest && (latest.status === "pending" || order.status === "paid")) return latest.providerRef ?? latest.id;
  const phone = `+${market.phonePattern.replace(/#/g, () => String(randomInt(10)))}`;
  const customer = { phone, email: "customer@example.com", returnUrl: "https://shop.example.com/thanks" };
  const attempt = await pay.attempts.create(order.reference, {
    ...Object.fromEntries(market.needs.map((field) => [field, customer[field]])),
    account,
    amount,
    idempotencyKey: randomUUID(),
  });
  return attempt.providerRef ?? attempt.id;
}

const paid = (step: Step): string =>
  `The customer paid ${step.amount} ${step.currency}, with the receipt ${step.transactionId}.`;

export const pay = customerAction("pay", paid);
export const fail = customerAction("fail", () => "The customer's wallet declined.");
export const forge = customerAction("forge", () => "Someone with the wrong secret said that it was paid.");

export const receive: Action<Options & { reference?: string }> = async (options) => {
  const { amount, reference } = options;
  const step = await (await findSimulator(options)).step(["payments"], { amount, reference, times: timesIn(options) });
  return printedStep(paid(step), step);
};

export const refund: Action<Options> = async (options, receipt) => {
  const remote = await findSimulator(options);
  const step = await remote.step(["payments", receipt, "refund"], { amount: options.amount, times: timesIn(options) });
  return printedStep(`The provider sent ${money(step.amount ?? null, remote.market.currency)} back.`, step);
};

export const payments: Action<{ account?: string }> = async (options) => {
  const { data } = await (await findSimulator(options)).get<{ data: TruePayment[] }>("/payments");
  return printedPage(
    { data, next: null, hasMore: false },
    (payment) => ({
      receipt: payment.transactionId,
      amount: money(payment.amount, payment.currency),
      refunds: payment.refunds.length,
      paid: when(isoTime(payment.at)),
      reference: payment.reference,
    }),
    "Nobody has paid since the simulator started.",
  );
};

function printedStep(what: string, step: Step): Printed {
  const lines = step.callbacks.map(({ name, answers }) =>
    answers.length === 0
      ? `Its ${name} callback was lost.`
      : `Its ${name} callback was answered ${answers.map(({ status, body }) => status ?? `by nobody (${body})`).join(", ")}.`,
  );
  return { json: step, lines: [what, ...lines] };
}
