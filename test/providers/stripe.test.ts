import Stripe from "stripe";
import { describe, expect, test } from "vitest";
import { HOUR } from "../../src/domain/time.ts";
import { stripe } from "../../src/providers/stripe/index.ts";
import { attemptOf, authenticate, bodyOf, CODE, money, NOW, scriptedAccount } from "./scripted-account.ts";

const SETTINGS = { webhookSecret: "whsec_right", secretKey: "sk_test_1" };
const INTENT = {
  id: "pi_1",
  status: "succeeded",
  amount: 5000,
  amount_received: 5000,
  currency: "usd",
  created: 1,
  metadata: { reference: CODE },
};
const SESSION = {
  id: "cs_1",
  status: "complete",
  payment_status: "paid",
  payment_intent: "pi_1",
  amount_total: 5000,
  currency: "usd",
  client_reference_id: CODE,
};
const BACK = { id: "re_1", payment_intent: "pi_1", amount: 1000, currency: "usd", status: "succeeded" };
const REQUEST = { money: money(3800, "UGX"), returnUrl: "https://shop.example.com/back" };

const open = (...replies) => scriptedAccount(stripe, SETTINGS, ...replies);
const read = (type, object, more) =>
  stripe.read(bodyOf({ type, created: NOW / 1000, livemode: true, data: { object }, ...more }), null);

describe("callbacks", () => {
  test.for([
    [{}, "proven"],
    [{ timestamp: NOW / 1000 - 301 }, "hint"],
    [{ timestamp: NOW / 1000 + 301 }, "hint"],
    [{ secret: "whsec_wrong" }, "rejected"],
    [{ scheme: "v0" }, "rejected"],
    [{ payload: "{}" }, "rejected"],
  ])("a header that Stripe's library made with %j is %s", ([changes, trust]) => {
    const payload = '{\n  "name": "Aïssatou 😀"\n}';
    const header = Stripe.webhooks.generateTestHeaderString({
      payload,
      secret: "whsec_right",
      timestamp: NOW / 1000,
      ...changes,
    });

    expect(authenticate(stripe, SETTINGS, payload, { "stripe-signature": header })).toBe(trust);
  });

  test("an intent counts what was captured, at the event's time", () => {
    expect(read("payment_intent.succeeded", { ...INTENT, amount_received: 3000 })).toMatchObject([
      { providerRef: "pi_1", reference: CODE, money: money(3000, "USD"), occurredAt: NOW, mode: "live" },
    ]);
  });

  test("an older session with Adaptive Pricing counts the shop's own price", () => {
    const session = { ...SESSION, currency_conversion: { amount_total: 4600, source_currency: "eur" } };

    expect(read("checkout.session.completed", session)).toMatchObject([
      { providerRef: "cs_1", money: money(4600, "EUR") },
    ]);
  });

  const unpaid = { ...SESSION, payment_status: "unpaid" };
  test.for([
    ["checkout.session.completed", unpaid, [{ kind: "pending" }]],
    ["checkout.session.completed", { ...SESSION, payment_status: "no_payment_required" }, [{ kind: "failed" }]],
    [
      "checkout.session.completed",
      { ...SESSION, mode: "payment", amount_total: 0 },
      [{ kind: "failed" }, { about: "unexplained" }],
    ],
    ["refund.created", { ...BACK, balance_transaction: null }, []],
    ["refund.created", { ...BACK, status: "requires_action" }, []],
    [
      "refund.updated",
      { ...BACK, status: "requires_action", balance_transaction: "txn_1" },
      [{ about: "refund_undone" }],
    ],
    ["refund.updated", { ...BACK, status: "canceled" }, [{ about: "refund_undone", id: "re_1" }]],
    ["charge.dispute.closed", { ...BACK, id: "dp_1", status: "prevented" }, [{ about: "dispute" }]],
    ["checkout.session.completed", { ...SESSION, payment_intent: null }, []],
    ["checkout.session.async_payment_failed", unpaid, [{ kind: "failed" }]],
    [
      "payment_intent.payment_failed",
      { ...INTENT, status: "requires_payment_method" },
      [{ kind: "failed", retryable: true }],
    ],
    ["payment_intent.canceled", { ...INTENT, status: "canceled" }, [{ kind: "failed" }]],
    ["payment_intent.processing", { ...INTENT, status: "processing" }, [{ kind: "pending" }]],
    ["charge.succeeded", { ...BACK, id: "ch_1" }, []],
    ["charge.refunded", { ...BACK, id: "ch_1" }, []],
    ["refund.created", { ...BACK, status: "pending" }, []],
    ["refund.failed", { ...BACK, status: "failed" }, [{ about: "refund_undone", id: "re_1", transactionId: "pi_1" }]],
    ["charge.dispute.created", { ...BACK, id: "dp_1", status: "needs_response" }, [{ about: "dispute", id: "dp_1" }]],
    ["charge.dispute.closed", { ...BACK, id: "dp_1", status: "won" }, [{ about: "refund_undone", id: "dp_1" }]],
  ])("reads %s (%#)", ([type, object, expected]) => {
    expect(read(type, object)).toMatchObject(expected);
  });

  test("an older version's refund that may be a hold's uncaptured part is left to the sweep", () => {
    const kinds = (refund, api_version) =>
      stripe
        .read(bodyOf({ type: "refund.created", api_version, data: { object: refund } }), SETTINGS)
        .map(({ kind }) => kind);
    const refund = { ...BACK, balance_transaction: "txn_1" };

    expect(kinds(refund, "2024-06-20")).toEqual([]);
    expect(kinds({ ...refund, reason: "duplicate" }, "2024-06-20")).toEqual(["refunded"]);
    expect(kinds(refund, "2025-03-31.basil")).toEqual(["refunded"]);
  });

  test("a renewal does not take the reference of the order that began its subscription", () => {
    const subscription_details = { metadata: { reference: CODE } };
    const invoice = { id: "in_1", payment_intent: "pi_1", amount_paid: 5000, currency: "usd", subscription_details };

    expect(read("invoice.paid", invoice)).toMatchObject([{ transactionId: "pi_1", reference: CODE }]);
    expect(read("invoice.paid", { ...invoice, billing_reason: "subscription_cycle" })).toEqual([]);
  });

  test.for([
    ["checkout.session.completed", { ...SESSION, payment_intent: null, invoice: "in_1" }],
    [
      "invoice.paid",
      { id: "in_1", amount_paid: 5000, parent: { subscription_details: { metadata: { reference: CODE } } } },
    ],
  ])("%s with no intent is a hint, and its lookup finds the intent", async ([type, object]) => {
    const payload = JSON.stringify({ type, data: { object } });
    const header = Stripe.webhooks.generateTestHeaderString({ payload, secret: "whsec_right", timestamp: NOW / 1000 });
    const payments = { data: [{ payment: { payment_intent: "pi_1" } }] };
    const api = await open([200, object], [200, payments], [200, { ...INTENT, metadata: {} }]);
    const [hint] = stripe.read(bodyOf(payload), SETTINGS);

    expect(authenticate(stripe, SETTINGS, payload, { "stripe-signature": header })).toBe("hint");
    expect(await api.ask(null, hint)).toMatchObject([
      { kind: "received", transactionId: "pi_1", providerRef: object.id, reference: CODE, money: money(5000, "USD") },
    ]);
  });

  test("a connected account's money is not ours", () => {
    expect(read("payment_intent.succeeded", INTENT, { account: "acct_2" })).toEqual([]);
  });
});

describe("starting", () => {
  test("puts the code on the session and on its intent, in Stripe's units", async () => {
    const api = await open([200, { id: "cs_1", url: "https://checkout.example.com/1" }]);

    expect(await api.start(REQUEST)).toEqual({ providerRef: "cs_1", redirectUrl: "https://checkout.example.com/1" });
    expect(api.requests[0].headers["idempotency-key"]).toBe(CODE);
    expect(Object.fromEntries(new URLSearchParams(api.requests[0].body))).toMatchObject({
      client_reference_id: CODE,
      "payment_intent_data[metadata][reference]": CODE,
      "line_items[0][price_data][currency]": "ugx",
      "line_items[0][price_data][unit_amount]": "380000",
    });
  });

  test.for([
    ["invalid_request_error", "Refusal"],
    ["idempotency_error", "NoAnswer"],
  ])("an %s is a %s", async ([type, name]) => {
    const api = await open([400, { error: { type, message: "No" } }]);

    await expect(api.start(REQUEST)).rejects.toMatchObject({ name });
  });

  test.for([
    [money(99999999, "USD"), undefined],
    [money(1000000, "UGX"), "amount"],
    [money(4550, "MGA"), "amount"],
  ])("a request that the provider cannot take is refused by its field (%#)", ([asked, field]) => {
    expect(stripe.start.refuse(attemptOf({ money: asked }), stripe.settings.parse(SETTINGS), "test")?.field).toBe(
      field,
    );
  });
});

describe("lookups", () => {
  test.for([
    [{}, "received"],
    [{ status: "open", payment_status: "unpaid" }, "pending"],
    [{ status: "expired", payment_status: "unpaid" }, "failed"],
  ])("a session with %j is %s", async ([changes, kind]) => {
    const api = await open([200, { ...SESSION, ...changes }]);

    expect(await api.ask({ providerRef: "cs_1" })).toMatchObject([{ kind, providerRef: "cs_1" }]);
  });

  test("a session that is complete but unpaid is answered by its intent", async () => {
    const api = await open([200, { ...SESSION, payment_status: "unpaid" }], [200, INTENT]);

    expect(await api.ask({ providerRef: "cs_1" })).toMatchObject([
      { kind: "received", transactionId: "pi_1", providerRef: "cs_1" },
    ]);
  });

  test("a session whose hold was captured in part counts only that part", async () => {
    const intent = { ...INTENT, amount_received: 3000 };
    const api = await open([200, { ...SESSION, payment_intent: intent }], [200, intent]);

    expect(await api.ask({ providerRef: "cs_1" })).toMatchObject([{ providerRef: "cs_1", money: money(3000, "USD") }]);
  });

  test("a hinted refund or dispute is asked about by its own id", async () => {
    const api = await open([200, BACK], [200, { ...BACK, id: "dp_1", status: "lost" }]);

    for (const transactionId of ["re_1", "dp_1"]) {
      expect(await api.ask(null, { kind: "refunded", transactionId })).toMatchObject([
        { kind: "refunded", transactionId },
      ]);
    }
    expect(api.requests.map(({ path }) => path)).toEqual(["/v1/refunds/re_1", "/v1/disputes/dp_1"]);
  });

  test("an attempt whose page reached no customer fails", async () => {
    expect(await (await open()).ask({ createdAt: NOW - HOUR })).toMatchObject([{ kind: "failed" }]);
  });

  test("a hint cannot credit an attempt with another payment", async () => {
    const api = await open([200, { ...INTENT, metadata: {} }]);

    expect(await api.ask({ providerRef: null }, { kind: "received", providerRef: "pi_1" })).toBeNull();
  });
});

test("the listing gives intents with their fees, refunds and disputes", async () => {
  const charged = (id, currency) => ({
    ...INTENT,
    id,
    latest_charge: { created: NOW / 1000, balance_transaction: { fee: 175, currency } },
  });
  const page = (data, has_more = false) => [200, { data, has_more }];
  const api = await open(
    page([charged("pi_1", "usd"), { ...INTENT, id: "pi_2", status: "canceled" }], true),
    page([charged("pi_3", "eur")]),
    page([BACK, { ...BACK, id: "re_2", balance_transaction: { reporting_category: "partial_capture_reversal" } }]),
    page([{ ...BACK, id: "dp_1", status: "lost" }]),
  );

  expect(await api.sweep(NOW - HOUR)).toMatchObject([
    { transactionId: "pi_1", fee: money(175, "USD"), occurredAt: NOW },
    { transactionId: "pi_3", fee: null },
    { kind: "refunded", transactionId: "re_1" },
    { kind: "refunded", transactionId: "dp_1" },
  ]);
  expect(api.requests[1].query).toMatchObject({
    starting_after: "pi_2",
    "created[gte]": "1772659800",
    "created[lt]": "1772663400",
  });
});
