import { describe, expect, test } from "vitest";
import { newAttemptCode } from "../../src/domain/attempt-code.ts";
import { HOUR, MINUTE } from "../../src/domain/time.ts";
import { orangeSonatel } from "../../src/providers/orange-sonatel/index.ts";
import { attemptOf, bodyOf, CODE, money, NOW, scriptedAccount } from "./scripted-account.ts";

const urlSecret = "0123456789abcdef";
const SETTINGS = { urlSecret, clientId: "id", clientSecret: "s", merchantCode: 900001, merchantName: "Marché d'été" };
const TOKEN = [200, { access_token: "token", expires_in: 300 }];
const ATTEMPT = { money: money(2500, "XOF"), providerRef: CODE };

const open = (...replies) => scriptedAccount(orangeSonatel, SETTINGS, TOKEN, ...replies);
const row = (transactionId, changes) => ({
  transactionId,
  status: "SUCCESS",
  type: "MERCHANT_PAYMENT",
  reference: CODE,
  amount: { value: 2500, unit: "XOF" },
  partner: { idType: "CODE", id: "900001" },
  createdAt: "2026-03-04T22:00:00.000Z",
  ...changes,
});

test("an attempt's code in the metadata outranks a reference that is not ours", () => {
  const reference = newAttemptCode(() => 7);
  const body = bodyOf(row("MP1", { reference: "5b1c7e20", metadata: { reference } }));

  expect(orangeSonatel.read(body, null)).toMatchObject([{ reference }]);
});

describe("starts", () => {
  test("makes a single-use code under a plain name", async () => {
    const api = await open([200, { qrId: "q", qrCode: "UE5H", deepLink: "https://om.example.com/q" }]);
    const started = await api.start(ATTEMPT);

    expect(started).toMatchObject({ redirectUrl: "https://om.example.com/q", qrCode: "UE5H" });
    expect(started.providerRef).toBeUndefined();
    expect(JSON.parse(api.requests[1].body)).toMatchObject({
      code: "900001",
      name: "Marche d ete",
      amount: { value: 2500, unit: "XOF" },
      reference: CODE,
      restrictions: { isSingleUse: true },
    });
  });

  test("a 400 is a refusal, and a request still in progress is not", async () => {
    const api = await open([400, { code: "2000", detail: "Bad code" }], [500, { code: "51", detail: "In progress" }]);

    await expect(api.start(ATTEMPT)).rejects.toMatchObject({ name: "Refusal", message: "Bad code" });
    await expect(api.start(ATTEMPT)).rejects.toMatchObject({ name: "NoAnswer" });
  });
});

test.for([
  [9, "amount"],
  [10, undefined],
])("a start for %i XOF is refused at %s", ([francs, field]) => {
  expect(orangeSonatel.start.refuse(attemptOf({ money: money(francs, "XOF") }))?.field).toBe(field);
});

describe("lookups", () => {
  test("a search has a content type, and no filter by type", async () => {
    const api = await open([200, []]);
    await api.ask(ATTEMPT);

    expect(api.requests[1].query).toEqual({ reference: CODE, size: "500" });
    expect(api.requests[1].headers["content-type"]).toBe("application/json");
  });

  test.for([undefined, "NEW_KIND"])("a row of type %s books nothing and fails nothing", async (type) => {
    const api = await open([200, [row("MP1", { type })]], [200, [row("MP1", { type, status: "FAILED" })]]);

    expect(await api.ask(ATTEMPT)).toMatchObject([{ kind: "alert", id: "MP1" }, { kind: "pending" }]);
    expect(await api.ask(ATTEMPT)).toEqual([{ kind: "pending" }]);
  });

  test("gives every payment under the reference, and no other", async () => {
    const api = await open([
      200,
      [
        row("MP1"),
        row("MP2", { status: "FAILED" }),
        row("MP3"),
        row("MP4", { reference: `${CODE}2` }),
        row("MP5", { partner: { idType: "CODE", id: "900002" } }),
        row("CI6", { type: "CASHIN" }),
      ],
    ]);
    const readings = await api.ask(ATTEMPT);

    expect(readings.map(({ transactionId }) => transactionId)).toEqual(["MP1", "MP3"]);
    expect(readings.filter(({ providerRef }) => providerRef)).toEqual([]);
  });

  test.for([
    [[], 34, { kind: "pending" }],
    [[], 35, { kind: "failed" }],
    [["FAILED"], 1, { kind: "failed", retryable: true }],
    [["FAILED", "ACCEPTED"], 600, { kind: "pending" }],
  ])("%j after %i minutes is %j", async ([statuses, minutes, report]) => {
    const api = await open([200, { content: statuses.map((status) => row(status, { status })) }]);

    expect(await api.ask({ ...ATTEMPT, createdAt: NOW - minutes * MINUTE })).toMatchObject([report]);
  });

  test("a hint cannot credit the attempt with another payment", async () => {
    const api = await open([200, [row("MP1", { reference: "other" })]], [200, [row("MP1", { reference: null })]]);
    const hint = { kind: "received", transactionId: "MP1", reference: CODE };

    expect(await api.ask(ATTEMPT, hint)).toMatchObject([{ reference: "other" }]);
    expect(await api.ask(ATTEMPT, hint)).toMatchObject([{ providerRef: "MP1" }]);
  });

  test("a hint that the search has not caught up with stays pending", async () => {
    const api = await open([200, []], [200, [row("MP1")]]);

    expect(await api.ask(ATTEMPT, { kind: "received", transactionId: "MP2" })).toMatchObject([
      { transactionId: "MP1" },
      { kind: "pending" },
    ]);
  });

  test("a payment that the shop started is found by the shop's reference", async () => {
    const api = await open([200, [row("MP1", { reference: "CMD-1" })]]);

    expect(await api.ask({ providerRef: "CMD-1", followed: true })).toMatchObject([
      { kind: "received", reference: "CMD-1" },
    ]);
    expect(api.requests[1].query.reference).toBe("CMD-1");
  });
});

describe("sweeps", () => {
  test("a sweep skips payouts, and gives a row with no type to a person", async () => {
    const api = await open([200, [row("CI1", { type: "CASHIN" }), row("MP2", { type: undefined })]], [200, []]);

    expect(await api.sweep(NOW - HOUR)).toMatchObject([{ kind: "alert", id: "MP2" }]);
  });

  test("a row with no time is given none", async () => {
    const api = await open([200, [row("MP1", { createdAt: undefined })]], [200, []]);

    expect(await api.sweep(NOW - HOUR)).toMatchObject([{ kind: "received", occurredAt: null }]);
  });

  test("reads past a short page, and past a bad row", async () => {
    const api = await open([200, [row("MP1"), row("MP2", { amount: {} })]], [200, [row("MP3")]], [200, []]);

    expect(await api.sweep(NOW - HOUR)).toMatchObject([
      { transactionId: "MP1", occurredAt: NOW - 30 * MINUTE },
      { kind: "alert", id: "MP2" },
      { transactionId: "MP3" },
    ]);
    expect(api.requests[3].query).toMatchObject({ page: "2", fromDateTime: "2026-03-04T21:30:00.000Z" });
  });

  test("a full page that repeats is an error, not the end", async () => {
    const full = [200, Array.from({ length: 500 }, (_, index) => row(`MP${index}`))];

    await expect((await open(full, full)).sweep(NOW - HOUR)).rejects.toThrow("same page");
  });
});

test("registers the URL, and keeps its secret out of a refusal", async () => {
  const api = await open([201, ""], [400, { detail: `Bad URL /${urlSecret}/collection` }]);

  expect(await orangeSonatel.register(api.account, {})).toHaveLength(1);
  expect(JSON.parse(api.requests[1].body)).toMatchObject({
    code: "900001",
    callbackUrl: `https://pay.example.com/hooks/shop/${urlSecret}/collection`,
  });
  await expect(orangeSonatel.register(api.account, {})).rejects.toThrow("Bad URL /…/collection");
});
