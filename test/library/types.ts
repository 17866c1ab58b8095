// The type check runs this file's assertions. Nothing calls it.
import { expectTypeOf } from "vitest";
import { createPaidOnce, type EventType, type Payment } from "../../src/index.ts";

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
