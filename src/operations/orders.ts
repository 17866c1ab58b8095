import { z } from "zod";
import { lookUp } from "../collection/lookups.ts";
import { duration, instant, wholeNumber } from "../config/values.ts";
import { decimalsOf, parsePositiveMoney } from "../domain/money.ts";
import { lookupQueue, pollTask } from "../domain/queues.ts";
import { ORDER_STATUSES, type JsonObject } from "../domain/records.ts";
import { MINUTE } from "../domain/time.ts";
import { orderSummary } from "../domain/views.ts";
import { attemptsOf, listOrders } from "../store/records/orders.ts";
import { requireOrder } from "./find.ts";
import { amount, currency, identifier, note, noteOnly, pageOf, paging } from "./input.ts";
import { operation, ROLES } from "./operation.ts";
import { MAX_LISTED, orderView, orderViews } from "./order-lists.ts";

const MAX_METADATA_BYTES = 8192;
const MAX_METADATA_DEPTH = 10;
const MAX_LOOKUPS_PER_CHECK = 5;

function isShallow(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return typeof value !== "bigint";
  return depth > 0 && Object.values(value).every((inner) => isShallow(inner, depth - 1));
}

const metadata = z
  .custom<JsonObject>((value) => typeof value === "object" && !Array.isArray(value), "must be a JSON object")
  .refine((value) => isShallow(value, MAX_METADATA_DEPTH), {
    error: `must be JSON, nested at most ${MAX_METADATA_DEPTH} deep`,
    abort: true,
  })
  .refine(
    (value) => Buffer.byteLength(JSON.stringify(value)) <= MAX_METADATA_BYTES,
    `must be at most ${MAX_METADATA_BYTES} bytes`,
  )
  .meta({ type: "object" });

export const orders = {
  /** Safe to repeat. The same reference with other terms is `order_differs`. */
  create: operation({
    route: "POST /v1/orders",
    summary: "Create an order",
    roles: ROLES.sellers,
    input: z.strictObject({
      // A URL's path cannot name "." or "..".
      reference: identifier.regex(/^(?!\.\.?$)(?=.*\S)\P{Cc}+$/u, "must be visible text, with no control characters"),
      amount: amount.nullable().describe("Null makes an open order, such as a wallet."),
      currency,
      expiresAt: instant.nullish(),
      metadata: metadata.nullish(),
    }),
    output: "Order",
    creates: true,
    async run({ store, booker, input }) {
      const currencyCode = input.currency.toUpperCase();
      // Throws for an unknown currency, even if the order has no amount.
      decimalsOf(currencyCode);
      const terms = {
        reference: input.reference,
        amountMinor: input.amount === null ? null : parsePositiveMoney(input.amount, currencyCode).minor,
        currency: currencyCode,
        expiresAt: input.expiresAt ?? null,
        metadata: JSON.parse(JSON.stringify(input.metadata ?? null)) as JsonObject | null,
      };
      const { order, created } = await booker.book({ type: "createOrder", terms });
      // A new order has nothing to list, unless a payment was waiting for it.
      const isEmpty = created && order.paidMinor === 0n;
      const result = isEmpty ? { ...orderSummary(order), payments: [], attempts: [] } : await orderView(store, order);
      return { result, created };
    },
  }),

  list: operation({
    route: "GET /v1/orders",
    summary: "List orders, newest first",
    roles: ROLES.anyone,
    input: z.strictObject({ ...paging, status: z.enum(ORDER_STATUSES).optional() }),
    output: "OrderPage",
    async run({ store, input }) {
      const page = await pageOf(
        input,
        (slice) => listOrders(store, input.status, slice),
        (row) => row.id,
        (order) => order,
      );
      return { ...page, data: await orderViews(store, page.data) };
    },
  }),

  /** With `wait`, answers only once the order's version passes `afterVersion`, on any node, or the wait is over. */
  get: operation({
    route: "GET /v1/orders/{reference}",
    summary: "Get an order, or wait for it to change",
    roles: ROLES.anyone,
    input: z.strictObject({
      afterVersion: wholeNumber(0, Number.MAX_SAFE_INTEGER).optional(),
      wait: duration.refine((waitMs) => waitMs <= MINUTE, "must be at most 60s").optional(),
    }),
    output: "Order",
    abortable: true,
    async run({ app, store, input, signal }, reference: string) {
      const order = await requireOrder(store, reference);
      const { wait, afterVersion = order.version } = input;
      if (!wait || order.version > afterVersion) return orderView(store, order);
      await app.orderWatch.change(order.id, afterVersion, wait, signal);
      return orderView(store, await requireOrder(store, reference));
    },
  }),

  amend: operation({
    route: "POST /v1/orders/{reference}/amend",
    summary: "Change an unpaid order's amount or expiry",
    roles: ROLES.sellers,
    input: z
      .strictObject({ amount: amount.optional(), expiresAt: instant.nullish(), note })
      .refine(
        (given) => given.amount !== undefined || given.expiresAt !== undefined,
        "needs an amount or an expiresAt",
      ),
    output: "Order",
    run: async ({ store, booker, actor, input: { note, ...amendment } }, reference: string) =>
      orderView(store, await booker.book({ type: "amendOrder", reference, amendment, actor })),
  }),

  cancel: operation({
    route: "POST /v1/orders/{reference}/cancel",
    summary: "Cancel an order",
    roles: ROLES.sellers,
    input: noteOnly,
    output: "Order",
    run: async ({ store, booker, actor }, reference: string) =>
      orderView(store, await booker.book({ type: "cancelOrder", reference, actor })),
  }),

  /** Asks the providers about the order's unpaid attempts now. */
  check: operation({
    route: "POST /v1/orders/{reference}/check",
    summary: "Ask the providers about an order now",
    roles: ROLES.sellers,
    output: "Order",
    async run({ app, store, clock }, reference: string) {
      const order = await requireOrder(store, reference);
      const unpaid = (await attemptsOf(store, [order.id], MAX_LISTED)).filter(({ paymentId }) => paymentId === null);
      await Promise.all(
        unpaid.slice(0, MAX_LOOKUPS_PER_CHECK).map(async (attempt) => {
          const client = app.clients.get(attempt.account);
          if (!client || (await lookUp(app.engine, client, attempt, null)) !== "must_wait") return;
          // The provider is rate-limited or paused, so a job makes the lookup as soon as it is allowed.
          const runAt = clock.now();
          await app.schedule({ queue: lookupQueue(attempt.account), key: pollTask(attempt.id), payload: null, runAt });
        }),
      );
      return orderView(store, await requireOrder(store, reference));
    },
  }),
};
