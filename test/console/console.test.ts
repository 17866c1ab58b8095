import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ADMIN_KEY } from "../support/shop.ts";
import { buildConsole, launch, loaded, seriousFaults, visit } from "./browser.ts";
import { HOSTILE, openTill, openTradingShop, STATEMENT } from "./trade.ts";

const PHONE = { width: 360, height: 740 };
let browser: Browser;

beforeAll(async () => {
  buildConsole();
  browser = await launch();
});
afterAll(() => browser?.close());

test("a person signs in, finds a payment by its receipt, reads its order's story and signs out", async () => {
  await using shop = await openTradingShop();
  await using person = await visit(browser, shop.console);
  const { page } = person;

  await page.getByLabel("Access key").fill("not-a-key");
  await page.keyboard.press("Enter");
  expect(await page.getByRole("alert").innerText()).toBe("This key is wrong, or was revoked.");
  await person.signIn(shop.keys.operator);
  expect(await page.getByText("Test mode").isVisible()).toBe(true);

  await page.keyboard.press("/");
  await page.keyboard.type("UC11AA0001\n");
  await page.getByRole("link", { name: "UC11AA0001" }).press("Enter");
  await page.getByRole("heading", { name: /Ksh\s1,450\.00/ }).waitFor();
  await page.getByRole("link", { name: "1042", exact: true }).click();
  await page.getByText("The customer has paid in full.").waitFor();
  expect(await page.locator(".story").innerText()).toMatch(
    /created the order.*not counted again.*1,450\.00 received.*Failed/s,
  );

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Access key").waitFor();
  expect((await page.request.get(`${shop.url}/v1/payments`)).status()).toBe(401);
});

test("an operator ends each case with its own action, and each act is recorded", async () => {
  await using shop = await openTradingShop();
  await using person = await visit(browser, shop.console);
  const { page } = person;
  await person.signIn(shop.keys.operator);

  await person.open("cases");
  await page.getByRole("link", { name: "Money with no order" }).click();
  await page.getByRole("button", { name: "Assign to an order" }).click();
  await page.getByRole("radio", { name: /INV-2077/ }).check();
  await person.confirm("Assign", "A letter for a zero");
  await page.getByText("The payment is on its order.").waitFor();
  expect(await shop.pay.orders.get("INV-2077")).toMatchObject({ status: "paid" });

  await person.open(`cases/${(await shop.caseOf("excess")).id}`);
  await page.getByRole("button", { name: "Record a refund" }).click();
  await person.confirm("Record the refund", "Sent back");
  expect(await shop.paymentOf("HOSTILE1")).toMatchObject({ amountRefunded: "15.00" });

  shop.software.down = false;
  await person.open(`cases/${(await shop.caseOf("dead_letters")).id}`);
  await page.getByRole("button", { name: "Send again", exact: true }).click();
  await person.confirm("Send now", "The shop is back");
  await shop.app.idle();
  expect(shop.software.told).toContain("1042");
  expect(await shop.cases()).toEqual([]);

  await person.open("activity");
  expect(await page.locator("main").innerText()).toMatch(
    /counter sent failed.*The shop is back.*Sent back.*A letter for a zero/s,
  );
});

test("an operator takes a payment off its order, undoes a refund, discards a message and resolves a case", async () => {
  await using shop = await openTradingShop();
  const { id } = await shop.paymentOf("HOSTILE1");
  await shop.pay.refunds.create(id, { amount: "15.00", idempotencyKey: "mistake" });
  await using person = await visit(browser, shop.console);
  const { page } = person;
  await person.signIn(shop.keys.operator);

  await person.open(`payments/${id}`);
  await page.getByRole("button", { name: "Undo this refund" }).click();
  await person.confirm("Undo the refund", "Never sent");
  expect(await shop.paymentOf("HOSTILE1")).toMatchObject({ amountRefunded: "0.00", order: HOSTILE });

  await page.getByRole("button", { name: "Take off its order" }).click();
  await person.confirm("Take it off", "Wrong customer");
  await page.getByRole("button", { name: "Assign to an order" }).waitFor();
  expect(await shop.pay.orders.get(HOSTILE)).toMatchObject({ status: "pending", amountPaid: "0.00" });

  await person.open("messages?state=dead");
  await page.getByRole("button", { name: "Discard", exact: true }).click();
  await person.confirm("Discard for good", "Shipped by hand");
  expect((await shop.pay.jobs.list({ order: "1042" })).data).toMatchObject([{ state: "discarded" }]);

  const unmatched = await shop.caseOf("unmatched");
  await person.open(`cases/${unmatched.id}`);
  await page.getByRole("button", { name: "Mark as resolved" }).click();
  await person.confirm("Resolve", "A tip");
  await page.getByText("A tip").waitFor();
  expect(await shop.pay.cases.get(unmatched.id)).toMatchObject({ state: "resolved", resolvedBy: "counter" });
  expect(await shop.pay.payments.get(unmatched.payment)).toMatchObject({ state: "unmatched" });
});

test("an operator asks the provider about a lost callback, and books a payment by hand", async () => {
  await using shop = await openTradingShop();
  await using person = await visit(browser, shop.console);
  const { page } = person;
  await person.signIn(shop.keys.operator);

  await shop.pay.attempts.create("1045", { account: "nairobi", ...shop.mpesa.customer(), idempotencyKey: "first" });
  await shop.mpesa.request().pay({ callbacks: "dropped" });
  await person.open("orders/1045");
  await page.getByRole("button", { name: "Ask the provider now" }).click();
  await page.getByText("The customer has paid in full.").waitFor();

  await person.open("payments");
  await page.getByRole("button", { name: "Book a payment by hand" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Account").selectOption("partner");
  await dialog.getByLabel("Receipt").fill(" HAND1 ");
  await dialog.getByLabel("Amount").fill("5.000");
  await dialog.getByLabel("Currency").fill("xof");
  await person.confirm("Book the payment", "Seen in the portal");
  expect(await shop.paymentOf("HAND1")).toMatchObject({ amount: "5000", currency: "XOF", source: "operator" });
});

test("an operator voids a payment that was booked by mistake, which every page had shown as provisional", async () => {
  await using shop = await openTradingShop();
  const entry = { account: "nairobi", transactionId: "UC11AA0007", amount: "820.00", currency: "KES", order: "1045" };
  const { id } = await shop.pay.payments.create(entry);
  await using person = await visit(browser, shop.console);
  const { page } = person;
  await person.signIn(shop.keys.operator);

  await person.open("orders/1045");
  expect(await page.locator("main").innerText()).toMatch(/Provisional.*Someone booked this by hand/s);
  await person.open("overview");
  const awaited = page.locator("section", { hasText: "Awaiting the provider’s receipt" });
  expect(await awaited.innerText()).toMatch(/nairobi\s+Ksh\s820\.00/);
  await awaited.getByRole("link").click();
  await page.getByRole("row", { name: /UC11AA0007.*Provisional/ }).waitFor();
  expect(await page.locator("tbody tr").count()).toBe(1);

  await page.getByRole("link", { name: "UC11AA0007" }).click();
  await page.getByText("counted, ahead of its receipt").waitFor();
  await page.getByRole("button", { name: "Void" }).click();
  await person.confirm("Void the payment", "The text message was forged");

  expect(await page.locator("main").innerText()).toMatch(/counts for nothing.*voided a provisional payment.*forged/s);
  expect(await page.locator("main button").count()).toBe(0);
  expect(await shop.pay.payments.get(id)).toMatchObject({ state: "voided" });
  expect(await shop.pay.orders.get("1045")).toMatchObject({ status: "pending", amountPaid: "0.00" });
});

test("an entry that may be known already is saved once the operator says which it is", async () => {
  await using shop = await openTradingShop();
  await shop.order("wallet", null);
  const attempts = [];
  for (const idempotencyKey of ["first", "second"]) {
    const terms = { account: "nairobi", amount: "50.00", ...shop.mpesa.customer(), idempotencyKey };
    attempts.push(await shop.pay.attempts.create("wallet", terms));
  }
  await using person = await visit(browser, shop.console);
  const { page } = person;
  const dialog = page.getByRole("dialog");
  await person.signIn(shop.keys.operator);
  const submit = async () => {
    await dialog.getByLabel("Why?").fill("Seen in the portal");
    await page.keyboard.press("Enter");
    await dialog.getByRole("group", { name: "Which is it?" }).waitFor();
  };
  const enter = async (receipt: string, amount: string, order: string) => {
    await person.open("payments?account=nairobi");
    await page.getByRole("button", { name: "Book a payment by hand" }).click();
    await dialog.getByLabel("Receipt").fill(receipt);
    await dialog.getByLabel("Amount").fill(amount);
    await dialog.getByLabel("Currency").fill("KES");
    await dialog.getByLabel("Order’s reference").fill(order);
    await submit();
  };

  await enter("UC11AA0005", "50", "wallet");
  expect(await seriousFaults(page)).toEqual([]);
  await dialog.getByRole("radio", { name: new RegExp(`this attempt’s payment.*${attempts[1].id}`) }).check();
  await person.confirm("Book the payment", "Seen in the portal");
  expect(await shop.paymentOf("UC11AA0005")).toMatchObject({ attempt: attempts[1].id });

  await enter("UC11AA0006", "1450", "1042");
  expect(await dialog.getByRole("listitem").innerText()).toContain("UC11AA0001");
  await dialog.getByRole("radio", { name: "This is a further one" }).check();
  await dialog.getByLabel("Receipt").fill("UC11AA0008");
  await dialog.getByRole("radio").waitFor({ state: "detached" });
  await submit();
  await dialog.getByRole("radio", { name: "This is a further one" }).check();
  await person.confirm("Book the payment", "Paid twice");
  expect(await shop.pay.orders.get("1042")).toMatchObject({ amountPaid: "2900.00" });

  await shop.send({ transactionId: "BACK1", originalTransactionId: "TYPO1", status: "refunded", amount: "40.00" });
  await person.open(`payments/${(await shop.paymentOf("TYPO1")).id}`);
  await page.getByRole("button", { name: "Record a refund" }).click();
  await dialog.getByLabel("Amount").fill("40");
  await submit();
  expect(await dialog.getByRole("listitem").innerText()).toContain("BACK1");
  await dialog.getByRole("radio", { name: "This is a further one" }).check();
  await person.confirm("Record the refund", "A second item came back");
  await page.getByText("Recorded by hand. The provider has not reported it yet.").waitFor();
  expect(await shop.paymentOf("TYPO1")).toMatchObject({ amountRefunded: "80.00" });
});

test("an operator assigns a paired receipt to another order after a warning, and both orders are paid", async () => {
  await using shop = await openTill();
  await shop.order("B");
  await using person = await visit(browser, shop.console);
  const { page } = person;
  await person.signIn(ADMIN_KEY);

  await person.open(`payments/${shop.push.id}`);
  expect(await page.locator("main").innerText()).toMatch(/Receipt inferred.*could be another customer’s/s);
  await page.getByRole("button", { name: "Assign the receipt to another order" }).click();
  expect(await page.getByRole("dialog").innerText()).toContain("This undoes the pair.");
  await page.getByLabel("Order’s reference").fill("B");
  await person.confirm("Assign", "B showed this receipt");

  await page.getByText("has not given its receipt yet").waitFor();
  expect(await shop.pay.orders.get("A")).toMatchObject({ status: "paid", payments: [{ receipt: "none" }] });
  expect(await shop.pay.orders.get("B")).toMatchObject({ status: "paid", payments: [{ id: shop.push.pairedWith }] });
});

test("an operator ends the case about a reversed receipt by assigning it, which refunds the order", async () => {
  await using shop = await openTill();
  await shop.receipt.refund();
  await shop.clock.advance("1m");
  await shop.app.idle();
  await using person = await visit(browser, shop.console);
  const { page } = person;
  await person.signIn(ADMIN_KEY);

  await person.open("cases");
  await page.getByRole("link", { name: "A receipt in doubt" }).click();
  await page.getByRole("button", { name: "Assign to an order" }).click();
  expect(await page.getByRole("dialog").innerText()).toContain("This receipt was reversed.");
  await page.getByRole("radio", { name: "A", exact: true }).check();
  await person.confirm("Assign", "The portal shows this customer");

  expect(await shop.pay.orders.get("A")).toMatchObject({ status: "refunded" });
  expect(await shop.cases()).toEqual([]);
});

test("a dropped statement shows its gap, is previewed, repaired and exported", async () => {
  await using shop = await openTradingShop();
  await using person = await visit(browser, shop.console);
  const { page } = person;
  await person.signIn(shop.keys.operator);
  await person.open("reconciliation?account=nairobi");

  const dataTransfer = await page.evaluateHandle((text) => {
    const dragged = new DataTransfer();
    dragged.items.add(new File([text], "statement.csv"));
    return dragged;
  }, STATEMENT);
  await page.getByText("Drop a file here").dispatchEvent("drop", { dataTransfer });
  const gap = page.getByRole("listitem").filter({ hasText: "UC11AA0009" });
  expect(await gap.innerText()).toMatch(/not in the books.*Statement.*820\.00.*Books.*Not there/s);

  await page.getByRole("button", { name: "Preview a repair" }).click();
  await page
    .getByRole("dialog")
    .getByText(/1 · Ksh\s820\.00/)
    .waitFor();
  expect(await shop.pay.orders.get("1045")).toMatchObject({ status: "pending" });
  await person.confirm("Repair", "Lost callback");
  await page.getByText("The statement and the books agree.").waitFor();
  expect(await shop.pay.orders.get("1045")).toMatchObject({ status: "paid" });

  await person.open("reconciliation?account=nairobi");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Payments · CSV" }).click(),
  ]);
  expect(await readFile(await download.path(), "utf8")).toContain("UC11AA0009");
});

test("a refund whose answer was lost says so, and is recorded once when it is repeated", async () => {
  await using shop = await openTradingShop();
  await using person = await visit(browser, shop.console);
  const { page } = person;
  await person.signIn(shop.keys.operator);
  await person.open(`payments/${(await shop.paymentOf("TYPO1")).id}`);

  await page.route("**/refunds", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.getByRole("button", { name: "Record a refund" }).click();
  await page.getByLabel("Amount").fill("100");
  await page.getByLabel("Why?").fill("Sent back");
  await page.keyboard.press("Enter");
  expect(await page.getByRole("alert").innerText()).toContain("The server cannot be reached.");
  await person.confirm("Record the refund", "Sent back");
  expect(await shop.paymentOf("TYPO1")).toMatchObject({ amountRefunded: "100.00" });

  await shop.api("POST /v1/keys/counter/revoke", {});
  await person.open("orders");
  await page.getByLabel("Access key").waitFor();
});

test("a viewer is offered no write on any page, and the server refuses one", async () => {
  await using shop = await openTradingShop();
  await shop.pay.attempts.create("1045", { account: "nairobi", ...shop.mpesa.customer(), idempotencyKey: "first" });
  await using person = await visit(browser, shop.console);
  const { page } = person;
  await person.signIn(shop.keys.viewer);

  for (const place of [...(await shop.places()), "orders/1045"]) {
    await person.open(place);
    expect(await page.locator("main :is(button, input, [role=alert])").count(), place).toBe(0);
  }
  const { csrfToken } = await (await page.request.get(`${shop.url}/v1/session`)).json();
  const refused = await page.request.post(`${shop.url}/v1/payments/${(await shop.paymentOf("TYPO1")).id}/assign`, {
    data: { order: "INV-2077" },
    headers: { "x-csrf-token": csrfToken },
  });
  expect(await refused.json()).toMatchObject({ code: "forbidden" });
});

test("what a customer typed stays text, and the browser would refuse it as markup", async () => {
  await using shop = await openTradingShop();
  await using person = await visit(browser, shop.console);
  const { page } = person;
  await person.signIn(shop.keys.operator);

  const escaped = encodeURIComponent(HOSTILE);
  for (const place of ["orders", "payments", "cases", `search?q=${escaped}`, `orders/${escaped}`]) {
    await person.open(place);
    expect(await page.locator("main").innerText(), place).toContain(HOSTILE);
    expect(await page.locator("main img").count(), place).toBe(0);
  }
  await expect(page.evaluate((text) => (document.body.innerHTML = text), HOSTILE)).rejects.toThrow("TrustedHTML");
  await expect.poll(() => person.faults).toEqual(["violated require-trusted-types-for"]);
  person.faults.length = 0;
});

test("it works in French on a phone, under a mount prefix, with or without a final slash", async () => {
  await using shop = await openTradingShop();
  await using host = createServer((request, response) => {
    if (request.url?.startsWith("/console/pay/")) void shop.pay.admin.node(request, response);
    else response.writeHead(404).end();
  });
  await once(host.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(host.address() as AddressInfo).port}/console/pay/console`;
  await using person = await visit(browser, url, { locale: "fr-SN", viewport: PHONE });
  const { page } = person;
  await person.signIn(shop.keys.operator);

  for (const place of await shop.places()) {
    await person.open(place);
    expect(await page.evaluate("document.documentElement.scrollWidth"), place).toBe(PHONE.width);
  }
  await page.goto(`${url}/#/orders/1042`);
  await page.getByText("Le client a payé la totalité.").waitFor();
  expect(await page.locator("main").innerText()).toMatch(/1\s450,00\sKES/);

  await page.getByRole("button", { name: "Menu" }).click();
  await page.getByLabel("Langue").selectOption("en");
  await page.getByText("The customer has paid in full.").waitFor();
});

test("axe finds no serious fault on any page, light or dark", { timeout: 180_000 }, async () => {
  await using shop = await openTradingShop();
  await using person = await visit(browser, shop.console);
  const { page } = person;
  const check = async (place: string) => {
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      expect.soft(await seriousFaults(page), `${place}, ${colorScheme}`).toEqual([]);
    }
  };

  await loaded(page);
  await check("sign-in");
  await person.signIn(shop.keys.operator);
  for (const place of [...(await shop.places()), "orders/unknown", `cases/${(await shop.caseOf("unmatched")).id}`]) {
    await person.open(place);
    await check(place);
  }
  await page.getByRole("button", { name: "Assign to an order" }).click();
  await loaded(page);
  await check("a dialog");
});

test("the first load is under 200 KB, compressed, cached and under a strict policy", async () => {
  await using shop = await openTradingShop();
  const ask = (url: URL | string, encoding: string) =>
    shop.pay.admin.fetch(new Request(url, { headers: { "accept-encoding": encoding } }));
  const url = `${shop.url}/admin/console`;
  const answer = await ask(url, "identity");
  expect(answer.headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(answer.headers.get("cache-control")).toBe("no-cache");

  const page = await answer.text();
  const assets = [...page.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, link]) => new URL(link!, url));
  expect(assets).toHaveLength(3);
  let bytes = page.length;
  for (const asset of assets) {
    const response = await ask(asset, "gzip, br");
    expect(response.headers.get("content-encoding")).toBe("gzip");
    expect(response.headers.get("cache-control")).toContain("immutable");
    bytes += (await response.arrayBuffer()).byteLength;
  }
  expect(bytes).toBeLessThan(200_000);
  for (const path of ["assets/none.js", "assets/..%2F..%2Findex.js"])
    expect((await ask(`${url}/${path}`, "gzip")).status).toBe(404);
});
