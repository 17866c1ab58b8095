import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";
import { book, compare, csv, DAY, everything, named, PARTNER, type Line } from "./books.ts";

const accounts = { partner: PARTNER };
const A = { id: "A", at: "09:00:00" };
const B = { id: "B", at: "12:00:00", amount: "250.00" };
const C = { id: "C", at: "15:00:00", amount: "70.00" };

describe.for(databases)("comparing on $name", (database) => {
  test("exactly the gaps planted in a month of 10,000 payments are found", { timeout: 120_000 }, async () => {
    await using shop = await openShop(database, { accounts });
    const draws = fc.sample(fc.noBias(fc.integer({ min: 0, max: 999_999 })), { seed: 5, numRuns: 10_000 });
    const [ledger, file, planted]: [Line[], Line[], string[]] = [[], [], []];
    for (const [index, draw] of draws.entries()) {
      const at = new Date(Date.UTC(2027, 1, 1, 1) + index * 240_000).toISOString().slice(0, 19).replace("T", " ");
      const line = { id: `T${index}`, at, amount: `${1 + (draw % 5000)}.50`, reference: `order-${index}` };
      const fault = index > 0 && index < 9999 ? Math.floor(draw / 5000) : -1;
      const refund = { ...line, id: `R${index}`, type: "refund", undoes: line.id };
      const [gap, rows]: [string, Line[]] = (
        [
          [`missing_in_ledger ${line.id}`, [line]],
          [`missing_on_statement ${line.id}`, []],
          [`amount_differs ${line.id}`, [{ ...line, amount: line.amount.replace(".50", ".51") }]],
          [`repeated_on_statement ${line.id}`, [line, line]],
          [`unreadable_row ${line.id}`, [{ ...line, amount: "lots" }]],
          [`refund_not_booked ${refund.id}`, [line, refund]],
        ] as [string, Line[]][]
      )[fault] ?? ["", [line]];
      if (fault !== 0) ledger.push(line);
      if (gap) planted.push(gap);
      file.push(...rows);
    }
    await book(shop, ledger);

    const run = await compare(shop, file.reverse());

    expect(Math.min(...Object.values(run.gapCounts))).toBeGreaterThan(20);
    expect(named(run.gaps)).toEqual(planted.sort());
    expect(named(await shop.cases())).toEqual(planted);
    const { missing_in_ledger, missing_on_statement, amount_differs, unreadable_row } = run.gapCounts;
    expect(run.matched).toBe(10_000 - missing_in_ledger - missing_on_statement - amount_differs - unreadable_row);
    expect(named((await shop.pay.reconciliations.gaps(run.id!, { limit: 1000 })).data)).toEqual(planted);
  });

  test("a run shows both sides and their totals, is stored, and is announced once", async () => {
    await using shop = await openShop(database, { accounts });
    await book(shop, [A], "partner", { fee: { minor: 300n, currency: "KES" } });
    await book(shop, [B, C]);
    const file = [
      { ...A, type: "fee", amount: "2.00" },
      A,
      { ...A, type: "levy", amount: "1.00" },
      { ...B, amount: "205.00" },
    ];

    const { gaps, ...run } = await compare(shop, file, { date: DAY });

    expect(run).toMatchObject({
      matched: 1,
      gapCount: 2,
      from: "2027-02-27T21:00:00.000Z",
      to: "2027-02-28T21:00:00.000Z",
    });
    expect(run.totals).toEqual([
      {
        currency: "KES",
        statement: { count: 2, payments: "305.00", fees: "3.00", refunds: "0.00" },
        ledger: { count: 3, payments: "420.00", fees: "3.00", refunds: "0.00" },
      },
    ]);
    expect(gaps).toMatchObject([
      {
        kind: "amount_differs",
        statement: { line: 5, amount: "205.00" },
        ledger: { amount: "250.00" },
        case: { state: "open" },
      },
      { kind: "missing_on_statement", statement: null, ledger: { amount: "70.00", time: "2027-02-28T12:00:00.000Z" } },
    ]);
    expect(await shop.pay.reconciliations.get(run.id!)).toEqual(run);

    const before = await everything(shop);
    await compare(shop, file, { date: DAY });
    expect(await everything(shop)).toEqual(before);
    expect((await shop.events("reconciliation.completed")).map(({ data }) => data)).toEqual([{ reconciliation: run }]);
    expect((await shop.pay.reconciliations.list({ date: DAY })).data).toHaveLength(2);
    expect((await shop.pay.reconciliations.list({ date: "2027-02-27" })).data).toEqual([]);
  });

  test("cases close when a callback, a refund or a later file explains them", async () => {
    await using shop = await openShop(database, { accounts });
    await book(shop, [B, C]);
    const refund = { id: "R", at: "16:00:00", type: "refund", undoes: "B", amount: "50.00" };
    const damaged = { id: "2.2E+11", at: "15:00:00" };
    await compare(shop, [A, { ...B, amount: "1.00" }, damaged, refund], { date: DAY });
    expect(await shop.cases()).toHaveLength(5);

    await shop.send({ transactionId: "A", amount: "100.00" });
    const [payment] = (await shop.pay.payments.list({ q: "B" })).data;
    await shop.pay.refunds.create(payment!.id, { idempotencyKey: "1", amount: "50.00", transactionId: "R" });
    expect(named(await shop.cases())).toEqual(["amount_differs B", "missing_on_statement C", "unreadable_row null"]);

    expect(await compare(shop, [A, B, C, refund], { date: DAY })).toMatchObject({ matched: 3, gaps: [] });
    expect(await shop.cases()).toEqual([]);
    // The callback came today, but yesterday's statement has shown its payment.
    expect((await compare(shop, [], { date: "2027-03-01" })).gaps).toEqual([]);
  });

  test("no case opens for a payment that was booked after the run looked for it", async () => {
    await using shop = await openShop(database, { accounts });
    const { booker } = shop.app.engine;
    const bookAll = booker.bookAll.bind(booker);
    booker.bookAll = async (inputs) => {
      if (inputs[0]?.type === "openCase") await shop.send({ transactionId: "A", amount: "100.00" });
      return bookAll(inputs);
    };

    expect((await compare(shop, [A])).gaps).toMatchObject([{ kind: "missing_in_ledger", case: null }]);
    expect(await shop.cases()).toEqual([]);
  });

  test("near midnight, a payment is missing only once both days lack it", async () => {
    await using shop = await openShop(database, { accounts });
    const [crossed, lost, kept] = [
      { id: "X", at: "2027-02-27 23:59:58" },
      { id: "L", at: "2027-02-27 23:59:00" },
      { id: "K", at: "2027-02-27 23:58:00" },
    ];
    await book(shop, [crossed, lost, kept, A]);

    expect((await compare(shop, [kept], { date: "2027-02-27" })).gaps).toEqual([]);
    const next = await compare(shop, [{ ...crossed, at: "00:00:03" }, A], { date: DAY });

    expect([next.matched, named(next.gaps)]).toEqual([2, ["missing_on_statement L"]]);
    expect(named((await compare(shop, [kept], { date: "2027-02-27" })).gaps)).toEqual(["missing_on_statement L"]);
  });

  test("a file that states no period covers only the time between its rows", async () => {
    await using shop = await openShop(database, { accounts });
    await book(shop, [A, B, C, { id: "D", at: "18:00:00" }]);

    const run = await compare(shop, [A, C]);

    expect(named(run.gaps)).toEqual(["missing_on_statement B"]);
    expect(run.warnings).toEqual([expect.stringContaining("not looked for: 1")]);
  });

  test("a file in one currency says nothing of the others", async () => {
    await using shop = await openShop(database, { accounts });
    await book(shop, [A]);
    await book(shop, [B], "partner", { money: { minor: 5n, currency: "USD" } });

    expect(await compare(shop, [A], { date: DAY })).toMatchObject({
      gaps: [],
      warnings: [expect.stringContaining("all in KES")],
    });
  });

  test("too many gaps of a kind are one case, and all are stored", async () => {
    await using shop = await openShop(database, { accounts });
    const lines = Array.from({ length: 2500 }, (_, index) => ({ ...A, id: `T${index}` }));
    const { id } = await compare(shop, [...lines, lines[0]!]);
    await compare(shop, lines);

    expect(await shop.cases()).toMatchObject([
      { kind: "missing_in_ledger", transactionId: null, facts: { count: 2500 } },
    ]);
    const found = [];
    for (
      let page, after;
      (page = await shop.pay.reconciliations.gaps(id!, { after, limit: 700, kind: "missing_in_ledger" })).next;
      after = page.next
    ) {
      found.push(...page.data.map(({ transactionId }) => transactionId));
    }
    expect(found).toEqual(lines.map((line) => line.id));

    await compare(shop, lines, { repair: true });
    expect(await shop.cases()).toEqual([]);
  });

  test("a file that fails late leaves nothing behind", async () => {
    await using shop = await openShop(database, { accounts });
    const rows = csv(Array.from({ length: 3000 }, (_, index) => ({ ...A, id: `T${index}` })));
    const file = Buffer.concat([rows, Buffer.from("\nZ,03/04/2027 10:00:00,1.00,,payment,")]);

    for (const repair of [false, true]) {
      await expect(shop.pay.reconciliations.upload("partner", file, { repair })).rejects.toMatchObject({
        code: "unreadable_statement",
      });
    }

    expect(await everything(shop)).toEqual({ payments: [], cases: [], postings: [] });
    for (const table of ["gaps", "reconciliations"] as const) {
      expect(await shop.app.engine.store.read.selectFrom(table).select("id").execute()).toEqual([]);
    }
  });
});
