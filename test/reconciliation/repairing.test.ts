import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { listingStatement } from "../../src/reconciliation/listing-statement.ts";
import { reconcile } from "../../src/reconciliation/run.ts";
import { databases } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";
import { book, compare, csv, DAY, everything, named, PARTNER, upload } from "./books.ts";
import { sample, samples } from "../statements/samples.ts";

const accounts = { partner: PARTNER };
const A = { id: "A", at: "09:00:00", reference: "1042" };
const B = { id: "B", at: "12:00:00", amount: "250.00" };
const C = { id: "C", at: "15:00:00", amount: "70.00" };

describe.for(databases)("repairing on $name", (database) => {
  test("a repair gives a payment that was booked by its id alone the reference of its row, and so its order", async () => {
    await using shop = await openShop(database, { accounts: { partner: { ...PARTNER, claims: "all" } } });
    await shop.order("1042");
    for (const transactionId of ["A", "B"])
      await shop.pay.payments.create({ account: "partner", transactionId, amount: "100", currency: "KES" });
    const file = [A, { ...B, reference: "1042" }].map((line) => ({ ...line, at: "2027-03-01 12:00:00" }));

    await compare(shop, file);
    await compare(shop, file, { repair: true, preview: true });
    expect(await shop.pay.orders.get("1042")).toMatchObject({ status: "pending" });
    await compare(shop, file, { repair: true });

    expect(await shop.pay.orders.get("1042")).toMatchObject({ status: "paid" });
    expect(await shop.payments()).toMatchObject([
      { amount: "100.00", order: "1042", receipt: "confirmed" },
      { amount: "250.00", order: "1042", receipt: "confirmed" },
    ]);
    expect((await shop.cases()).map(({ kind }) => kind)).toEqual(["excess"]);
  });

  test.for([
    ["2027-03-01T00:00:00Z", "other"],
    ["2027-02-28T12:00:00Z", "unmatched"],
  ])("a listed payment with no time is history if its whole day is before since (%s)", async ([since, state]) => {
    await using shop = await openShop(database, { accounts: { partner: { ...PARTNER, claims: "all", since } } });
    const { account } = shop.app.client("partner");
    const day = { from: Date.parse("2027-02-28T00:00:00Z"), to: Date.parse("2027-03-01T00:00:00Z") };
    const row = { kind: "received", transactionId: "A", money: { minor: 100n, currency: "KES" } } as const;
    const statement = await listingStatement(account, () => Readable.from([[row]]), day);

    await reconcile(shop.app.engine, account, statement, { actor: { name: "clerk", note: null }, repair: true });

    expect(await shop.payments()).toMatchObject([{ transactionId: "A", state }]);
  });

  test("a repair from an M-Pesa file books the sale, skips an own transfer and reports an unknown row", async () => {
    await using shop = await openShop(database, { accounts: {}, simulated: { main: "mpesa" } });
    const file = [
      "Receipt No,Completion Time,Details,Transaction Status,Paid In (KSHs),Withdrawn (KSHs),Balance (KSHs)",
      "TZD1AA0003,01/01/2027 18:00:00,Overdraft Drawdown,Completed,700.00,0.00,700.00",
      'TZD1AA0002,01/01/2027 17:00:00,Organization Funds Transfer,Completed,"50,000.00",0.00,"50,000.00"',
      'TZD1AA0002,01/01/2027 17:00:00,Organization Funds Transfer,Completed,0.00,"-50,000.00",0.00',
      "TZD1AA0001,01/01/2027 12:00:00,Pay Bill from 2547****001 - TEST BUYER Acc. S-1,Completed,1200.00,0.00,1200.00",
    ];

    const { gaps } = await upload(shop, file.join("\n"), { repair: true });

    expect(await shop.payments()).toMatchObject([{ transactionId: "TZD1AA0001", amount: "1200.00" }]);
    expect(named(gaps)).toEqual(["unreadable_row TZD1AA0003"]);
  });

  test("a repair books payments, summed fees and refunds under the operator's name, as its preview said", async () => {
    await using shop = await openShop(database, { accounts });
    await book(shop, [B, C]);
    const file = [
      { id: "R", at: "16:00:00", type: "refund", undoes: "A", amount: "40.00" },
      { id: "R2", at: "16:00:00", type: "refund", undoes: "unknown", amount: "1.00" },
      { ...A, type: "fee", amount: "2.00" },
      A,
      { ...A, type: "levy", amount: "0.50" },
      { ...A, type: "levy", amount: "0.50" },
      { ...B, amount: "260.00" },
      { ...C, at: "18:00:00", type: "fee", amount: "1.00" },
    ];
    const before = await everything(shop);

    const preview = await compare(shop, file, { repair: true, preview: true });
    expect([await everything(shop), await shop.events(), (await shop.pay.reconciliations.list()).data]).toEqual([
      before,
      [],
      [],
    ]);
    const run = await shop.pay
      .as("clerk")
      .reconciliations.upload("partner", csv(file), { repair: true, note: "outage" });

    expect(run.booked).toEqual({
      ...{ payments: 1, fees: 2, refunds: 1, heldBack: 0 },
      totals: [{ currency: "KES", count: 1, payments: "100.00", fees: "3.50", refunds: "40.00" }],
    });
    expect(preview).toMatchObject({ id: null, booked: run.booked, gapCount: 5 });
    expect(named(run.gaps)).toEqual(["amount_differs B", "missing_on_statement C", "refund_not_booked R2"]);
    expect(await shop.balances()).toEqual({ "provider:partner": "376.50", other: "-380.00", fees: "3.50" });
    expect((await shop.payments()).at(-1)).toMatchObject({
      source: "statement",
      fee: "2.50",
      paidAt: "2027-02-28T06:00:00.000Z",
    });
    const acts = await shop.app.engine.store.read.selectFrom("acts").selectAll().execute();
    expect(acts).toMatchObject([{ actor: "clerk", action: "statement.repair", note: "outage" }]);
  });

  test.for([
    {
      since: undefined,
      warning: "first start, 2027-03-01T09:00:00.000Z: 3.",
      states: ["unmatched", "unmatched", "applied", "unmatched"],
      cases: ["unmatched Old", "unmatched Ours", "unmatched TopUp"],
    },
    {
      since: "2027-03-01T09:00:00Z",
      warning: "2027-03-01T09:00:00.000Z, count as dealt with: 3.",
      states: ["other", "other", "other", "unmatched"],
      cases: ["unmatched Ours"],
    },
  ])("history tops up no wallet, and is shown unless since is set ($since)", async ({ since, ...expected }) => {
    await using shop = await openShop(database, { accounts: { partner: { ...PARTNER, claims: "all", since } } });
    await shop.order("1042");
    await shop.order("wallet", null);
    const file = [
      { id: "Old", at: "2026-12-01 10:00:00", reference: "shipped-long-ago" },
      { id: "TopUp", at: "2026-12-01 11:00:00", reference: "wallet" },
      { id: "Recent", at: "2027-03-01 11:59:59", reference: "1042" },
      { id: "Ours", at: "2027-03-01 12:00:00", reference: "typo" },
    ];

    const preview = await compare(shop, file, { repair: true, preview: true });
    const run = await compare(shop, file, { repair: true });

    const warnings = [expect.stringContaining(expected.warning)];
    expect([preview.warnings, run.warnings, run.matched]).toEqual([warnings, warnings, 4]);
    const booked = await shop.payments();
    const payments = file.map(({ id }) => booked.find(({ transactionId }) => transactionId === id)!);
    expect(payments.map(({ state }) => state)).toEqual(expected.states);
    expect(named(await shop.cases())).toEqual(expected.cases);
    expect(await shop.events("case.opened")).toHaveLength(expected.cases.length);
    expect(await shop.events("payment.applied")).toHaveLength(since ? 0 : 1);

    await shop.pay.payments.assign(payments[1]!.id, { order: "wallet" });
    expect(await shop.pay.orders.get("wallet")).toMatchObject({ amountPaid: "100.00" });
    expect(await shop.pay.ledger.verify()).toEqual([]);
  });

  test("overlapping files, also on two nodes at once, book each payment once", async () => {
    await using shop = await openShop(database, { accounts });
    const other = await shop.node();
    await Promise.all([
      compare(shop, [A, B], { repair: true }),
      other.reconciliations.upload("partner", csv([B, C]), { repair: true }),
    ]);
    const before = await everything(shop);

    for (const file of [
      [A, B],
      [B, C],
      [A, B, C],
    ]) {
      expect(await compare(shop, file, { repair: true })).toMatchObject({ gaps: [], booked: { payments: 0 } });
    }
    expect(await everything(shop)).toEqual(before);
    expect(await shop.balances()).toEqual({ "provider:partner": "420.00", other: "-420.00" });
  });

  test("a repair holds back a row that looks like a booked payment, and one whose rows disagree", async () => {
    await using shop = await openShop(database, { accounts });
    await book(shop, [A, B]);
    const respelt = [
      { ...A, id: "A2", at: "20:00:00" },
      { ...B, id: "B2", at: "13:00:00" },
    ];
    const another = { ...A, id: "N", reference: "1043" };

    const run = await compare(shop, [...respelt, another, another, C, { ...C, amount: "71.00" }], {
      repair: true,
      date: DAY,
    });

    expect(run.booked).toMatchObject({ payments: 1, heldBack: 3 });
    expect((await shop.payments()).map(({ transactionId }) => transactionId)).toEqual(["A", "B", "N"]);
    expect(run.gaps[0]).toMatchObject({
      kind: "missing_in_ledger",
      transactionId: "A2",
      detail: expect.stringContaining("looks like A,"),
    });
  });

  test("a refund that an operator recorded stands for one of the statement's, not two", async () => {
    await using shop = await openShop(database, { accounts });
    await book(shop, [A]);
    await shop.pay.refunds.create((await shop.payments())[0]!.id, { idempotencyKey: "1", amount: "10.00" });
    const refunds = ["R1", "R2"].map((id) => ({ ...A, id, type: "refund", undoes: "A", amount: "10.00" }));

    expect(named((await compare(shop, [A, ...refunds])).gaps)).toEqual(["refund_not_booked R2"]);
    expect(await shop.payments()).toMatchObject([{ amountRefunded: "10.00" }]);
  });

  test.for(samples)(
    "the $name sample, older than the account, is missing and then booked",
    async ({ provider, text, labels, options }) => {
      const settings = provider === "mpesa" ? { shortCode: "600000" } : {};
      await using shop = await openShop(database, { accounts: {}, simulated: { main: { provider, ...settings } } });
      const currency = options.currency ?? undefined;

      const first = await upload(shop, text, { currency });
      const ids = labels.payments.map(({ transactionId }: { transactionId: string }) => transactionId);
      expect(
        first.gaps.filter(({ kind }) => kind === "missing_in_ledger").map(({ transactionId }) => transactionId),
      ).toEqual(ids);
      expect(await shop.payments()).toEqual([]);

      const run = await upload(shop, text, { currency, repair: true });
      expect(run).toMatchObject({ matched: ids.length, booked: { payments: ids.length } });
      // A refund that names no payment, or has no id, needs a person.
      expect(run.gaps.filter(({ kind }) => kind !== "refund_not_booked")).toEqual([]);
      expect(run.booked?.refunds).toBe(
        labels.refunds.filter((refund: { originalTransactionId?: string }) => refund.originalTransactionId).length,
      );
      expect(named((await shop.cases()).filter(({ kind }) => kind !== "unmatched"))).toEqual(named(run.gaps));
      for (const { statement, ledger } of run.totals)
        expect([ledger.payments, ledger.fees]).toEqual([statement.payments, statement.fees]);

      const before = await everything(shop);
      await upload(shop, text, { currency, repair: true });
      expect(await everything(shop)).toEqual(before);
      expect(await shop.pay.ledger.verify()).toEqual([]);
    },
  );

  test("another merchant's file is refused, and so is a repair from one that does not add up", async () => {
    await using shop = await openShop(database, {
      accounts: { partner: PARTNER, second: { ...PARTNER, secret: "another-secret-0123456789" } },
      simulated: { main: { provider: "mpesa", shortCode: "600000" } },
    });
    const { text } = sample("mpesa");
    await book(shop, [A], "second");
    const before = await everything(shop);

    await expect(upload(shop, text.replace("Code:,600000", "Code:,1600000"))).rejects.toMatchObject({
      code: "foreign_statement",
    });
    await expect(compare(shop, [A, B], { repair: true })).rejects.toMatchObject({ code: "foreign_statement" });
    const edited = text.replace("Completed,80.00", "Completed,8000.00");
    await expect(upload(shop, edited, { repair: true })).rejects.toThrow("rows add up to 25300.50 KES");
    expect(await everything(shop)).toEqual(before);
    expect((await upload(shop, edited)).warnings).toEqual([expect.stringContaining("17380.50 KES")]);
  });

  test("Wave's checkout is matched by its session, whatever its id", async () => {
    await using shop = await openShop(database, { accounts: {}, simulated: { main: "wave" } });
    await book(shop, [{ id: "OTHERSPELLING", at: "2026-03-02 10:30:11" }], "main", {
      providerRef: "cos-kns9twgbvmsu0",
      money: { minor: 5000n, currency: "XOF" },
    });
    const file = sample("wave").text.split("\n").slice(0, 2).join("\n");

    expect(await upload(shop, file, { repair: true })).toMatchObject({
      matched: 1,
      gaps: [],
      booked: { payments: 0, fees: 1 },
    });
    expect(await shop.payments()).toMatchObject([{ transactionId: "OTHERSPELLING", fee: "50" }]);
  });

  test("Paystack's reversed row is a refund to record, and not a missing payment", async () => {
    await using shop = await openShop(database, {
      accounts: {},
      simulated: { main: { provider: "paystack", claims: "attempts" } },
    });
    await book(shop, [{ id: "9900000314", at: "2026-03-02 10:05:12" }], "main", {
      money: { minor: 2500000n, currency: "NGN" },
    });
    const [header, , row = ""] = sample("paystack").text.split("\n");
    const file = `${header}\n${row.replace("success", "reversed")}`;

    expect(named((await upload(shop, file, { date: "2026-03-02", repair: true })).gaps)).toEqual([
      "refund_not_booked 9900000314",
    ]);
    await shop.pay.refunds.create((await shop.payments())[0]!.id, { idempotencyKey: "1", amount: "100.00" });

    expect(await shop.cases()).toEqual([]);
    expect((await upload(shop, file, { date: "2026-03-02" })).gaps).toEqual([]);
  });
});
