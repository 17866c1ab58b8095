import { describe, expect, test } from "vitest";
import * as schemas from "../../src/reports/schemas.ts";
import type { StoryEntry } from "../../src/reports/views.ts";
import { rollUp } from "../../src/store/reports/rollups.ts";
import { databases } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

function told(entry: StoryEntry) {
  if ("notice" in entry) return `${entry.type} ${entry.notice.outcome}`;
  if ("posting" in entry) return `posting ${entry.posting.kind}`;
  if ("case" in entry) return `${entry.type} ${entry.case.kind}`;
  if ("act" in entry) return entry.act.action;
  if ("event" in entry) return entry.event.type;
  return "job" in entry ? `delivery ${entry.job.state}` : entry.type;
}

describe.for(databases)("a story on $name", (database) => {
  test("lists an order's entries in time order, before and after its events are rolled up", async () => {
    const subscribers = { shop: { events: ["order.paid"], handle: () => undefined } };
    await using shop = await openShop(database, { simulated: { nairobi: "mpesa" }, subscribers });
    await shop.order("A", "120");
    await shop.order("other");
    await shop.send({ transactionId: "T9", reference: "other", amount: "100" });
    await shop.clock.advance("1s");
    await shop.pay.orders.amend("A", { amount: "100", note: "Discount" });
    await shop.clock.advance("1s");
    await shop.pay.attempts.create("A", { account: "nairobi", phone: "0700000107", idempotencyKey: "1" });
    const paid = await shop.simulators.nairobi.request().pay({ callbacks: "held" });
    await shop.clock.advance("1s");
    await shop.pay.orders.check("A");
    await shop.clock.advance("1s");
    await paid.callback("stk").deliver();
    await shop.clock.advance("1s");
    const { id } = (await shop.pay.orders.get("A")).payments[0];
    await shop.pay.refunds.create(id, { amount: "10", idempotencyKey: "1" });

    const story = schemas.OrderStory.parse((await shop.api("GET /v1/orders/A/story")).body);
    expect(story).toMatchObject({ order: { status: "paid" }, truncated: false });
    expect(story.entries.map(told)).toEqual([
      ...["created", "order.amend", "attempt"],
      ...["lookup booked", "payment", "posting provisional_payment", "payment.applied", "order.paid", "delivery done"],
      ...["callback duplicate", "posting payment"],
      ...["payment.refund", "refund", "posting provisional_refund", "payment.refunded"],
    ]);
    await rollUp(shop.app.engine.store);
    expect(await shop.pay.insight.orderStory("A")).toEqual(story);
    expect(await shop.api("GET /v1/orders/B/story")).toMatchObject({ body: { code: "order_not_found" } });
  });

  test("follows a payment on and off an order", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    const step = async (work: Promise<unknown>) => void (await work, await shop.clock.advance("1s"));
    const send = () => shop.send({ transactionId: "T1", reference: "typo", amount: "100" });
    await step(send());
    const [{ id }] = await shop.payments();
    const entries = async () =>
      schemas.PaymentStory.parse((await shop.api(`GET /v1/payments/${id}/story`)).body).entries;
    expect((await entries()).map(told)).toEqual([
      "callback booked",
      "payment",
      "posting payment",
      "case_opened unmatched",
    ]);

    await step(shop.pay.payments.assign(id, { order: "A" }));
    await step(send());
    await step(shop.pay.payments.unassign(id));
    await step(shop.pay.cases.resolve((await shop.cases())[0].id));
    const whole = [
      ...[
        "callback booked",
        "payment",
        "posting payment",
        "payment.assign",
        "posting assignment",
        "callback duplicate",
      ],
      ...[
        "payment.unassign",
        "posting unassignment",
        "case_opened unmatched",
        "case.resolve",
        "case_resolved unmatched",
      ],
    ];
    expect((await entries()).map(told)).toEqual(whole);
    const ofOrder = (await shop.pay.insight.orderStory("A")).entries;
    expect(ofOrder.filter(({ type }) => type !== "event" && type !== "created").map(told)).toEqual(whole);
  });

  test("gives a wallet's latest entries", async () => {
    await using shop = await openShop(database);
    await shop.order("wallet", null);
    for (let count = 0; count < 12; count++) {
      await shop.send({ transactionId: `T${count}`, reference: "wallet", amount: "1" });
      await shop.clock.advance("1m");
    }
    const whole = await shop.pay.insight.orderStory("wallet");
    expect(whole.entries).toHaveLength(1 + 12 * 4);
    expect(await shop.pay.insight.orderStory("wallet", { limit: 6 })).toMatchObject({
      entries: whole.entries.slice(-6),
      truncated: true,
    });
  });
});
