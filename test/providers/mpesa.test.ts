import { describe, expect, test } from "vitest";
import { DAY, HOUR } from "../../src/domain/time.ts";
import { mpesa } from "../../src/providers/mpesa/index.ts";
import { databases } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";
import { attemptOf, bodyOf, CODE, money, NOW, scriptedAccount } from "./scripted-account.ts";

const URL_SECRET = "0123456789abcdef";
const PAYBILL = { urlSecret: URL_SECRET, shortCode: 600000, passkey: "key", accessToken: async () => "own" };
const TILL = { ...PAYBILL, tillNumber: 5100000 };
const REQUEST = { money: money(145000, "KES"), phone: "254700000101", providerRef: "ws_CO_1" };
const ACCEPTED = [200, { CheckoutRequestID: "ws_CO_1", ResponseCode: "0" }];
const ROW = {
  transactionId: "TC1",
  trxDate: "2026-03-05T01:00:00+03:00",
  msisdn: 700000101,
  billreference: "ord 7",
  amount: "20",
};

const open = (...replies) => scriptedAccount(mpesa, PAYBILL, ...replies);
const read = (route, body, settings = PAYBILL) => mpesa.read(bodyOf(body, route), mpesa.settings.parse(settings));
const entries = (key, values) => Object.entries(values).map(([name, Value]) => ({ [key]: name, Value }));
const result = (values) => ({
  Result: { ResultCode: 0, TransactionID: "TC9", ResultParameters: { ResultParameter: entries("Key", values) } },
});
const push = (values, ResultCode = 0) => ({
  Body: {
    stkCallback: { CheckoutRequestID: "ws_CO_1", ResultCode, CallbackMetadata: { Item: entries("Name", values) } },
  },
});
const pulled = (rows, more) => [200, { ResponseCode: "1000", Response: [rows], ...more }];

describe("callbacks", () => {
  test("a push names its request, its payer and its time in Nairobi", () => {
    const body = push(
      { PhoneNumber: 254700000101, TransactionDate: 20260305013000, MpesaReceiptNumber: "TC1", Amount: "5.00" },
      "0",
    );

    expect(read("stk", body)).toEqual([
      {
        kind: "received",
        transactionId: "TC1",
        providerRef: "ws_CO_1",
        money: money(500, "KES"),
        payer: { phone: "254700000101" },
        occurredAt: NOW,
      },
    ]);
  });

  test.for([
    [4999, "pending"],
    [1037, "failed"],
    ["NEW", "failed"],
  ])("a push with code %j is %s", ([code, kind]) => {
    expect(read("stk", push({}, code))).toMatchObject([{ kind, providerRef: "ws_CO_1" }]);
  });

  test.for([
    [{ Amount: 5 }, /MpesaReceiptNumber/],
    [{ Amount: 0, MpesaReceiptNumber: "TC1" }, /zero/],
  ])("cannot read a paid push with %j", ([values, message]) => {
    expect(() => read("stk", push(values))).toThrow(message);
  });

  test.for([
    ["600000", { kind: "received", typed: true, payer: { phone: "2547*****126", name: "Amani" } }],
    ["5100000", { kind: "received" }],
    ["600999", { kind: "alert", about: "unexplained", id: "TC1", money: money(269700, "KES") }],
  ])("a till's confirmation for %s", ([BusinessShortCode, expected]) => {
    const body = {
      TransID: "TC1",
      TransAmount: "2697.0",
      BusinessShortCode,
      MSISDN: "2547 ***** 126",
      FirstName: "Amani",
    };

    expect(read("c2b-confirmation", body, TILL)).toMatchObject([expected]);
  });

  test.for([
    [{}, ["received"]],
    [{ TransactionStatus: "Declined" }, ["failed"]],
    [{ TransactionStatus: "Authorized" }, ["pending"]],
    [{ CreditPartyName: "600999 - Other" }, ["alert"]],
    [{ CreditPartyName: undefined }, ["alert"]],
    [{ DebitPartyName: "600000 - Shop", CreditPartyName: "600999 - Supplier" }, []],
    [{ ReasonType: "Business Payment to Customer via API" }, []],
  ])("a status result with %j", ([changes, kinds]) => {
    const parties = { DebitPartyName: "254700000101 - Amani", CreditPartyName: "600000 - Shop" };
    const body = result({ ...parties, TransactionStatus: "Completed", ReceiptNo: "TC1", Amount: 150, ...changes });

    expect(read("status-result", body).map(({ kind }) => kind)).toEqual(kinds);
  });

  test.for([
    ["600000 - Shop", "refunded"],
    ["600999 - Other", "alert"],
  ])("a reversal out of %s is %s", ([DebitPartyPublicName, kind]) => {
    const body = result({ OriginalTransactionID: "TC1", Amount: 150, DebitPartyPublicName });

    expect(read("reversal-result", body)).toMatchObject([{ kind, transactionId: "TC9" }]);
  });

  test("a timeout says nothing, whatever its body, and a body needs its route", () => {
    expect(read("timeout", "not JSON")).toEqual([]);
    expect(() => read(null, {})).toThrow(/c2b-confirmation/);
  });

  test("a validation gets its own reply", () => {
    expect(mpesa.acknowledge("c2b-validation").body).toBe('{"ResultCode":"0","ResultDesc":"Accepted"}');
    expect(mpesa.acknowledge("stk").body).toBe('{"ResultCode":0,"ResultDesc":"Success"}');
  });
});

describe("starting", () => {
  test.for([
    [PAYBILL, "CustomerPayBillOnline", "600000", true],
    [TILL, "CustomerBuyGoodsOnline", "5100000", false],
  ])("prompts the phone (%#)", async ([settings, TransactionType, PartyB, codeTravels]) => {
    const api = await scriptedAccount(mpesa, settings, ACCEPTED);

    expect(await api.start(REQUEST)).toMatchObject({ providerRef: "ws_CO_1" });
    expect(mpesa.start.codeTravels(api.account.settings)).toBe(codeTravels);
    expect(JSON.parse(api.requests[0].body)).toEqual({
      BusinessShortCode: "600000",
      Timestamp: "20260305013000",
      Password: btoa("600000key20260305013000"),
      TransactionType,
      Amount: 1450,
      PartyA: "254700000101",
      PartyB,
      PhoneNumber: "254700000101",
      CallBackURL: `https://pay.example.com/hooks/shop/${URL_SECRET}/stk/${CODE}`,
      AccountReference: CODE,
      TransactionDesc: "Payment",
    });
  });

  test("renews a token that another one cancelled", async () => {
    const settings = { ...PAYBILL, accessToken: undefined, consumerKey: "id", consumerSecret: "secret" };
    const token = (access_token) => [200, { access_token, expires_in: "3599" }];
    const api = await scriptedAccount(
      mpesa,
      settings,
      token("old"),
      [404, { errorCode: "404.001.03" }],
      token("new"),
      ACCEPTED,
    );
    await api.start(REQUEST);

    const basic = `Basic ${btoa("id:secret")}`;
    expect(api.requests.map(({ headers }) => headers.authorization)).toEqual([
      basic,
      "Bearer old",
      basic,
      "Bearer new",
    ]);
  });

  test.for([
    [400, "400.002.02", { name: "Refusal", message: "No" }],
    [500, "500.001.1001", { name: "Refusal" }],
    [500, "500.003.02", { trouble: "throttled" }],
    [500, "500.003.1001", { name: "NoAnswer", unsent: false }],
  ])("tells whether %i %s can still be paid", async ([status, errorCode, expected]) => {
    const api = await open([status, { errorCode, errorMessage: "No" }]);

    await expect(api.start(REQUEST)).rejects.toMatchObject(expected);
  });

  test.for([
    [{ money: money(25000000, "KES") }, undefined],
    [{ money: money(25000100, "KES") }, "amount"],
    [{ money: money(150, "KES") }, "amount"],
    [{ money: money(100, "UGX") }, "currency"],
    [{ phone: "256700000101" }, "phone"],
  ])("a request that the provider cannot take is refused by its field (%#)", ([changes, field]) => {
    expect(mpesa.start.refuse(attemptOf({ ...REQUEST, ...changes }), mpesa.settings.parse(PAYBILL))?.field).toBe(field);
  });
});

describe("lookups", () => {
  test("a paid push has no receipt and no amount", async () => {
    const api = await open([200, { CheckoutRequestID: "ws_CO_1", ResultCode: "0" }]);

    expect(await api.ask(REQUEST)).toEqual([{ kind: "received", providerRef: "ws_CO_1" }]);
  });

  test.for([
    [[200, { ResultCode: "1032" }], "failed"],
    ...["26", "1031", "1036", "2026"].map((ResultCode) => [[200, { ResultCode }], "failed"]),
    [[200, { ResultCode: "4999" }], "pending"],
    [[200, { ResultCode: "7777" }], "pending"],
    [[500, { errorCode: "500.001.1001", errorMessage: "The transaction is being processed" }], "pending"],
  ])("%j is %s", async ([reply, kind]) => {
    expect(await (await open(reply)).ask(REQUEST)).toMatchObject([{ kind }]);
  });

  test.for(["Wrong credentials", "Merchant does not exist"])("%s is not mistaken for a wait", async (errorMessage) => {
    const api = await open([500, { errorCode: "500.001.1001", errorMessage }]);

    await expect(api.ask(REQUEST)).rejects.toMatchObject({ trouble: "unauthorized" });
  });

  test("a hint cannot credit an attempt with another push", async () => {
    const api = await open([200, { ResultCode: "0" }]);

    expect(await api.ask({ providerRef: null }, { kind: "received", providerRef: "ws_CO_2" })).toBeNull();
  });
});

describe("Pull", () => {
  test("reads pages by row offset until no row is new", async () => {
    const rows = [
      { ...ROW, transactionId: "TC2", amount: "-5" },
      { ...ROW, transactionId: "TC3" },
    ];
    const api = await open(pulled([ROW]), pulled(rows), pulled(rows));

    expect(await api.sweep(NOW - HOUR)).toMatchObject([
      {
        transactionId: "TC1",
        reference: "ord 7",
        typed: true,
        payer: { phone: "254700000101" },
        occurredAt: NOW - HOUR / 2,
      },
      { kind: "alert", id: "TC2" },
      { transactionId: "TC3" },
    ]);
    const window = { ShortCode: "600000", StartDate: "2026-03-05 00:30:00", EndDate: "2026-03-05 01:30:00" };
    expect(api.requests.map(({ body }) => JSON.parse(body))).toEqual(
      ["0", "1", "3"].map((OffSetValue) => ({ ...window, OffSetValue })),
    );
  });

  test("no page is asked for past TotalRecords", async () => {
    const api = await open(pulled([ROW], { TotalRecords: 2 }), pulled([{ ...ROW, transactionId: "TC2" }]));

    expect(await api.sweep(NOW - HOUR)).toHaveLength(2);
    expect(api.requests).toHaveLength(2);
  });

  test("asks for no more than 48 hours", async () => {
    const api = await open([200, { ResponseCode: "1001" }]);

    expect(await api.sweep(NOW - 7 * DAY)).toEqual([]);
    expect(JSON.parse(api.requests[0].body).StartDate).toBe("2026-03-03 01:31:00");
  });

  test("an error under HTTP 200 is not an empty window", async () => {
    await expect((await open([200, { ResponseCode: "500" }])).sweep(NOW - HOUR)).rejects.toThrow(/code 500/);
  });

  test("a listing with fewer rows than its TotalRecords is an error", async () => {
    const api = await open(pulled([ROW], { TotalRecords: 2 }), pulled([]));

    await expect(api.sweep(NOW - HOUR)).rejects.toThrow(/1 of its 2/);
  });
});

test("two tills push under one head office's number, and each sweeps its own store", async () => {
  const till = (tillNumber) => ({ provider: "mpesa", headOfficeNumber: "600100", tillNumber });
  await using shop = await openShop(databases[0], { simulated: { east: till("700111"), west: till("700112") } });
  for (const [account, simulator] of Object.entries(shop.simulators)) {
    await shop.order(account);
    await shop.pay.attempts.create(account, { account, idempotencyKey: "1", phone: "254712000101" });
    await simulator.receive({ callbacks: "dropped" });
  }
  await shop.clock.advance("6m");

  expect((await shop.payments()).map(({ account }) => account).sort()).toEqual(["east", "west"]);
});

describe("setting up", () => {
  test("a refusal to register Pull gives its reason", async () => {
    const api = await open([200, { ResponseCode: "0" }], [200, { "Response Description": "Unknown number" }]);

    await expect(mpesa.register(api.account, { phone: "0700000101" })).rejects.toThrow("Pull: Unknown number");
  });

  test.for(["Response Status", "ResponseStatus"])("registers the C2B URLs, and Pull by its %s", async (key) => {
    const api = await open([200, { ResponseCode: "00000000" }], [200, { [key]: "1001" }]);

    expect(await mpesa.register(api.account, { phone: "\u202d(+254) 700 000 101" })).toEqual([
      "C2B: the URLs are registered.",
      "Pull: registered before.",
    ]);
    expect(api.requests.map(({ body }) => JSON.parse(body))).toMatchObject([
      { ResponseType: "Completed", ConfirmationURL: expect.stringMatching(/\/c2b-confirmation$/) },
      { RequestType: "Pull", NominatedNumber: "254700000101" },
    ]);
  });

  test("a refusal does not repeat the URL's secret", async () => {
    const api = await open([400, { errorCode: "400.003.02", errorMessage: `Invalid URL /${URL_SECRET}/` }]);

    await expect(mpesa.register(api.account, {})).rejects.toThrow("Invalid URL /…/");
  });

  test.for([
    ["https://pay.example.com/hooks/nairobi", "live", false],
    ["https://pay.example.com/hooks/M-Pesa", "live", true],
    ["https://executive.example.com/hooks/nairobi", "live", true],
    ["https://a1.ngrok-free.app/hooks/nairobi", "live", true],
    ["http://pay.example.com/hooks/nairobi", "live", true],
    ["http://127.0.0.1/hooks/mpesa", "test", false],
  ])("%s in %s mode is refused: %s", ([url, mode, refused]) => {
    expect(mpesa.refuseUrl(url, mode) !== null).toBe(refused);
  });

  test.for([
    [{}, undefined],
    [{ consumerKey: "id" }, "consumerSecret"],
    [{ consumerSecret: "secret" }, "consumerKey"],
    [{ passkey: "key" }, "consumerKey"],
    [{ headOfficeNumber: 600100 }, "tillNumber"],
    [{ shortCode: "60 00" }, "shortCode"],
  ])("settings with %j are refused at %s", ([changes, key]) => {
    const parsed = mpesa.settings.safeParse({ urlSecret: URL_SECRET, shortCode: 600000, ...changes });

    expect(parsed.error?.issues[0].path[0]).toBe(key);
  });
});
