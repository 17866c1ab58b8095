import { hash } from "node:crypto";
import { describe, expect, test } from "vitest";
import * as schemas from "../../src/reports/schemas.ts";
import { amountsIn } from "../../src/reports/amounts.ts";
import { describeMoney } from "../../src/domain/money.ts";
import { databases } from "../support/databases.ts";
import { openShop, type Shop } from "../support/shop.ts";

const PHONE = "254700000107";

/** Books what M-Pesa would report of a paybill payment. */
async function receive(
  shop: Shop,
  transactionId: string,
  reference: string,
  shillings: number,
  phone: string | null = null,
) {
  const money = { minor: BigInt(shillings * 100), currency: "KES" };
  const reading = { kind: "received", transactionId, reference, typed: true, money, payer: { phone } } as const;
  await shop.app.engine.booker.book({ type: "row", account: "nairobi", source: "listing", reading });
  await shop.clock.advance("1s");
  return (await shop.payments()).at(-1)!;
}

async function found(shop: Shop, q: string) {
  const { payments, orders } = schemas.SearchResult.parse(
    (await shop.api(`GET /v1/search?q=${encodeURIComponent(q)}`)).body,
  );
  expect((await shop.pay.payments.list({ q })).data).toEqual(payments.map(({ matched, ...payment }) => payment));
  return [
    ...payments.map(({ transactionId, matched }) => `${transactionId} ${matched.join()}`),
    ...orders.map(({ reference, matched }) => `#${reference} ${matched.join()}`),
  ];
}

describe.for(databases)("on $name", (database) => {
  const open = () => openShop(database, { simulated: { nairobi: "mpesa" }, workers: false });

  test("a search finds receipts and references as they are typed", async () => {
    await using shop = await open();
    await shop.order("INV-1042");
    await shop.order("INV-1043");
    const { id } = await receive(shop, "TAB1CD2EF3", "inv 1042", 100);
    const stray = await receive(shop, "TAB2", "for Rice", 7);
    await shop.pay.refunds.create(id, { amount: "1", transactionId: "TAB1REV001", idempotencyKey: "1" });

    for (const q of [" tab1cd2ef3 ", "TAB1 CD2 EF3", id, "tab1rev001"])
      expect(await found(shop, q)).toEqual(["TAB1CD2EF3 receipt", "#INV-1042 receipt"]);
    expect(await found(shop, "inv1042")).toEqual(["TAB1CD2EF3 reference", "#INV-1042 reference"]);
    expect(await found(shop, "inv-104")).toEqual(["#INV-1042 reference", "#INV-1043 reference"]);
    expect(await found(shop, "forrice")).toEqual(["TAB2 reference"]);
    await shop.pay.payments.assign(stray.id, { order: "INV-1043" });
    expect(await found(shop, "FOR rice")).toEqual(["TAB2 reference", "#INV-1043 reference"]);
    for (const q of ["%", "' or 1=1 --", "\u{1F600}", "*", "9".repeat(255)]) expect(await found(shop, q)).toEqual([]);
  });

  test("a search finds a phone number however it was typed, hashed or masked", async () => {
    await using shop = await open();
    await shop.order("prompted");
    const attempt = await shop.pay.attempts.create("prompted", {
      account: "nairobi",
      phone: PHONE,
      idempotencyKey: "1",
    });
    const spellings = [
      PHONE,
      hash("sha256", PHONE, "hex"),
      "25470****107",
      "07****107",
      "2547*****107",
      "25470****108",
    ];
    for (const [index, phone] of spellings.entries()) await receive(shop, `T${index}`, "", 1, phone);
    const byPhone = [
      "T1 phone",
      "T0 phone",
      "T4 phone_masked",
      "T3 phone_masked",
      "T2 phone_masked",
      "#prompted phone",
    ];

    for (const q of ["0700 000 107", "+254 700-000-107", "700000107", "00254700000107", "+254 (0)700 000107"])
      expect(await found(shop, q)).toEqual(byPhone);
    expect(await found(shop, "\u202dtel:+254\u00a0700000107\u202c")).toEqual(byPhone);
    expect(await found(shop, "25470****108")).toEqual(["T5 phone_masked"]);
    expect(await found(shop, "+2348000000107")).toEqual([]);
    for (const q of [attempt.id, attempt.providerRef!]) expect(await found(shop, q)).toEqual(["#prompted receipt"]);

    await shop.simulators.nairobi.request().pay({ callbacks: "dropped" });
    await shop.pay.orders.check("prompted");
    expect(await found(shop, "0700000107")).toEqual(["null phone", ...byPhone]);
  });

  test("a search by amount puts references first, and pages without a gap or a repeat", async () => {
    await using shop = await open();
    await shop.order("1450", "1450");
    await shop.order("unpaid", "1450");
    await shop.order("francs", "1450", { currency: "XOF" });
    await receive(shop, "T1", "1450", 1450);
    for (const receipt of ["T2", "T3", "T4"]) await receive(shop, receipt, "", 1450);
    await receive(shop, "T5", "", 14.5);

    expect(await found(shop, "Ksh 1,450.00")).toEqual([
      "T4 amount",
      "T3 amount",
      "T2 amount",
      "T1 amount",
      "#unpaid amount",
      "#1450 amount",
    ]);
    expect(await found(shop, "1.450 FCFA")).toEqual(["#francs amount"]);
    expect(await shop.pay.insight.search({ q: "1450", limit: 1 })).toMatchObject({
      payments: [{ transactionId: "T1", matched: ["reference", "amount"] }],
      orders: [{ reference: "1450" }],
      hasMore: true,
    });

    const paged = async (filter: object) => {
      const receipts = [];
      for (let after: string | undefined, hasMore = true; hasMore;) {
        const page = await shop.pay.payments.list({ ...filter, limit: 1, after });
        receipts.push(...page.data.map(({ transactionId }) => transactionId));
        [after, hasMore] = [page.next ?? undefined, page.hasMore];
      }
      return receipts;
    };
    expect(await paged({ q: "1450" })).toEqual(["T1", "T4", "T3", "T2"]);
    expect(await paged({ q: "1450", state: "unmatched" })).toEqual(["T4", "T3", "T2"]);
    expect(await paged({ q: "1450", order: "1450" })).toEqual(["T1"]);
    expect(await paged({ q: "1450", account: "partner" })).toEqual([]);
    expect(await paged({ account: "nairobi" })).toEqual(["T5", "T4", "T3", "T2", "T1"]);
    expect(await paged({ account: "nairobi", state: "applied" })).toEqual(["T1"]);
  });

  test("suggestions come with their reasons, the likeliest first", async () => {
    await using shop = await open();
    await shop.order("old", "250");
    await shop.order("wallet", null);
    await receive(shop, "T0", "wallet", 5, hash("sha256", PHONE, "hex"));
    await shop.clock.advance("3d");
    await shop.order("INV-1042", "250");
    await shop.order("prompted", "250");
    await shop.pay.attempts.create("prompted", { account: "nairobi", phone: PHONE, idempotencyKey: "1" });
    await shop.order("INV-1025", "999");
    await shop.order("unrelated", "999");
    await shop.order("INV-1026", "250", { currency: "NGN" });
    await shop.order("INV-1027", "250");
    await shop.pay.orders.cancel("INV-1027");
    await shop.clock.advance("30m");
    const { id } = await receive(shop, "T1", "inv 1024", 250, hash("sha256", PHONE, "hex"));
    const suggested = async (payment: string) =>
      (await shop.pay.insight.suggestions(payment)).data.map(({ order, reasons }) => [order.reference, ...reasons]);

    expect(await suggested(id)).toEqual([
      ["prompted", "same_phone", "same_amount", "near_in_time"],
      ["INV-1042", "similar_reference", "same_amount", "near_in_time"],
      ["wallet", "same_phone"],
      ["INV-1025", "similar_reference", "near_in_time"],
      ["old", "same_amount"],
    ]);
    await shop.clock.advance("1d");
    await shop.order("INV-1024", "250");
    expect((await suggested(id))[0]).toEqual(["INV-1024", "same_reference", "same_amount"]);
    await shop.pay.payments.assign(id, { order: "old" });
    expect(await suggested(id)).toEqual([]);
    const wordy = await receive(shop, "T2", "pay inv1025 thanks", 1);
    expect(await suggested(wordy.id)).toEqual([["INV-1025", "similar_reference"]]);
    expect(await suggested((await receive(shop, "T3", "", 2)).id)).toEqual([]);
  });
});

test.for([
  ["1450", ["1450.00 KES", "1450 XOF", "1450.000 TND"]],
  ["1 450,50", ["1450.50 KES", "1450.500 TND"]],
  ["1,450", ["1450.00 KES", "1450 XOF", "1450.000 TND", "1.450 TND"]],
  ["Ksh. 1,450.5", ["1450.50 KES"]],
  ["kes1450/=", ["1450.00 KES"]],
  ["1.250.000 F CFA", ["1250000 XOF"]],
  ["0700000107", []],
  ["TAB1450", []],
  ["14,50,0", []],
] as const)("%s is read as %j", ([typed, meant]) => {
  expect(amountsIn(typed, ["KES", "XOF", "TND"]).map(describeMoney)).toEqual(meant);
});
