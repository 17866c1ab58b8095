// The type check runs this file's assertions. Nothing calls it.
import { expectTypeOf } from "vitest";
import {
  createPaidOnce,
  loadConfig,
  type EventType,
  type Order,
  type PaidOnce,
  type Payment,
} from "../../src/index.ts";
import { operation, ROLES } from "../../src/operations/operation.ts";

export const typed = (): unknown =>
  createPaidOnce({
    mode: "test",
    accounts: {
      lagos: { provider: "paystack", secretKey: process.env.PAYSTACK_SECRET_KEY, claims: { prefix: "shop-" } },
      // @ts-expect-error Wave has no such setting.
      dakar: { provider: "wave", webhookSecret: "…", passkey: "…" },
      // @ts-expect-error There is no such provider.
      nowhere: { provider: "paypal" },
    },
    subscribers: {
      all: { handle: ({ type }) => expectTypeOf(type).toEqualTypeOf<EventType>() },
      fulfil: { events: ["order.paid"], handle: ({ type }) => expectTypeOf(type).toEqualTypeOf<"order.paid">() },
      wallet: {
        events: ["payment.applied", "payment.refunded"],
        handle: ({ data }) => expectTypeOf(data.payment).toEqualTypeOf<Payment>(),
      },
    },
  });

export const mistyped = (): unknown =>
  // @ts-expect-error There is no such event.
  createPaidOnce({ mode: "test", subscribers: { shop: { events: ["order.payed"], handle: () => undefined } } });

export const fromFile = (): unknown =>
  createPaidOnce({
    ...loadConfig(),
    subscribers: {
      fulfil: { events: ["order.paid"], handle: ({ type }) => expectTypeOf(type).toEqualTypeOf<"order.paid">() },
    },
  });

export async function methods(pay: PaidOnce, signal: AbortSignal): Promise<void> {
  expectTypeOf(await pay.orders.get("1042", { wait: "30s" }, signal)).toEqualTypeOf<Order>();
  expectTypeOf((await pay.payments.list()).data).toEqualTypeOf<Payment[]>();
  await pay.reconciliations.upload("nairobi", "statement.csv", { repair: true });
  // @ts-expect-error An attempt needs its idempotency key.
  await pay.attempts.create("1042", { account: "nairobi" });
  // @ts-expect-error Assigning needs an input.
  await pay.payments.assign("pay_1");
  // @ts-expect-error There is no such export.
  await pay.exports.download("orders");
}

export function misdefined(): void {
  const described = { route: "GET /v1/things/{id}", summary: "", roles: ROLES.anyone, output: "Count" } as const;
  operation({ ...described, run: (_call, id: string) => Promise.resolve({ count: id.length }) });
  // @ts-expect-error The result is not a Count.
  operation({ ...described, run: (_call, id: string) => Promise.resolve({ count: id }) });
  // @ts-expect-error An operation that creates must say whether it did.
  operation({ ...described, creates: true, run: (_call, id: string) => Promise.resolve({ count: id.length }) });
}
