import { createHmac } from "node:crypto";
import { request } from "node:http";
import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { openShop, PARTNER_SECRET } from "../support/shop.ts";

const callback = { transactionId: "T1", reference: "A", amount: "100" };
const partner = (settings = {}) => ({ partner: { provider: "hmac", secret: PARTNER_SECRET, ...settings } });

describe.for(databases)("intake on $name", (database) => {
  test("a forgery gets 401, books nothing, and only a few are kept", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    const answers = await Promise.all(Array.from({ length: 30 }, () => shop.send(callback, { secret: "wrong" })));

    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([401]));
    expect((await shop.send(callback, { account: "nobody" })).status).toBe(404);
    expect(await shop.balances()).toEqual({});
    expect((await shop.pay.notices.list()).data).toEqual([]);
    expect((await shop.pay.notices.rejections()).data).toHaveLength(10);
  });

  test("during a rotation either secret is good", async () => {
    await using shop = await openShop(database, { accounts: partner({ secret: ["new-secret", PARTNER_SECRET] }) });
    expect((await shop.send(callback)).status).toBe(200);
    expect((await shop.send(callback, { secret: "new-secret" })).status).toBe(200);
    expect(await shop.payments()).toHaveLength(1);
  });

  test("an unreadable callback is stored as a case, and fails no other in its batch", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    const bodies = [
      "{not json\u0000",
      { ...callback, transactionId: "T2", amount: "1.005" },
      { ...callback, transactionId: "x".repeat(5000) },
      callback,
    ];

    const answers = await Promise.all(bodies.map((body) => shop.send(body)));
    await shop.send(bodies[0]);

    expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
    expect((await shop.cases()).map(({ kind }) => kind)).toEqual(["unreadable", "unreadable", "unreadable"]);
    expect(await shop.balances()).toEqual({ "provider:partner": "100.00", sales: "-100.00" });
  });

  test("a callback that the database refuses is kept for a person, and fails no other", async () => {
    await using shop = await openShop(database);
    const { store } = shop.app.engine;
    await store.write((queries) =>
      queries
        .insertInto("keys")
        .values({ account: "partner", kind: "transaction", value: "T2", ownerId: "gone" })
        .execute(),
    );

    const answers = await Promise.all(
      ["T1", "T2", "T3"].map((transactionId) => shop.send({ ...callback, transactionId })),
    );

    expect(answers.map(({ status }) => status)).toEqual([200, 200, 200]);
    expect((await shop.payments()).map(({ transactionId }) => transactionId).sort()).toEqual(["T1", "T3"]);
    expect((await shop.cases()).filter(({ kind }) => kind === "unreadable")).toHaveLength(1);
  });

  test("characters that cannot be stored are replaced, and long text costs no payment", async () => {
    await using shop = await openShop(database);
    await shop.send(
      '{"transactionId":"T1","reference":"a\\u0000b\\ud800","amount":"5","currency":"KES","status":"success"}',
    );
    await shop.send({ ...callback, transactionId: "T2", reference: "é".repeat(100_000) });

    expect((await shop.payments()).map(({ reference }) => reference)).toEqual(["a\uFFFDb\uFFFD", "é".repeat(256)]);
  });

  test("a body over 1 MiB gets 413, whether or not it says how long it is", async () => {
    await using shop = await openShop(database);
    const statusFor = (headers: Record<string, string>, sent: number) =>
      new Promise((resolve, reject) => {
        const outgoing = request(
          `${shop.url}/hooks/partner`,
          { method: "POST", headers },
          ({ statusCode }) => (resolve(statusCode), outgoing.destroy()),
        );
        outgoing.on("error", reject).write(Buffer.alloc(sent));
      });

    expect(await statusFor({ "content-length": String(2 ** 20 + 1) }, 1)).toBe(413);
    expect(await statusFor({}, 2 ** 20 + 1)).toBe(413);
    expect(
      (await shop.send(JSON.stringify({ ...callback, currency: "KES", status: "success" }).padEnd(2 ** 20))).status,
    ).toBe(200);
    expect(await shop.payments()).toHaveLength(1);
  });

  test("a sender off the list is held, and read again when the proxy is trusted", async () => {
    await using shop = await openShop(database, { accounts: partner({ allowIps: ["192.0.2.0/24"] }) });
    await shop.order("A");
    expect((await shop.send(callback, { headers: { "x-forwarded-for": "192.0.2.7" } })).status).toBe(200);
    await shop.send(
      { ...callback, transactionId: "T2" },
      { headers: { "x-forwarded-for": "192.0.2.7, 198.51.100.1" } },
    );
    expect(await shop.cases()).toMatchObject([{ kind: "held_notice" }, { kind: "held_notice" }]);
    await shop.app.close();
    await shop.clock.advance("8d");
    await shop.restart();
    expect(await shop.balances()).toEqual({});

    await shop.restart({ trustProxy: ["127.0.0.1"] });

    expect(await shop.payments()).toMatchObject([{ transactionId: "T1", order: "A" }]);
    expect(await shop.cases()).toMatchObject([{ kind: "held_notice", transactionId: "T2" }]);
  });

  test("what was unreadable is read again when its field paths are mended", async () => {
    await using shop = await openShop(database);
    await shop.order("A");
    await shop.send({ id: "T1", reference: "A", amount: "100" });
    expect(await shop.cases()).toMatchObject([{ kind: "unreadable" }]);

    await shop.restart({ accounts: partner({ fields: { transactionId: "id" } }) });

    expect(await shop.pay.orders.get("A")).toMatchObject({ status: "paid" });
    expect(await shop.cases()).toEqual([]);
  });

  test("a stale Wave callback is held until a fresh one proves it", async () => {
    await using shop = await openShop(database, {
      accounts: { dakar: { provider: "wave", webhookSecret: "wave-secret" } },
    });
    await shop.order("A", "5000", { currency: "XOF" });
    const data = {
      id: "cos-1",
      transaction_id: "TW1",
      amount: "5000",
      currency: "XOF",
      client_reference: "A",
      payment_status: "succeeded",
    };
    const body = JSON.stringify({ type: "checkout.session.completed", data });
    const send = (ageSeconds: number) => {
      const time = shop.clock.now() / 1000 - ageSeconds;
      const signature = createHmac("sha256", "wave-secret").update(`${time}${body}`).digest("hex");
      return fetch(`${shop.url}/hooks/dakar`, {
        method: "POST",
        body,
        headers: { "wave-signature": `t=${time},v1=${signature}` },
      });
    };

    expect((await send(301)).status).toBe(200);
    expect(await shop.balances()).toEqual({});
    expect(await shop.cases()).toMatchObject([{ kind: "held_notice", transactionId: "TW1" }]);

    await send(0);
    expect(await shop.balances()).toEqual({ "provider:dakar": "5000", sales: "-5000" });
    expect(await shop.cases()).toEqual([]);
    expect((await shop.pay.notices.list()).data.map(({ outcome }) => outcome)).toEqual(["booked", "confirmed"]);
  });

  test("money of the other mode never credits, and credentials are cut from the notice", async () => {
    const lagos = { provider: "paystack", secretKey: "sk_test_0123456789", baseUrl: "http://127.0.0.1:9" };
    await using shop = await openShop(database, { accounts: { lagos }, workers: false });
    const data = {
      id: 7,
      domain: "live",
      status: "success",
      reference: "A",
      amount: 100,
      currency: "NGN",
      authorization: { authorization_code: "AUTH_abc" },
      metadata: lagos.secretKey,
      log: JSON.stringify({ authorizationCode: "AUTH_abc" }),
    };
    const body = JSON.stringify({ event: "charge.success", data });
    const signature = createHmac("sha512", lagos.secretKey).update(body).digest("hex");
    await fetch(`${shop.url}/hooks/lagos`, { method: "POST", body, headers: { "x-paystack-signature": signature } });

    expect(await shop.balances()).toEqual({});
    expect(await shop.cases()).toMatchObject([{ kind: "wrong_mode", transactionId: "7" }]);
    const [notice] = (await shop.pay.notices.list()).data;
    expect(JSON.parse(notice.body).data).toMatchObject({
      authorization: { authorization_code: "[cut]" },
      metadata: "[cut]",
      log: JSON.stringify({ authorizationCode: "[cut]" }),
    });
  });

  test("a callback replayed a year after its notice was purged changes nothing", async () => {
    const handled: string[] = [];
    await using shop = await openShop(database, {
      subscribers: { shop: { handle: ({ type }) => void handled.push(type) } },
    });
    await shop.order("A");
    await shop.send(callback);
    const waitStopped = async (span: string) => {
      await shop.app.idle();
      await shop.app.close();
      await shop.clock.advance(span);
      await shop.restart();
    };

    await waitStopped("7d");
    expect((await shop.pay.notices.list()).data).toHaveLength(1);
    await waitStopped("358d");
    expect((await shop.pay.notices.list()).data).toEqual([]);
    expect((await shop.pay.jobs.list()).data).toEqual([]);

    await shop.send(callback);
    await shop.clock.advance("1s");
    expect(handled).toEqual(["payment.applied", "order.paid"]);
    expect(await shop.balances()).toEqual({ "provider:partner": "100.00", sales: "-100.00" });
  });

  test("the database itself refuses a second key and any change to a posting", async () => {
    await using shop = await openShop(database);
    await shop.send(callback);
    const { store } = shop.app.engine;
    const run = (statement) => store.write((queries) => statement.execute(queries));

    await expect(
      run(sql`insert into ${store.table("keys")} values ('partner', 'transaction', 'T1', 'other')`),
    ).rejects.toThrow(/unique/i);
    await expect(run(sql`delete from ${store.table("keys")}`)).rejects.toThrow("keys are permanent");
    await expect(run(sql`update ${store.table("postings")} set amount_minor = 1`)).rejects.toThrow(
      "postings are permanent",
    );
    await expect(run(sql`delete from ${store.table("postings")}`)).rejects.toThrow("postings are permanent");
  });
});
