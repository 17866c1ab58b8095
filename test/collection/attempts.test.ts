import { describe, expect, test } from "vitest";
import { SIMULATED_PROVIDERS } from "../../src/testing/index.ts";
import { TestAccount } from "../conformance/test-account.ts";
import { databases } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

describe.for(databases)("attempts on $name", (database) => {
  test("the same request gives the same attempt, even once it is paid, and another under its key is refused", async () => {
    await using shop = await openShop(database, { simulated: { main: "mpesa" } });
    const counter = new TestAccount(shop);
    const route = `POST /v1/orders/${await counter.order()}/attempts`;
    const [body, key] = [{ account: "main", phone: "0712 345 678" }, { "idempotency-key": "k" }];
    const first = await shop.api(route, body, key);
    await counter.provider.request().pay();

    expect(first).toMatchObject({ status: 201, body: { status: "pending", prompt: expect.stringContaining("PIN") } });
    expect(await shop.api(route, body, key)).toMatchObject({
      status: 200,
      body: { id: first.body.id, status: "succeeded" },
    });
    expect((await shop.api(route, { ...body, phone: "٠٧١٢٣٤٥٦٧٨" }, key)).status).toBe(200);
    expect(await shop.api(route, { ...body, phone: "0722000111" }, key)).toMatchObject({
      status: 409,
      body: { code: "idempotency_key_reused" },
    });
    expect((await shop.api(route, body)).body.code).toBe("invalid_request");
    expect(counter.provider.calls.start).toBe(1);
  });

  test("repeats at the same instant on two nodes start one payment, and all get its page", async () => {
    await using shop = await openShop(database, { simulated: { main: "wave" } });
    const counter = new TestAccount(shop);
    const [reference, terms, other] = [await counter.order(), counter.terms(), await shop.node()];

    const attempts = await Promise.all(
      [shop.pay, other, shop.pay, other].map((node) => node.attempts.create(reference, terms)),
    );

    const { redirectUrl } = counter.provider.request();
    expect(attempts).toMatchObject(Array(4).fill({ id: attempts[0].id, redirectUrl }));
    expect(counter.provider.calls.start).toBe(1);
  });

  test("instalments add up, the last defaults to what is due, and none may ask for more", async () => {
    await using shop = await openShop(database, { simulated: { main: "mpesa" } });
    const counter = new TestAccount(shop);
    const { reference, request } = await counter.sale({ amount: "450" });
    await request.pay();
    await expect(counter.start(reference, { idempotencyKey: "2", amount: "1001" })).rejects.toMatchObject({
      code: "invalid_amount",
    });

    const rest = await counter.start(reference, { idempotencyKey: "2" });
    await rest.pay();

    expect(rest.amount).toBe("1000.00");
    expect(await counter.look(reference)).toMatchObject({ status: "paid", amountPaid: "1450.00" });
  });

  test.for([
    ["paid", "excess"],
    ["cancelled", "unmatched"],
  ])("a %s order starts no attempt, but can follow one", async ([status, kind]) => {
    await using shop = await openShop(database, { simulated: { main: "mtn-momo" } });
    const counter = new TestAccount(shop);
    const { reference, request } = await counter.sale();
    await (status === "paid" ? request.pay() : shop.pay.orders.cancel(reference));
    await counter.look(reference);
    await expect(counter.start(reference, { idempotencyKey: "2" })).rejects.toMatchObject({ code: "order_closed" });

    const own = counter.provider.startedByShop();
    await own.pay({ callbacks: "dropped" });
    const following = { account: "main", idempotencyKey: "3", providerRef: own.providerRef, amount: own.amount };
    await shop.pay.attempts.create(reference, following);
    await shop.clock.advance("60s");

    expect(counter.provider.calls.start).toBe(1);
    expect(await shop.cases()).toMatchObject([{ kind }]);
    await counter.expectTruth();
    await expect(shop.pay.attempts.create(await counter.order(), following)).rejects.toMatchObject({
      code: "provider_ref_taken",
    });
  });

  test("phone numbers are taken as people type them", async () => {
    const simulated = { nairobi: "mpesa", kampala: "mtn-momo" };
    await using shop = await openShop(database, { simulated });
    const typed = [
      ["nairobi", "0712 345 671", "254712345671"],
      ["nairobi", "712345672", "254712345672"],
      ["nairobi", "+254 712-345-673", "254712345673"],
      ["nairobi", "254712345674", "254712345674"],
      ["nairobi", "00254712345675", "254712345675"],
      ["nairobi", "+254 (0)712 345676", "254712345676"],
      ["nairobi", " 0110 345 677 ", "254110345677"],
      ["nairobi", "(+254) 700 000 008", "254700000008"],
      ["nairobi", "\u202d+254 700 000001\u202c", "254700000001"],
      ["nairobi", "\u202a0700 000002\u202c", "254700000002"],
      ["kampala", "0772 123 456", "256772123456"],
      ["kampala", "256772123457", "256772123457"],
    ];
    const counters: Record<string, TestAccount> = {
      nairobi: new TestAccount(shop, "nairobi"),
      kampala: new TestAccount(shop, "kampala"),
    };
    for (const [account, phone, sent] of typed)
      expect((await counters[account].sale({ phone })).request.phone).toBe(sent);

    for (const phone of ["07123", "call me", "0712345678 or 0722000111"])
      await expect(counters.nairobi.sale({ phone }), phone).rejects.toMatchObject({ code: "invalid_phone" });
    await expect(counters.nairobi.sale({ phone: "+256772123456" })).rejects.toMatchObject({ field: "phone" });
  });

  test("what a provider cannot take is refused before it is called, and nothing is saved", async () => {
    const unfit = [
      ["mpesa", "10.50", "KES", "amount"],
      ["mpesa", "250001", "KES", "amount"],
      ["mpesa", "100", "UGX", "currency"],
      ["paystack", "49.99", "NGN", "amount"],
      ["paystack", "100", "UGX", "currency"],
      ["stripe", "1000000", "USD", "amount"],
      ...["wave", "mtn-momo", "airtel-money", "orange-webpay", "orange-sonatel", "paytech", "paydunya"].map(
        (provider) => [provider, "1000", "JPY", "currency"],
      ),
      ["pawapay", "10.50", "KES", "amount"],
    ];
    await using shop = await openShop(database, {
      simulated: Object.fromEntries(unfit.map(([provider]) => [provider, provider])),
    });
    for (const [index, [account, amount, currency, field]] of unfit.entries()) {
      const counter = new TestAccount(shop, account);
      await shop.order(`R${index}`, amount, { currency });

      await expect(counter.start(`R${index}`), `${account} ${amount} ${currency}`).rejects.toMatchObject({ field });
      expect(counter.provider.log).toEqual([]);
      expect((await counter.look(`R${index}`)).attempts).toEqual([]);
    }
  });

  test("a missing publicUrl is our own fault, and not the provider's", async () => {
    await using shop = await openShop(database, { simulated: { main: "mpesa" }, publicUrl: undefined });
    const counter = new TestAccount(shop);
    await expect(counter.start(await counter.order())).rejects.toMatchObject({
      code: "invalid_configuration",
      detail: expect.stringContaining("Set publicUrl"),
    });
    expect(counter.provider.calls.start).toBe(0);
  });

  test("a refusal comes with the provider's reason, and so does its repeat", async () => {
    await using shop = await openShop(database, { simulated: { main: "mpesa" } });
    const counter = new TestAccount(shop);
    await counter.sale({ phone: "0712345678" });
    const reference = await counter.order();

    for (let repeat = 0; repeat < 2; repeat++) {
      await expect(counter.start(reference, { phone: "0712345678" })).rejects.toMatchObject({
        code: "provider_refused",
        detail: expect.stringMatching(/Unable to lock subscriber.*500\.001\.1001/),
      });
    }
    await shop.clock.advance("2m");

    expect(counter.provider.calls.start).toBe(2);
    expect(await counter.look(reference)).toMatchObject({ status: "pending", attempts: [{ status: "failed" }] });
    expect(await shop.events("attempt.failed")).toHaveLength(1);
  });

  test.for(["mpesa", "mtn-momo", "airtel-money", "pawapay"])(
    "%s: after a lost answer and a lost callback, the one prompt's money is found",
    async (provider) => {
      await using shop = await openShop(database, { simulated: { main: provider } });
      const counter = new TestAccount(shop);
      const [reference, terms] = [await counter.order(), counter.terms()];
      counter.provider.faults.loseStartAnswer();
      const attempt = await shop.pay.attempts.create(reference, terms);
      expect(attempt.status).toBe("pending");
      expect(await shop.pay.attempts.create(reference, terms)).toEqual(attempt);

      await counter.provider.request().pay({ callbacks: "dropped" });
      await shop.clock.advance("60s");

      expect(await counter.look(reference)).toMatchObject({ status: "paid", attempts: [{ status: "succeeded" }] });
      expect(counter.provider.calls.start).toBe(1);
    },
  );

  test("no unclear answer to a start fails the attempt, at any provider", async () => {
    const providers = SIMULATED_PROVIDERS.filter((provider) => provider !== "hmac");
    const simulated = Object.fromEntries(providers.map((provider, index) => [`account${index}`, provider]));
    await using shop = await openShop(database, { simulated });
    for (const [account, provider] of Object.entries(simulated)) {
      const counter = new TestAccount(shop, account);
      for (const outage of ["reset", "error", "html", "empty", "cut"] as const) {
        counter.provider.faults.down(outage, { calls: ["start"], times: 1 });
        const { status } = await shop.pay.attempts.create(await counter.order(), counter.terms());
        expect(status, `${provider} ${outage}`).toBe("pending");
      }
      expect(counter.provider.calls.start).toBe(5);
    }
  });

  test("a failure's reason that quotes the callback's URL is shown without its secret", async () => {
    await using shop = await openShop(database, { simulated: { main: "mpesa" } });
    const counter = new TestAccount(shop);
    const { reference, request } = await counter.sale();
    const { url, body, ...rest } = (await request.fail({ cancelled: true, callbacks: "held" })).callback("stk").raw();
    await fetch(url, { ...rest, body: body.replace("Request cancelled by user", `Cannot reach ${url}`) });

    expect((await counter.look(reference)).attempts[0].failure?.reason).toContain("/hooks/main/[cut]/stk");
    await counter.expectNoSecrets();
  });

  test("a start that was certainly not made fails at once", async () => {
    await using shop = await openShop(database, { simulated: { main: "mtn-momo" } });
    const counter = new TestAccount(shop);
    counter.provider.faults.down("html", { calls: ["token"] });

    await expect(counter.sale()).rejects.toMatchObject({ code: "provider_unavailable" });
    expect(counter.provider.calls.start).toBe(0);
  });

  test("without publicUrl, a provider that needs it is not called, and the error names the setting", async () => {
    await using shop = await openShop(database, { simulated: { main: "mpesa" }, publicUrl: undefined });
    const counter = new TestAccount(shop);

    await expect(counter.sale()).rejects.toThrow(/Set publicUrl/);
    expect(counter.provider.log).toEqual([]);
  });
});
