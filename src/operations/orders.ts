import { z } from "zod";
import { lookUp } from "../collection/lookups.ts";
import { duration, instant, wholeNumber } from "../config/values.ts";
import { decimalsOf, parsePositiveMoney } from "../domain/money.ts";
import { lookupQueue, pollTask } from "../domain/queues.ts";
import { ORDER_STATUSES, type JsonObject, type Order } from "../domain/records.ts";
import { MINUTE } from "../domain/time.ts";
import { orderSummary } from "../domain/views.ts";
import { attemptsOf, listOrders } from "../store/records/orders.ts";
import { requireOrder } from "./find.ts";
import {
  actorOf,
  amount,
  currency,
  identifier,
  markCreated,
  note,
  noteOnly,
  pageOf,
  paging,
  parse,
  referenceIn,
  type Caller,
  type InputsOf,
  type Noted,
  type Page,
} from "./input.ts";
import { allWithLists, MAX_LISTED, withLists, type OrderView } from "./order-lists.ts";

const MAX_METADATA_BYTES = 8192;
const MAX_METADATA_DEPTH = 10;
const MAX_CHECKED = 5;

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

export const orderInputs = {
  create: z.strictObject({
    // A URL cannot name "." or "..".
    reference: identifier.regex(/^(?!\.\.?$)(?=.*\S)\P{Cc}+$/u, "must be visible text, with no control characters"),
    amount: amount.nullable().meta({ description: "Null makes an open order, such as a wallet." }),
    currency,
    expiresAt: instant.nullish(),
    metadata: metadata.nullish(),
  }),
  get: z.strictObject({
    afterVersion: wholeNumber(0, Number.MAX_SAFE_INTEGER).optional(),
    wait: duration.refine((waitMs) => waitMs <= MINUTE, "must be at most 60s").optional(),
  }),
  list: z.strictObject({ ...paging, status: z.enum(ORDER_STATUSES).optional() }),
  amend: z
    .strictObject({ amount: amount.optional(), expiresAt: instant.nullish(), note })
    .refine((given) => given.amount !== undefined || given.expiresAt !== undefined, "needs an amount or an expiresAt"),
};
type Inputs = InputsOf<typeof orderInputs>;

export interface Orders {
  /** Safe to repeat. The same reference with other terms is `order_differs`. */
  create(order: Inputs["create"]): Promise<OrderView>;
  /** With `wait`, holds the answer until the order's version passes `afterVersion`, on whichever node. */
  get(reference: string, waiting?: Inputs["get"], signal?: AbortSignal): Promise<OrderView>;
  list(filter?: Inputs["list"]): Promise<Page<OrderView>>;
  amend(reference: string, amendment: Inputs["amend"]): Promise<OrderView>;
  cancel(reference: string, why?: Noted): Promise<OrderView>;
  /** Asks the providers about the order's unpaid attempts now. */
  check(reference: string): Promise<OrderView>;
}

export function orders(caller: Caller): Orders {
  const { app } = caller;
  const { store, booker } = app.engine;
  const whole = (order: Order): Promise<OrderView> => withLists(app, order);
  return {
    async create(given) {
      const {
        reference,
        amount: asked,
        currency: code,
        expiresAt = null,
        metadata: extra = null,
      } = parse(orderInputs.create, given);
      const currencyCode = code.toUpperCase();
      decimalsOf(currencyCode);
      const amountMinor = asked === null ? null : parsePositiveMoney(asked, currencyCode).minor;
      const terms = {
        reference,
        amountMinor,
        currency: currencyCode,
        expiresAt,
        metadata: extra && (JSON.parse(JSON.stringify(extra)) as JsonObject),
      };
      const { order, created } = await booker.book({ type: "createOrder", terms });
      const bare = created && order.paidMinor === 0n;
      return markCreated(bare ? { ...orderSummary(order), payments: [], attempts: [] } : await whole(order), created);
    },
    async get(reference, waiting = {}, signal) {
      const { afterVersion, wait } = parse(orderInputs.get, waiting);
      const order = await requireOrder(app, reference);
      if (!wait || order.version > (afterVersion ?? order.version)) return whole(order);
      await app.orderWatch.change(order.id, afterVersion ?? order.version, wait, signal);
      return whole(await requireOrder(app, reference));
    },
    async list(filter = {}) {
      const { status, ...slice } = parse(orderInputs.list, filter);
      const page = await pageOf(
        slice,
        (rows) => listOrders(store, status, rows),
        ({ id }) => id,
        (order) => order,
      );
      return { ...page, data: await allWithLists(app, page.data) };
    },
    async amend(reference, given) {
      const { note: why, ...amendment } = parse(orderInputs.amend, given);
      return whole(
        await booker.book({
          type: "amendOrder",
          reference: referenceIn(reference),
          amendment,
          actor: actorOf(caller, why),
        }),
      );
    },
    async cancel(reference, given = {}) {
      const actor = actorOf(caller, parse(noteOnly, given).note);
      return whole(await booker.book({ type: "cancelOrder", reference: referenceIn(reference), actor }));
    },
    async check(reference) {
      const order = await requireOrder(app, reference);
      const unpaid = (await attemptsOf(store, [order.id], MAX_LISTED)).filter(({ paymentId }) => paymentId === null);
      await Promise.all(
        unpaid.slice(0, MAX_CHECKED).map(async (attempt) => {
          const client = app.clients.get(attempt.account);
          if (!client || (await lookUp(app.engine, client, attempt, null)) !== "must_wait") return;
          // The provider must be left alone just now, so ask as soon as it allows.
          const runAt = app.engine.clock.now();
          await app.schedule({ queue: lookupQueue(attempt.account), key: pollTask(attempt.id), payload: null, runAt });
        }),
      );
      return whole(await requireOrder(app, reference));
    },
  };
}
