import { text } from "node:stream/consumers";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { openShop, type Shop } from "../support/shop.ts";
import { compare, DAY, everything, named, PARTNER, pause, upload } from "./books.ts";

const accounts = { partner: PARTNER };
const TILL = { accounts: {}, simulated: { main: { provider: "mpesa", tillNumber: "700111" } } };
const TODAY = { date: "2027-03-01" };
const NOON = `${DAY}T12:00:00+03:00`;

function enter(shop: Shop, transactionId: string, more = {}) {
  return shop.pay.payments.create({ account: "partner", transactionId, amount: "100.00", currency: "KES", ...more });
}

function mpesaFile(...rows: [receipt: string, time: string, reference?: string][]) {
  const lines = rows.map(
    ([receipt, time, reference = ""]) =>
      `${receipt},01/03/2027 ${time},Pay Bill from 25470****001 - A B Acc. ${reference},Completed,100.00,0.00,0.00`,
  );
  return [
    "Receipt No,Completion Time,Details,Transaction Status,Paid In (KSHs),Withdrawn (KSHs),Balance (KSHs)",
    ...lines,
  ].join("\n");
}

/** A prompt is paid, no callback comes, and the lookup proves it without a receipt. */
async function payUnannounced(shop: Shop, references: string[]) {
  const ids = [];
  for (const reference of references) {
    await shop.order(reference);
    const terms = { account: "main", phone: "254700000001", idempotencyKey: "1" };
    ids.push((await shop.pay.attempts.create(reference, terms)).id);
    await shop.simulators.main!.request().pay({ callbacks: "dropped" });
    await shop.clock.advance("1s");
  }
  shop.simulators.main!.faults.down("error", { calls: "listing" });
  await shop.clock.advance("2m");
  expect((await shop.payments()).map(({ receipt }) => receipt)).toEqual(references.map(() => "none"));
  return ids;
}

async function exported(shop: Shop) {
  const { body } = await shop.pay.exports.download("payments");
  return Papa.parse<Record<string, string>>(await text(body), { header: true, skipEmptyLines: true });
}

describe.for(databases)("statements and provisional payments on $name", (database) => {
  test("a plain run confirms a push by its attempt's code, and books nothing new", async () => {
    await using shop = await openShop(database, { accounts: {}, simulated: { main: "mpesa" } });
    const [code] = await payUnannounced(shop, ["1042"]);
    const file = mpesaFile(["TAB1CD2EF3", "12:00:20", code], ["TAB1CD2EF4", "12:00:40", "other"]);

    const preview = await upload(shop, file, { ...TODAY, preview: true, repair: true });
    expect(preview).toMatchObject({ matched: 1, linked: 1, booked: { payments: 1 } });
    expect(await shop.payments()).toMatchObject([{ transactionId: null }]);
    const run = await upload(shop, file, TODAY);

    expect([run.matched, run.linked, named(run.gaps)]).toEqual([1, 1, ["missing_in_ledger TAB1CD2EF4"]]);
    expect(await shop.payments()).toMatchObject([{ transactionId: "TAB1CD2EF3", order: "1042", receipt: "confirmed" }]);
  });

  test("a plain run confirms an entry under another spelling, and one that a row stands for on its order", async () => {
    await using shop = await openShop(database, { accounts: { partner: { ...PARTNER, claims: "all" } } });
    for (const reference of ["1", "2"]) await shop.order(reference);
    await enter(shop, "ab 12.", { order: "1", paidAt: NOON });
    await enter(shop, "MISTYPED", { order: "2", paidAt: NOON });
    const file = [
      { id: "AB-12", at: "12:00:00" },
      { id: "CD-34", at: "12:05:00", reference: "2" },
    ];

    expect(await compare(shop, file, { date: DAY })).toMatchObject({ matched: 2, linked: 2, gaps: [] });

    expect(await shop.payments()).toMatchObject([
      { transactionId: "AB-12", receipt: "confirmed" },
      { transactionId: "CD-34", receipt: "inferred" },
    ]);
    expect(await shop.balances()).toEqual({ "provider:partner": "200.00", sales: "-200.00" });
    expect(await compare(shop, file, { date: DAY })).toMatchObject({ matched: 2, linked: 0, gaps: [] });
  });

  test("the row with an entry's id confirms it, though an earlier row fits its order", async () => {
    await using shop = await openShop(database, { accounts: { partner: { ...PARTNER, claims: "all" } } });
    await shop.order("1");
    await enter(shop, "R2", { order: "1", paidAt: NOON });
    const file = ["R1", "R2"].map((id) => ({ id, at: "12:00:00", reference: "1" }));

    await compare(shop, file, { date: DAY });

    expect(await shop.payments()).toMatchObject([{ transactionId: "R2", receipt: "confirmed" }]);
    expect(named(await shop.cases())).toEqual(["missing_in_ledger R1"]);
  });

  test("a row with another amount is a gap, and only a repair corrects the entry", async () => {
    await using shop = await openShop(database, { accounts });
    await shop.order("1", "15000.00");
    await enter(shop, "A", { order: "1", amount: "15000.00", paidAt: NOON });
    const row = { id: "A", at: "12:00:00", amount: "1500.00" };
    const file = [{ ...row, type: "fee", amount: "5.00" }, row];

    expect(named((await compare(shop, file, { date: DAY })).gaps)).toEqual(["amount_differs A"]);
    const before = await everything(shop);
    const preview = await compare(shop, file, { date: DAY, repair: true, preview: true });
    const disagreeing = await compare(shop, [row, { ...row, amount: "150.00" }], { repair: true });
    expect(disagreeing.booked).toMatchObject({ heldBack: 1 });
    expect((await everything(shop)).postings).toEqual(before.postings);
    const run = await compare(shop, file, { date: DAY, repair: true });

    expect(run).toMatchObject({ matched: 1, gaps: [], booked: { payments: 0, fees: 1 } });
    expect(preview.booked).toEqual(run.booked);
    expect(await shop.pay.orders.get("1")).toMatchObject({ status: "partially_paid", amountPaid: "1500.00" });
    expect(await shop.cases()).toMatchObject([{ kind: "corrected", order: "1" }]);
    expect(await shop.balances()).toEqual({ "provider:partner": "1495.00", sales: "-1500.00", fees: "5.00" });
  });

  test("a repair replaces an entry that was typed in another currency", async () => {
    await using shop = await openShop(database, { accounts });
    await enter(shop, "A", { currency: "USD", paidAt: NOON });
    const file = [{ id: "A", at: "12:00:00" }];

    expect(named((await compare(shop, file, { date: DAY })).gaps)).toEqual(["amount_differs A"]);
    expect((await compare(shop, file, { date: DAY, repair: true })).gaps).toEqual([]);

    expect((await exported(shop)).data).toMatchObject([{ currency: "KES", receipt: "confirmed" }]);
    expect(await shop.cases()).toEqual([]);
  });

  test("the row of a voided entry is missing in the ledger, and a repair books it", async () => {
    await using shop = await openShop(database, { accounts });
    await shop.pay.payments.void((await enter(shop, "A", { paidAt: NOON })).id);
    const file = [{ id: "A", at: "12:00:00" }];

    await compare(shop, file, { date: DAY });
    expect(named(await shop.cases())).toEqual(["missing_in_ledger A"]);

    expect(await compare(shop, file, { date: DAY, repair: true })).toMatchObject({ gaps: [], booked: { payments: 1 } });
    expect(await shop.balances()).toEqual({ "provider:partner": "100.00", other: "-100.00" });
  });

  test("a plain run confirms a recorded refund along with the entry that it refunds", async () => {
    await using shop = await openShop(database, { accounts: { partner: { ...PARTNER, claims: "all" } } });
    await shop.order("1");
    const { id } = await enter(shop, "MISTYPED", { order: "1", paidAt: NOON });
    await shop.pay.refunds.create(id, { idempotencyKey: "1", amount: "40.00" });
    const file = [
      { id: "R", at: "13:00:00", type: "refund", undoes: "A", amount: "40.00" },
      { id: "A", at: "12:00:00", reference: "1" },
    ];

    expect((await compare(shop, file, { date: DAY })).gaps).toEqual([]);

    expect(await shop.pay.payments.get(id)).toMatchObject({ refunds: [{ transactionId: "R", receipt: "inferred" }] });
    expect(await shop.balances()).toEqual({ "provider:partner": "60.00", sales: "-60.00" });
  });

  test("at a till, a repair books a row that fits two pushes, and only the unpaired push is missing", async () => {
    await using shop = await openShop(database, TILL);
    await payUnannounced(shop, ["1", "2"]);
    const first: [string, string] = ["TAB1CD2EF3", "12:00:20"];

    const run = await upload(shop, mpesaFile(first), { ...TODAY, repair: true });

    expect(run).toMatchObject({ matched: 1, booked: { payments: 1, heldBack: 0 }, totals: [{ ledger: { count: 2 } }] });
    expect(await shop.cases()).toMatchObject([{ kind: "missing_on_statement", order: "2" }]);
    const { data, meta } = await exported(shop);
    expect(meta.fields?.slice(-2)).toEqual(["id", "receipt"]);
    expect(data).toMatchObject([
      { order: "1", transactionId: "TAB1CD2EF3", receipt: "inferred" },
      { order: "2", transactionId: "", receipt: "none", providerRef: expect.stringContaining("ws_CO") },
    ]);

    const whole = await upload(shop, mpesaFile(first, ["TAB1CD2EF4", "12:00:30"]), { ...TODAY, repair: true });
    expect(whole).toMatchObject({ matched: 2, gaps: [], totals: [{ ledger: { count: 2, payments: "200.00" } }] });
    expect(await shop.cases()).toEqual([]);
    expect(await shop.balances()).toEqual({ "provider:main": "200.00", sales: "-200.00" });
    expect((await shop.pay.reconciliations.calendar({ account: "main" })).data[0].days[0]).toMatchObject({
      payments: 2,
    });
  });

  test("a row that only looks like an entry is booked, and the entry is missing until it is voided", async () => {
    await using shop = await openShop(database, { accounts });
    await shop.order("1");
    const { id } = await enter(shop, "FORGED", { order: "1", paidAt: NOON });
    const file = [{ id: "STRANGER", at: "12:00:00" }];

    const run = await compare(shop, file, { date: DAY, repair: true });
    expect(run.booked).toMatchObject({ payments: 1, heldBack: 0 });
    expect(await shop.cases()).toMatchObject([{ kind: "missing_on_statement", payment: id, order: "1" }]);
    await shop.pay.payments.void(id);

    expect(await shop.cases()).toEqual([]);
    expect(await compare(shop, file, { date: DAY })).toMatchObject({ gaps: [], totals: [{ ledger: { count: 1 } }] });
    expect((await exported(shop)).data).toMatchObject([{ transactionId: "STRANGER", receipt: "confirmed" }]);
  });

  test("an entry with no time is missing once every day that it can be from has been compared", async () => {
    await using shop = await openShop(database, {
      accounts: { partner: { ...PARTNER, since: "2027-02-27T21:00:00Z" } },
    });
    await enter(shop, "A");
    await shop.clock.advance("10m");

    expect((await compare(shop, [], TODAY)).gaps).toEqual([]);
    expect(named((await compare(shop, [], { date: DAY })).gaps)).toEqual(["missing_on_statement A"]);
    expect((await compare(shop, [], { date: "2027-03-02" })).gaps).toEqual([]);

    await shop.send({ transactionId: "A", amount: "100.00" });
    expect(await shop.cases()).toEqual([]);
  });

  test("the daily job opens a case for an entry made after its day was compared, or whose week is never covered", async () => {
    await using shop = await openShop(database, {
      accounts: { partner: { ...PARTNER, since: "2027-02-20T00:00:00Z" } },
    });
    const missing = async () => named((await shop.cases()).filter(({ kind }) => kind.startsWith("missing")));
    await compare(shop, [{ id: "SHOWN", at: "09:00:00" }], { date: DAY });
    await enter(shop, "SHOWN", { paidAt: NOON });
    await enter(shop, "LATE", { paidAt: NOON });
    await enter(shop, "TIMELESS");
    expect(await missing()).toEqual([]);

    await pause(shop, "1d");
    await compare(shop, [], TODAY);
    expect(await missing()).toEqual(["missing_on_statement LATE"]);
    const late = (await shop.cases()).find(({ kind }) => kind === "missing_on_statement");
    await shop.pay.cases.resolve(late!.id, { note: "The portal has it" });
    await pause(shop, "3d");

    expect(await missing()).toEqual(["missing_on_statement TIMELESS"]);
  });
});
