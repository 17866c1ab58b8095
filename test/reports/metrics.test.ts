import { readFileSync } from "node:fs";
import { register } from "prom-client";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { databases, sqlite } from "../support/databases.ts";
import { openShop, START, type Shop } from "../support/shop.ts";

async function scrape(shop: Shop) {
  const { body, headers } = await shop.api("GET /metrics");
  expect(headers.get("content-type")).toMatch(/^text\/plain; version=0\.0\.4/);
  const samples = (body as string).matchAll(/^paidonce_(\S+) (\S+)$/gm);
  return Object.fromEntries(Array.from(samples, ([, name, value]) => [name, Number(value)]));
}

test.for(databases)("metrics count from the start, and show what waits ($name)", async (database) => {
  const subscribers = { shop: { events: ["order.paid"], handle: () => undefined } };
  await using shop = await openShop(database, { workers: false, subscribers });
  await shop.order("A");
  const payment = { transactionId: "T1", reference: "A", amount: "100" };
  await shop.send(payment);
  await shop.send(payment);
  await shop.send({ transactionId: "T2", reference: "customer-text", amount: "5" });
  await shop.send(payment, { secret: "a-wrong-secret" });
  await shop.send(payment, { account: "customer-text" });
  await shop.clock.advance("90s");

  const metrics = await scrape(shop);
  expect(metrics).toMatchObject({
    'notices_total{account="partner",source="callback",outcome="booked"}': 2,
    'notices_total{account="partner",source="callback",outcome="duplicate"}': 1,
    'payments_total{account="partner",source="callback",state="unmatched"}': 1,
    'rejections_total{account="partner"}': 1,
    'last_callback_timestamp_seconds{account="partner"}': Date.parse(START) / 1000,
    'open_cases{kind="unmatched"}': 1,
    'open_cases{kind="missing_in_ledger"}': 0,
    'dead_letters{subscriber="shop"}': 0,
    'oldest_due_job_seconds{queue="shop"}': 90,
    database_up: 1,
  });
  expect(Object.keys(metrics).join()).not.toContain("customer-text");
  expect(await scrape(shop)).toEqual(metrics);

  await shop.send(payment);
  await shop.pay.tick();
  expect(await scrape(shop)).toMatchObject({ 'oldest_due_job_seconds{queue="shop"}': 0, commit_wait_seconds_count: 1 });
  expect(register.getMetricsAsArray()).toEqual([]);
  expect(await shop.api("GET /metrics", undefined, { authorization: "" })).toMatchObject({ status: 401 });
});

test("metrics still answer when the database does not", async () => {
  await using shop = await openShop(sqlite, { workers: false });
  await shop.app.engine.store.close();
  expect(await scrape(shop)).toMatchObject({ database_up: 0, 'rejections_total{account="partner"}': 0 });
});

test("the example alerts name only metrics and kinds of case that exist", async () => {
  await using shop = await openShop(sqlite);
  const { body } = await shop.api("GET /metrics");
  const { groups } = parse(readFileSync(new URL("../../deploy/alerts.yml", import.meta.url), "utf8"));
  const rules: string = groups[0].rules.map(({ expr }: { expr: string }) => expr).join("\n");
  for (const name of rules.match(/paidonce_\w+/g)!) expect(body).toContain(`# TYPE ${name} `);
  for (const [, kinds] of rules.matchAll(/kind=~?"(.+?)"/g))
    for (const kind of kinds.split("|")) expect(body).toContain(`kind="${kind}"`);
});
