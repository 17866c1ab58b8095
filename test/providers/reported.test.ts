// Runs the scenarios in test/fixtures/reported/. The README there explains their format.
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { sqlite } from "../support/databases.ts";
import { openShop, START } from "../support/shop.ts";

const folder = new URL("../fixtures/reported/", import.meta.url);
const UNIX = Date.parse(START) / 1000;
const mac = (hash, key, text) => createHmac(hash, key).update(text).digest("hex");

// M-Pesa's scenarios send no callback, and use its simulator.
const SIGNING = {
  paystack: {
    settings: { secretKey: "sk_test_reports" },
    headers: (body) => ({ "x-paystack-signature": mac("sha512", "sk_test_reports", body) }),
  },
  stripe: {
    settings: { webhookSecret: "whsec_reports" },
    headers: (body) => ({ "stripe-signature": `t=${UNIX},v1=${mac("sha256", "whsec_reports", `${UNIX}.${body}`)}` }),
  },
};

function fixture(name) {
  return readFileSync(new URL(name, folder), "utf8")
    .replaceAll("@NOW@", START)
    .replaceAll('"@UNIX@"', String(UNIX))
    .replaceAll("@SQL@", START.slice(0, 19).replace("T", " "));
}

/** Answers with the body of the first path that the request's begins with, or else with 404. */
async function serveApi(bodies = {}) {
  const server = createServer((request, response) => {
    const path = Object.keys(bodies).find((prefix) => request.url.startsWith(prefix));
    response.writeHead(path ? 200 : 404).end(JSON.stringify(bodies[path] ?? {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

async function shopFor({ provider, account, settings, api }) {
  if (!SIGNING[provider]) return openShop(sqlite, { ...settings, simulated: { shop: { provider, ...account } } });
  const shop = { provider, ...SIGNING[provider].settings, ...account };
  if (shop.secretKey) shop.baseUrl = await serveApi(api);
  return openShop(sqlite, { ...settings, accounts: { shop } });
}

/** Returns the kinds of the gaps that the step found. */
async function runStep(shop, provider, step) {
  if (step.order) await shop.pay.orders.create(step.order);
  if (step.attempt)
    await shop.pay.attempts.create(step.for, { account: "shop", idempotencyKey: step.for, ...step.attempt });
  if (step.hook) {
    const body = JSON.stringify(step.hook);
    const headers = SIGNING[provider].headers(body);
    expect((await fetch(`${shop.url}/hooks/shop`, { method: "POST", body, headers })).status).toBe(200);
  }
  await shop.clock.advance(step.wait ?? 0);
  if (!step.reconcile) return [];
  const options = { repair: step.args.includes("--repair") };
  const run = await shop.pay.reconciliations.upload("shop", Buffer.from(fixture(step.reconcile)), options);
  return run.gaps.map(({ kind }) => kind);
}

async function observe(shop, fact, gaps) {
  const orders = (await shop.pay.orders.list()).data;
  const openCases = (await shop.cases()).map(({ kind }) => kind);
  const balances = await shop.balances();
  const [name, ledgerAccount] = fact.split(" ");
  return {
    gaps: () => gaps,
    openCases: () => openCases,
    balance: () => balances[ledgerAccount],
    orders: () => Object.fromEntries(orders.map(({ reference, status }) => [reference, status])),
    payments: async () =>
      (await shop.payments()).map((each) => `${each.amount} ${each.currency} -> ${each.order ?? "no order"}`),
    prompted: () => shop.simulators.shop.requests().map(({ phone }) => phone),
    anyoneTold: () => openCases.length > 0 || orders.some(({ status }) => status !== "pending"),
  }[name]();
}

test.for(readdirSync(folder).filter((name) => name.endsWith(".json")))("the reported scenario %s", async (name) => {
  const scenario = JSON.parse(fixture(name));
  await using shop = await shopFor(scenario);
  const gaps = [];
  for (const step of scenario.steps) gaps.push(...(await runStep(shop, scenario.provider, step)));

  const got = {};
  for (const fact of Object.keys(scenario.want)) got[fact] = await observe(shop, fact, gaps);
  expect(got).toEqual(scenario.want);
});
