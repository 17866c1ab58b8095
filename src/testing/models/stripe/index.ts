import { z } from "zod";
import { DAY, MINUTE } from "../../../domain/time.ts";
import { bearer, type Call, count, formBody, json, numeral, type Reply, toJson } from "../../core/http.ts";
import { defineModel, type Message, DEFAULTS } from "../../core/model.ts";
import { Timeline } from "../../core/timeline.ts";
import { hmac, moneyOf, seconds, feeOf } from "../../core/wire.ts";
import { badField, refuse } from "./errors.ts";
import { chargeJson, intent, refundOrDispute, scaleOf, session, type StripeObject } from "./objects.ts";
import { type Events, readRoutes } from "./reads.ts";

const SESSION = z.object({
  mode: z.literal("payment"),
  success_url: z.url(),
  cancel_url: z.url().optional(),
  customer_email: z.email().optional(),
  client_reference_id: z.string().max(200).optional(),
  expires_at: count.optional(),
  "line_items[0][quantity]": count.min(1),
  "line_items[0][price_data][currency]": z.string().regex(/^[a-z]{3}$/),
  "line_items[0][price_data][unit_amount]": numeral(/^[1-9]\d{0,7}$/),
  "line_items[0][price_data][product_data][name]": z.string().min(1),
});

export const stripe = defineModel({
  credentials: (random) => ({ secretKey: `sk_test_${random.text(32)}`, webhookSecret: `whsec_${random.text(32)}` }),

  open(context, { secretKey }) {
    const { random } = context;
    const livemode = secretKey.includes("_live_");
    const events: Events = { timeline: new Timeline(), byId: new Map() };
    const answered = new Map<string, { at: number; body: string; reply: Reply }>();

    function guard(call: Call): void {
      if (!context.accepts(bearer(call), secretKey)) throw refuse(401, "api_key_invalid", "Invalid API Key provided.");
    }

    function createSession(call: Call): Reply {
      const key = call.headers["idempotency-key"];
      const before = answered.get(key ?? "");
      if (before && context.now() < before.at + DAY) {
        if (before.body === call.body) return before.reply;
        throw refuse(
          400,
          "idempotency_key_in_use",
          "This key was first used with other parameters.",
          "idempotency_error",
        );
      }

      const form = formBody(call, SESSION, badField);
      const lifetimeMs = form.expires_at ? form.expires_at * 1000 - context.now() : DAY;
      if (lifetimeMs < 30 * MINUTE - 1000 || lifetimeMs > DAY) throw badField("expires_at");
      const currency = form["line_items[0][price_data][currency]"].toUpperCase();
      const total = Number(form["line_items[0][price_data][unit_amount]"]) * form["line_items[0][quantity]"];
      const terms = {
        money: moneyOf(String(total), currency, badField, scaleOf(currency)),
        reference: form.client_reference_id ?? null,
        email: form.customer_email,
        returnUrl: form.success_url,
        cancelUrl: form.cancel_url,
        hosted: true,
        // A session's metadata is not copied to its intent.
        echo: { metadata: under("metadata", call), intentMetadata: under("payment_intent_data[metadata]", call) },
      };
      const request = context.record(call, terms, { lifetimeMs });
      const reply = json({ ...session(request, context.pageUrl(request), call.asOf), livemode });
      if (key) answered.set(key, { at: context.now(), body: call.body, reply });
      return reply;
    }

    function event(type: string, object: StripeObject, forgedOnly = false): Message<{ webhookSecret: string }> {
      const at = context.now();
      const body = {
        id: `evt_${random.text(24)}`,
        object: "event",
        api_version: "2026-07-29.dahlia",
        created: seconds(at),
        livemode,
        type,
        data: { object: { ...object, livemode } },
      };
      if (!forgedOnly) {
        const past = { at, body };
        events.timeline.add(past);
        events.byId.set(body.id, past);
      }
      return {
        name: type,
        render({ credentials, now }) {
          const text = toJson(body, 2);
          const signature = hmac("sha256", credentials.webhookSecret, `${seconds(now)}.${text}`);
          return { body: text, headers: { "stripe-signature": `t=${seconds(now)},v1=${signature}` } };
        },
      };
    }

    return {
      market: {
        currency: "USD",
        amount: "45.00",
        needs: ["returnUrl"],
        phonePattern: "25471#######",
        supports: {
          ...DEFAULTS,
          listing: true,
          refunds: "part",
          disputes: true,
          unsolicited: "sent",
          failureThenSuccess: true,
        },
      },
      guard,
      routes: [["POST /v1/checkout/sessions", "start", createSession], ...readRoutes(context, events, livemode)],
      statusWords: /(?<="(payment_)?status":")[^"]+/g,
      throttled: { error: { type: "rate_limit_error", code: "rate_limit", message: "Too many requests." } },
      newIds: () => ({
        providerRef: `cs_${livemode ? "live" : "test"}_${random.text(40)}`,
        transactionId: `pi_${random.text(24)}`,
        lifetimeMs: DAY,
      }),
      refundId: (_payment, dispute) => `${dispute ? "dp" : "re"}_${random.text(24)}`,
      fee: (money) => feeOf(money, 290n),
      onCharge(charge) {
        const { request, at, forgedOnly } = charge;
        if (!charge.paid) return [event("payment_intent.payment_failed", intent(charge))];
        const messages = [
          event("payment_intent.succeeded", intent(charge), forgedOnly),
          event("charge.succeeded", chargeJson(charge, at), forgedOnly),
        ];
        if (request.unsolicited) return messages;
        return [
          ...messages,
          event("checkout.session.completed", session(request, context.pageUrl(request), at, charge), forgedOnly),
        ];
      },
      onRefund(refund) {
        const object = refundOrDispute(refund);
        if (refund.dispute) {
          return [
            event("charge.dispute.created", { ...object, status: "needs_response" }),
            event("charge.dispute.closed", object),
          ];
        }
        const total = chargeJson(refund.payment, refund.at);
        return [event("refund.created", object), event("charge.refunded", total), event("refund.updated", object)];
      },
    };
  },
});

/** The form's `{name}[key]` fields. */
function under(name: string, { body }: Call): Record<string, string> {
  const fields = [...new URLSearchParams(body)].filter(([field]) => field.startsWith(`${name}[`));
  return Object.fromEntries(fields.map(([field, value]) => [field.slice(name.length + 1, -1), value]));
}
