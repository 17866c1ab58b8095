import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Finding } from "../../src/cli/doctor/finding.ts";
import { Anonymiser } from "../../src/cli/rehearsal/anonymiser.ts";
import { rehearse } from "../../src/cli/rehearsal/rehearse.ts";
import { formatAmount } from "../../src/domain/money.ts";
import { replay, SIMULATED_PROVIDERS } from "../../src/testing/index.ts";
import { sqlite } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";
import { openProject } from "./project.ts";

/** A running shop with one account, `shop`, and a person who rehearses beside it. */
async function openRehearsal(provider: string, settings = {}, shopSettings = {}) {
  const shop = await openShop(sqlite, {
    accounts: {},
    simulated: { shop: { provider, ...settings } },
    ...shopSettings,
  });
  const project = openProject(shop.settings);
  const simulator = shop.simulators.shop;
  const customer = simulator.customer();
  const { currency } = simulator.market;

  // The server and the command share the network, so a fault that is put into it blinds both.
  let rewrite = (_url: string, text: string) => text;
  const network = shop.app.engine.transport;
  const send = network.send.bind(network);
  network.send = async (request) => {
    const answer = await send(request);
    return { ...answer, text: rewrite(request.url, answer.text) };
  };

  async function run({ person = () => simulator.request().pay(), ask = null, ...options }) {
    let act;
    const { json, lines, findings } = await rehearse(
      { config: project.config, wait: "1m", lag: "40s", currency, ...customer, ...options },
      "shop",
      {
        clock: shop.clock,
        transport: network,
        ask,
        tell: () => (act = person),
        async sleep(delayMs) {
          await act?.((await shop.pay.orders.list({})).data[0]);
          act = undefined;
          await shop.app.intake.rejections.flush();
          // The server polls for the jobs that another process wrote, on the real clock.
          await shop.app.runJobsAfterCallback("shop");
          await shop.clock.advance(delayMs);
        },
      },
    );
    const { checks, order } = json as { checks: Finding[]; order: string };
    const problems = checks.filter(({ status }) => status === "problem");
    expect(findings).toBe(problems.length > 0);
    return {
      order,
      text: lines.join("\n"),
      passed: checks.filter(({ status }) => status === "ok").map(({ check }) => check),
      problems: problems.map(({ check, detail, remedy }) => `${check}: ${detail} ${remedy}`),
    };
  }

  return {
    shop,
    project,
    simulator,
    customer,
    run,
    record: join(project.folder, "rehearsal.json"),
    rewriteAnswers: (change: typeof rewrite) => void (rewrite = change),
    async [Symbol.asyncDispose]() {
      await shop[Symbol.asyncDispose]();
      project[Symbol.dispose]();
    },
  };
}

const successes = ({ result }) => result.filter(({ kind }) => kind === "received");

test.for(SIMULATED_PROVIDERS)("a rehearsal at %s passes, and its recording replays with no secret", async (id) => {
  await using rehearsal = await openRehearsal(id);
  const { shop, simulator, customer, record } = rehearsal;
  const { provider, secrets } = shop.app.client("shop").account;
  const person = provider.start ? undefined : ({ reference, amount }) => simulator.receive({ reference, amount });
  const { passed, problems } = await rehearsal.run({ record, person, yes: !provider.start });
  expect(problems).toEqual([]);
  expect(passed).toEqual(
    ["callback", provider.lookup && "lookup", provider.listing && "listing", "booking"].filter(Boolean),
  );
  expect(await shop.cases()).toEqual([]);

  const [payment] = await shop.payments();
  const text = decodeURIComponent(readFileSync(record, "utf8").replace(/%(?![2-7][\dA-F])/g, ""));
  const personal = [customer.phone?.slice(-9), customer.email, ...Object.values(payment.payer ?? {})];
  for (const hidden of [...secrets, ...personal].filter(Boolean)) expect(text).not.toContain(hidden);

  const { start, callbacks, lookup, listing } = await replay(record);
  expect([start, lookup, listing].map((step) => step && step.error)).toEqual([null, null, null]);
  expect([start, lookup, listing].map(Boolean)).toEqual(
    [provider.start, provider.lookup, provider.listing].map(Boolean),
  );
  const sources = [callbacks.flatMap(successes), ...[lookup, listing].filter(Boolean).map(successes)];
  for (const reports of sources) expect(reports).not.toEqual([]);
  const amounts = sources.flat().flatMap(({ money }) => (money ? formatAmount(money.minor, money.currency) : []));
  expect(amounts.filter((amount) => amount !== payment.amount)).toEqual([]);
  const key = provider.traits?.spellsIdsDifferently ? "providerRef" : "transactionId";
  expect(new Set(sources.flat().flatMap((report) => report[key] ?? [])).size).toBe(1);
});

test("a Sonatel search that answers [] for a paid row fails the rehearsal, and its replay", async () => {
  await using rehearsal = await openRehearsal("orange-sonatel");
  rehearsal.rewriteAnswers((url, text) => (url.includes("/v1/transactions") ? "[]" : text));
  expect((await rehearsal.run({ record: rehearsal.record })).problems).toEqual([
    expect.stringMatching(/^callback: It came, but .* not had it confirmed.* Mend the lookup/),
    expect.stringMatching(/^lookup: It does not show the payment.* enable the lookup/),
    expect.stringMatching(/^listing: It does not show the payment.* enable the listing/),
    expect.stringMatching(/^booking: The server has not booked it/),
  ]);
  const { callbacks, lookup, listing } = await replay(rehearsal.record);
  expect([callbacks[0], lookup, listing].map((step) => successes(step).length)).toEqual([1, 0, 0]);
});

test("a Pull that answers 1001 for ever fails the rehearsal, which passes once Pull is served", async () => {
  await using rehearsal = await openRehearsal("mpesa");
  const none = JSON.stringify({ ResponseCode: "1001", ResponseMessage: "No records found" });
  rehearsal.rewriteAnswers((url, text) => (url.includes("/pulltransactions/") ? none : text));
  const { order, passed, problems } = await rehearsal.run({});
  expect(passed).toEqual(["callback", "lookup", "booking"]);
  expect(problems).toEqual([expect.stringMatching(/^listing: .*sweeps find nothing.*paidonce urls shop --register/)]);

  rehearsal.rewriteAnswers((_url, text) => text);
  expect((await rehearsal.run({ order })).passed).toEqual(["callback", "lookup", "listing", "booking"]);
  expect(rehearsal.simulator.calls.start).toBe(1);
});

test("a listing with another id, and a statement with another amount or no row, are each a problem", async () => {
  await using rehearsal = await openRehearsal("mpesa");
  const { simulator, project } = rehearsal;
  rehearsal.rewriteAnswers((_url, text) => text.replace(/("transactionId":")\w+/, "$1TZZ9ZZ9ZZ9"));
  const { order, problems } = await rehearsal.run({ lag: "0s" });
  expect(problems).toEqual([expect.stringMatching(/^listing: It names the payment TZZ9ZZ9ZZ9.*counted twice/)]);

  rehearsal.rewriteAnswers((_url, text) => text);
  const statement = join(project.folder, "statement.csv");
  const withRow = (receipt: string, amount: string) => {
    const header = "Receipt No.,Completion Time,Details,Transaction Status,Paid In,Withdrawn,Reason Type";
    writeFileSync(
      statement,
      `${header}\n${receipt},2027-03-01 12:00:00,Pay Bill Online,Completed,${amount},,Pay Bill Online\n`,
    );
    return rehearsal.run({ order, statement });
  };
  const [{ transactionId }] = simulator.payments();
  expect(await withRow(transactionId, "1.00")).toMatchObject({
    problems: [],
    passed: expect.arrayContaining(["statement"]),
  });
  expect((await withRow(transactionId, "2.00")).problems).toEqual([
    expect.stringMatching(/^statement: It gives 2.00 KES, but 1.00 KES was asked for/),
  ]);
  expect((await withRow("TZZ9ZZ9ZZ9", "1.00")).problems).toEqual([
    expect.stringMatching(/^statement: It does not show/),
  ]);
});

test("a callback that is lost, rejected or from an unlisted address has its own remedy", async () => {
  await using rehearsal = await openRehearsal("mpesa", { allowIps: ["196.201.214.200"] });
  const { simulator, shop } = rehearsal;
  const missOf = async (person) => {
    await shop.clock.advance("1s");
    return (await rehearsal.run({ person, lag: "0s" })).problems[0];
  };
  expect(await missOf(() => simulator.request().pay({ callbacks: "dropped" }))).toMatch(
    /^callback: None came.*paidonce urls shop/,
  );
  expect(
    await missOf(async () => (await simulator.request().pay({ callbacks: "held" })).callbacks[0].forged().deliver()),
  ).toMatch(/^callback: .*was rejected. The secret in the URL/);
  expect(await missOf(undefined)).toMatch(/^callback: .*address that is not believed.*trustProxy/);
});

test("a payment that is declined, never made or not started is a problem", async () => {
  await using rehearsal = await openRehearsal("mpesa");
  const { simulator, shop } = rehearsal;
  expect((await rehearsal.run({ person: () => simulator.request().fail() })).problems).toEqual([
    expect.stringMatching(/^payment: It failed/),
  ]);
  expect((await rehearsal.run({ person: () => null, wait: "5s" })).problems).toEqual([
    expect.stringMatching(/^payment: No source says that it was paid/),
  ]);
  simulator.faults.revokeCredentials();
  const { order, problems } = await rehearsal.run({});
  expect(problems).toEqual([expect.stringMatching(/^start: .*refused our credentials/)]);
  expect((await shop.pay.orders.get(order)).status).toBe("cancelled");
});

test("a paybill is rehearsed by its typed reference, and subscribers can tell the order from a sale", async () => {
  await using rehearsal = await openRehearsal("mpesa");
  const person = ({ reference, amount }) => rehearsal.simulator.receive({ reference: reference.toLowerCase(), amount });
  expect((await rehearsal.run({ byReference: true, person })).passed).toEqual(["callback", "listing", "booking"]);
  expect((await rehearsal.shop.events("order.paid"))[0].data).toMatchObject({
    order: { reference: expect.stringMatching(/^REHEARSAL-\d{6}$/), metadata: { rehearsal: "shop" } },
  });
});

test("nothing is started in live mode without consent, or with a bad option", async () => {
  await using rehearsal = await openRehearsal(
    "paystack",
    {},
    { mode: "live", publicUrl: "https://shop.invalid", trustProxy: [] },
  );
  const { project, shop, simulator } = rehearsal;
  const refusalOf = async (...args: string[]) => (await project.run("rehearse", "shop", ...args)).error?.detail;
  const valid = ["--currency", "NGN", "--email", "amani@example.com"];
  expect(await refusalOf(...valid)).toMatch(/takes 50.00 NGN .* real money.* no terminal/);
  await expect(rehearsal.run({ ask: async () => false })).rejects.toThrow("Nothing was started");
  expect(await refusalOf()).toMatch(/^--currency: is needed/);
  expect(await refusalOf("--currency", "NGN")).toMatch(/^--email: is needed/);
  expect(await refusalOf(...valid, "--amount", "1")).toMatch(/at least 50.00 NGN/);
  expect(await refusalOf(...valid, "--statement", "day.csv")).toMatch(/^--statement: needs --order/);
  expect(await refusalOf(...valid, "--yes", "--record", project.config)).toMatch(/^--record: EEXIST/);
  expect(await refusalOf("--order", "1042")).toMatch(/not a rehearsal/);
  expect((await shop.pay.orders.list({})).data).toEqual([]);
  expect(simulator.calls.start).toBe(0);

  await rehearsal.run({ ask: async () => true, wait: "0s" });
  expect(simulator.calls.start).toBe(1);
});

test("a recording loses personal details in unknown fields, nested JSON, forms, URLs, headers and messages", () => {
  const anonymiser = new Anonymiser(["s3cret-value"], []);
  const row = {
    id: "ws_CO_01032027120000712345678",
    status: "success",
    amount: 1450,
    FirstName: "Wanjiru",
    narration: "Rent for Otieno",
    billreference: "Kamau",
    customer: { id: 254712345678 },
    extra: JSON.stringify({ authorizationCode: "AUTH_abc123", contact: "wanjiru@mail.test" }),
    message: "Paid by WANJIRU, 0722 111 222, with key s3cret-value",
  };
  const all = () =>
    [
      anonymiser.body(JSON.stringify(row)),
      anonymiser.body(JSON.stringify(row).slice(0, -5)),
      anonymiser.body("data%5Bcustomer%5D%5Bname%5D=Awa+Diop&data%5Btoken%5D=tok_12345678"),
      anonymiser.path("/confirm/tok_12345678?msisdn=221771234567"),
      JSON.stringify(anonymiser.fields({ authorization: "Bearer eyJhbGci", "x-odd": "opensesame" })),
    ].join("\n");
  expect(all()).not.toMatch(/wanjiru@|Otieno|Kamau|AUTH_abc|111 222|s3cret|Diop|tok_123|771234567|eyJ|opensesame/i);
  expect(all()).not.toMatch(/wanjiru|712345678/i);
  expect(all()).toMatch(/"id":"ws_CO_01032027120000\d{9}","status":"success","amount":1450/);
});
