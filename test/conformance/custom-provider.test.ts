import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, test } from "vitest";
import { createPaidOnce } from "../../src/index.ts";
import { simulate } from "../../src/testing/index.ts";
import { databases, sqlite } from "../support/databases.ts";
import { samplePay } from "./sample-pay.ts";

const KEYS = { apiKey: "sample-api-key-0123", webhookSecret: "sample-webhook-secret" };

test.for(databases)("a provider from outside starts, looks up and counts a payment once ($name)", async (kind) => {
  const paid = (reference?: string) =>
    JSON.stringify({ id: "S1", status: "SUCCESS", amount: 100, reference, echo: KEYS.apiKey });
  const server = createServer(({ url = "", headers }, response) => {
    response.writeHead(headers.authorization === `Bearer ${KEYS.apiKey}` ? 200 : 401).end(paid(url.split("/")[2]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await using database = await kind.create();
  const pay = await createPaidOnce({
    mode: "test",
    logLevel: "silent",
    ...database.settings,
    accounts: { sample: { provider: samplePay, ...KEYS, baseUrl } },
  });
  try {
    await pay.orders.create({ reference: "A", amount: "100", currency: "KES" });
    const { id } = await pay.attempts.create("A", { account: "sample", idempotencyKey: "k", phone: "0712345678" });
    expect(await pay.orders.check("A")).toMatchObject({ status: "paid" });

    const send = async (secret: string) => {
      const headers = { "sample-signature": createHmac("sha256", secret).update(paid(id)).digest("hex") };
      const request = new Request("http://127.0.0.1/hooks/sample", { method: "POST", headers, body: paid(id) });
      return (await pay.hooks.fetch(request)).status;
    };
    expect([await send(KEYS.webhookSecret), await send("another")]).toEqual([200, 401]);
    expect((await pay.payments.list()).data).toMatchObject([{ transactionId: "S1", order: "A" }]);
    expect((await pay.notices.list()).data[0].body).toContain('"echo":"[cut]"');
  } finally {
    await pay.close();
    server.close();
  }
});

test("an account's settings are checked by the compiler, and again at the start", async () => {
  await using database = await sqlite.create();
  await using simulator = await simulate("hmac", { listen: false });
  const common = { mode: "test", logLevel: "silent", ...database.settings } as const;
  const refusals = await Promise.all(
    [
      // @ts-expect-error webhookSecret is missing.
      createPaidOnce({ ...common, accounts: { a: { provider: samplePay, apiKey: "k" } } }),
      // @ts-expect-error apiKey is not text.
      createPaidOnce({ ...common, accounts: { a: { provider: samplePay, ...KEYS, apiKey: 7 } } }),
      // @ts-expect-error No such setting.
      createPaidOnce({ ...common, accounts: { a: { provider: samplePay, ...KEYS, colour: "red" } } }),
      // @ts-expect-error secretKey is missing.
      createPaidOnce({ ...common, accounts: { a: { provider: "paystack" } } }),
      // @ts-expect-error No such provider.
      createPaidOnce({ ...common, accounts: { a: { provider: "paystak", secretKey: "k" } } }),
    ].map((opening) => opening.catch(({ field }) => field)),
  );

  expect(refusals).toEqual(
    ["webhookSecret", "apiKey", "colour", "secretKey", "provider"].map((key) => `accounts.a.${key}`),
  );
  const mixed = await createPaidOnce({
    ...common,
    accounts: {
      simulated: simulator.account,
      custom: { provider: samplePay, ...KEYS, baseUrl: simulator.baseUrl },
      builtIn: { provider: "hmac", secret: "secret" },
    },
  });
  await mixed.close();
});

test("the guide shows the provider that is tested here", () => {
  const read = (path: string) => readFileSync(new URL(path, import.meta.url), "utf8");
  const shown = read("sample-pay.ts").replace("../../src/providers/public.ts", "paidonce/provider");

  expect(read("../../docs/adding-a-provider.md")).toContain(shown);
});
