import { describe, expect, test } from "vitest";
import { simulate } from "../../src/testing/index.ts";
import { databases, sqlite } from "../support/databases.ts";
import { openSite } from "../support/processes.ts";
import { callApi } from "../support/shop.ts";

test("paidonce urls --register gives M-Pesa the URLs, and can be repeated", async () => {
  await using mpesa = await simulate("mpesa", { seed: 1 });
  const publicUrl = "http://127.0.0.1:9";
  await using site = await openSite(sqlite, { publicUrl, accounts: { nairobi: mpesa.account } });
  const register = () => site.run("urls", "nairobi", "--register", "--phone", "0712 345 678");

  const [first, second] = [await register(), await register()];

  expect(first).toMatchObject({ code: 0, stdout: "C2B: the URLs are registered.\nPull: registered.\n" });
  expect(second).toMatchObject({ code: 0, stdout: expect.stringContaining("Pull: registered before.") });
  const payment = await mpesa.receive({ callbacks: "held" });
  expect(payment.callbacks.map((callback) => callback.raw().url)).toEqual(
    ["c2b-validation", "c2b-confirmation"].map(
      (route) => `${publicUrl}/hooks/nairobi/${mpesa.account.urlSecret}/${route}`,
    ),
  );

  mpesa.faults.revokeCredentials();
  expect(await register()).toMatchObject({ code: 2, stderr: expect.stringContaining("refused our credentials") });
});

describe.for(databases)("on $name", (database) => {
  test("paidonce recover --since books what a stopped server missed, once", async () => {
    await using mpesa = await simulate("mpesa", { seed: 1, callbacks: "dropped" });
    await using mtn = await simulate("mtn-momo", { seed: 2, callbacks: "dropped" });
    const accounts = { nairobi: mpesa.account, kampala: mtn.account };
    await using site = await openSite(database, { publicUrl: "http://127.0.0.1:9", accounts });
    const server = await site.serve();
    const { amount, currency } = mtn.market;
    await callApi(server.url, "POST /v1/orders", { reference: "A", amount, currency });
    await callApi(server.url, "POST /v1/orders", { reference: "B", amount: "100", currency: "KES" });
    // It is killed while the provider holds the call that starts the payment.
    mtn.faults.duringStart(() => server.kill());
    const attempt = { account: "kampala", ...mtn.customer() };
    await expect(
      callApi(server.url, "POST /v1/orders/A/attempts", attempt, { "idempotency-key": "k" }),
    ).rejects.toThrow();
    await mtn.request().pay();
    await mpesa.receive({ reference: "B", amount: "100" });

    const recover = () => site.run("recover", "--since", "1h", "--json");
    const [first, second] = [await recover(), await recover()];

    expect([first.code, second.code]).toEqual([0, 0]);
    expect(first.json.accounts).toMatchObject([
      { account: "nairobi", listed: 1, booked: 1 },
      { account: "kampala", listed: null, lookedUp: 1, booked: 1 },
    ]);
    expect(second.json.accounts).toMatchObject([{ booked: 0 }, { booked: 0 }]);
    const { body } = await callApi((await site.serve()).url, "GET /v1/orders");
    expect(body.data).toMatchObject([{ status: "paid" }, { status: "paid" }]);

    mpesa.faults.down("html");
    expect(await recover()).toMatchObject({ code: 1, stdout: expect.stringContaining("could not be read") });
  });
});
