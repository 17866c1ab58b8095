import { z } from "zod";
import { DAY } from "../../../domain/time.ts";
import { outcomeOf, type Refund, type Charge } from "../../core/records.ts";
import { type Call, count, json, queryOf, type Reply } from "../../core/http.ts";
import type { Route, Context } from "../../core/model.ts";
import { Timeline } from "../../core/timeline.ts";
import { badField, refuse } from "./errors.ts";
import { balanceRow, chargeJson, intent, refundOrDispute, session, type StripeObject, withPrefix } from "./objects.ts";

interface PastEvent {
  at: number;
  body: StripeObject;
}

export interface Events {
  timeline: Timeline<PastEvent>;
  byId: Map<string, PastEvent>;
}

interface Source<Row extends { at: number }> {
  timeline: Timeline<Row>;
  byId: (id: string) => Row | undefined;
  show: (row: Row) => StripeObject;
  where?: (row: Row) => boolean;
}

const LISTING = z.object({
  "created[gte]": count.optional(),
  "created[gt]": count.default(-1),
  "created[lte]": count.optional(),
  "created[lt]": count.default(Infinity),
  limit: count.min(1).max(100).default(10),
  starting_after: z.string().optional(),
});

/** Stripe's lookups and listings. */
export function readRoutes(context: Context, events: Events, livemode: boolean): Route[] {
  const { records } = context;

  function movementWithId(id: string): Charge | Refund | undefined {
    const { chargeById, refundById } = records;
    return (
      chargeById.get(withPrefix("pi", id)) ??
      refundById.get(withPrefix("re", id)) ??
      refundById.get(withPrefix("dp", id))
    );
  }

  function objectWithId(id: string, asOf: number): StripeObject | undefined {
    const request = records.request(id);
    if (request && id.startsWith("cs_")) return session(request, context.pageUrl(request), asOf);
    const movement = movementWithId(id);
    if (!movement) return undefined;
    if ("payment" in movement) return id.startsWith("txn_") ? balanceRow(movement) : refundOrDispute(movement);
    const charge = outcomeOf(movement.request, asOf);
    if (id.startsWith("pi_"))
      return charge
        ? intent(charge)
        : { ...intent({ ...movement, paid: false }), status: "processing", last_payment_error: null };
    if (!charge?.paid) return undefined;
    return id.startsWith("txn_") ? balanceRow(charge) : chargeJson(charge, asOf);
  }

  function expand(holder: unknown, [key, ...rest]: string[], asOf: number): void {
    if (key === undefined || typeof holder !== "object" || holder === null) return;
    const fields = holder as Record<string, unknown>;
    const value = fields[key];
    if (typeof value === "string") fields[key] = objectWithId(value, asOf) ?? value;
    for (const inner of [fields[key]].flat()) expand(inner, rest, asOf);
  }

  function expanded(body: object, { query, asOf }: Call): Reply {
    for (const [name, path] of query) if (/^expand\[\d*]$/.test(name)) expand(body, path.split("."), asOf);
    return json(body);
  }

  const retrieve = (prefix: string) => (call: Call) => {
    const { id = "" } = call.params;
    const found = id.startsWith(`${prefix}_`) && objectWithId(id, call.asOf);
    if (!found) throw refuse(404, "resource_missing", `No such object: '${id}'`);
    return expanded({ ...found, livemode }, call);
  };

  function list<Row extends { at: number }>(
    call: Call,
    { timeline, byId, show, where }: Source<Row>,
    oldest = 0,
  ): Reply {
    const query = queryOf(call, LISTING, badField);
    const from = Math.max(oldest, (query["created[gte]"] ?? query["created[gt]"] + 1) * 1000);
    const to = Math.min(call.asOf, (query["created[lte]"] ?? query["created[lt]"] - 1) * 1000 + 999);
    const after = query.starting_after === undefined ? undefined : byId(query.starting_after);
    if (query.starting_after !== undefined && !after) throw badField("starting_after");
    const { rows, more } = timeline.page({ from, to, where, after, limit: query.limit, newestFirst: true });
    return expanded({ object: "list", data: rows.map((row) => ({ ...show(row), livemode })), has_more: more }, call);
  }

  function intents(call: Call): Reply {
    return list(call, {
      timeline: records.charges,
      where: (charge) => charge.first,
      byId: (id) => records.chargeById.get(id)?.request.charges[0],
      show: (first) => intent(outcomeOf(first.request, call.asOf) ?? first),
    });
  }

  const returns = (dispute: boolean) => (call: Call) => {
    const only = call.query.get("payment_intent");
    return list(call, {
      timeline: only ? new Timeline(records.chargeById.get(only)?.refunds) : records.refunds,
      where: (refund) => refund.dispute === dispute,
      byId: (id) => records.refundById.get(id),
      show: refundOrDispute,
    });
  };

  function balanceRows(call: Call): Reply {
    const type = call.query.get("type");
    const where = (movement: Charge | Refund): boolean => type === null || balanceRow(movement).type === type;
    return list(call, { timeline: records.movements, byId: movementWithId, show: balanceRow, where });
  }

  function pastEvents(call: Call): Reply {
    const types = [...call.query].filter(([name]) => /^type(s\[\d*])?$/.test(name)).map(([, type]) => type);
    const source: Source<PastEvent> = {
      timeline: events.timeline,
      where: ({ body }) => types.length === 0 || types.includes(String(body.type)),
      byId: (id) => events.byId.get(id),
      show: ({ body }) => body,
    };
    return list(call, source, context.now() - 30 * DAY);
  }

  function sessionsOfIntent(call: Call): Reply {
    const request = records.chargeById.get(call.query.get("payment_intent") ?? "")?.request;
    const data =
      request && !request.unsolicited ? [{ ...session(request, context.pageUrl(request), call.asOf), livemode }] : [];
    return expanded({ object: "list", data, has_more: false }, call);
  }

  return [
    ["GET /v1/checkout/sessions/:id", "lookup", retrieve("cs")],
    ["GET /v1/checkout/sessions", "lookup", sessionsOfIntent],
    ["GET /v1/payment_intents/:id", "lookup", retrieve("pi")],
    ["GET /v1/charges/:id", "lookup", retrieve("ch")],
    ["GET /v1/refunds/:id", "lookup", retrieve("re")],
    ["GET /v1/disputes/:id", "lookup", retrieve("dp")],
    ["GET /v1/payment_intents", "listing", intents],
    ["GET /v1/refunds", "listing", returns(false)],
    ["GET /v1/disputes", "listing", returns(true)],
    ["GET /v1/balance_transactions", "listing", balanceRows],
    ["GET /v1/events", "listing", pastEvents],
  ];
}
