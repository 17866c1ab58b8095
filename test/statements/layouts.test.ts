import { expect, test } from "vitest";
import { parse } from "yaml";
import { statementLayoutSchema } from "../../src/statements/layout.ts";
import { LAYOUTS, readAll, sample, samples } from "./samples.ts";

const at = (time: string) => Date.parse(time);

function changed(name: string, from: string | RegExp = "", to = "") {
  const { text, options } = sample(name);
  return readAll(text.replace(from, to), options);
}

test("every built-in layout passes the schema, and is the one chosen for some sample", async () => {
  const layouts = Object.values(LAYOUTS).flat();
  for (const layout of layouts) expect(statementLayoutSchema.parse(layout)).toEqual(layout);
  const chosen = await Promise.all(samples.map(async ({ text, options }) => (await readAll(text, options)).layout));
  expect(new Set(chosen)).toEqual(new Set(layouts.map(({ name }) => name)));
});

test("an M-Pesa file gives all that a report needs, and its own facts", async () => {
  const { rows, ...facts } = await changed("mpesa");
  expect(rows[0]).toEqual({
    kind: "payment",
    line: 8,
    transactionId: "UC20CGK9P5",
    providerRef: null,
    reference: "1045",
    typed: true,
    money: { minor: 8000n, currency: "KES" },
    occurredAt: at("2026-03-02T23:58:51+03:00"),
    precision: "second",
    payer: { phone: "25470****008", name: "DALILA MADEUP", email: null },
  });
  expect(rows[2]).toMatchObject({ kind: "fee", transactionId: "UC2P21ZUU0", label: "pay bill charge" });
  expect(facts).toMatchObject({
    merchantNumbers: ["600000"],
    period: { from: at("2026-03-02T00:00+03:00"), to: at("2026-03-03T00:00+03:00") },
    span: { from: at("2026-03-02T00:12:09+03:00"), to: at("2026-03-02T23:58:52+03:00") },
    totals: [
      { direction: "in", declared: { minor: 1738050n }, agrees: true },
      { direction: "out", declared: { minor: 1649325n }, agrees: true },
    ],
  });
});

test("an edited amount no longer adds up to the file's total", async () => {
  expect((await changed("mpesa", "Completed,80.00", "Completed,800.00")).totals[0]).toMatchObject({
    counted: { minor: 1810050n },
    agrees: false,
  });
  expect((await changed("orange-sonatel")).totals).toMatchObject([{ declared: { minor: 98850n }, agrees: true }]);
  expect((await changed("orange-sonatel", ",75000,", ",76000,")).totals).toMatchObject([{ agrees: false }]);
});

test.for([
  ["mpesa", "600000", "600001"],
  ["orange-sonatel", "770000001", "770000002"],
] as const)("two %s statements pasted together name both merchants", async ([name, first, second]) => {
  const { text, options } = sample(name);
  const once = await readAll(text, options);
  const twice = await readAll(text + text.replaceAll(first, second), options);
  expect(twice.merchantNumbers).toEqual([first, second]);
  expect(twice.rows.map(({ kind }) => kind)).toEqual([...once.rows, ...once.rows].map(({ kind }) => kind));
  expect(twice.totals.map(({ agrees }) => agrees)).toEqual(once.totals.map(() => true));
});

test("what a customer types never changes what a row is", async () => {
  const { rows } = await changed("mpesa", "DALILA MADEUP Acc. 1045", "MMF CHARGE LTD Acc. Reversal");
  expect(rows[0]).toMatchObject({ kind: "payment", transactionId: "UC20CGK9P5" });
});

test("a date without a time is marked, and read in the account's zone", async () => {
  const { rows } = await changed("airtel-money");
  expect(rows[0]).toMatchObject({ occurredAt: at("2026-03-02T00:00+01:00"), precision: "day" });
});

test("Airtel names the merchant in each payment", async () => {
  expect((await changed("airtel-money")).merchantNumbers).toEqual(["70009999"]);
  expect((await changed("airtel-money", "MR,70009999", "MR,70008888")).merchantNumbers).toEqual([
    "70008888",
    "70009999",
  ]);
});

test("the first layout that fits is used, so a user's own can replace a built-in one", async () => {
  const { text, options } = sample("paystack-payout");
  const own = { name: "own", columns: { transactionId: "Reference", time: "Transaction Date", amount: "Amount Due" } };
  expect((await readAll(text, { ...options, currency: "NGN", layouts: [own, ...options.layouts] })).layout).toBe("own");
});

test("Wave's refund is in full, under its payment's id and session", async () => {
  expect((await changed("wave")).rows.find(({ kind }) => kind === "refund")).toMatchObject({
    transactionId: null,
    originalTransactionId: "T_4BID8FABWWLF4XMA",
    providerRef: "cos-kns9twgbvmsu0",
    inFull: true,
  });
});

test("a refund without an id is only mentioned", async () => {
  const mentions = async (...change: Parameters<typeof changed>) =>
    (await changed(...change)).rows.filter(({ kind }) => kind === "refund_mention");
  expect(await mentions("paystack", "success", "reversed")).toMatchObject([
    { transactionId: "9900000001", providerRef: "8001", moneyIs: "payment" },
  ]);
  expect(await mentions("stripe-payments")).toMatchObject([
    { transactionId: "pi_export2", money: { minor: 3000n, currency: "USD" }, moneyIs: "running_total" },
  ]);
  expect(await mentions("stripe-converted", "source_id", "other")).toMatchObject([
    { transactionId: "pi_converted1", moneyIs: "refund" },
  ]);
});

test("a file that lacks a column which matters is refused, by the column's name", async () => {
  await expect(changed("stripe", "payment_intent_id", "other")).rejects.toThrow('lacks "payment_intent_id"');
  await expect(changed("paystack", ",Status,", ",State,")).rejects.toThrow('lacks "Status"');
});

test("a layout written in YAML reads a file", async () => {
  const layout = statementLayoutSchema.parse(
    parse(`
      name: paytech
      columns: { transactionId: Token, time: Date, amount: Montant, reference: Commande, status: État }
      currency: XOF
      dateOrder: day-first
      rows:
        - { status: [Payé, 200], is: payment }
        - { status: Annulé, is: ignored }`),
  );
  const text =
    "Date;Token;Commande;Montant;Etat\n02/03/2026;a1;7;5 000;PAYE\n02/03/2026;a2;8;900;Annulé\n02/03/2026;a3;9;900;Litige\n";
  expect((await readAll(text, { layouts: [layout], timezone: "Africa/Dakar" })).rows).toMatchObject([
    {
      kind: "payment",
      transactionId: "a1",
      reference: "7",
      money: { minor: 5000n, currency: "XOF" },
      occurredAt: at("2026-03-02"),
    },
    { kind: "unknown", line: 4, transactionId: "a3", cause: expect.stringContaining('status "Litige"') },
  ]);
});

test.for([
  ["a status column with no rule", { columns: { status: "Status" } }, "rows"],
  ["a rule with no column", { rows: [{ type: "Sale", is: "payment" }] }, "columns.type"],
  ["a net amount with no fee", { amountIsNet: true }, "columns.fee"],
  ["a mistyped column key", { columns: { fees: "Fee" } }, "columns"],
  ["an unknown zone", { timezone: "Dakar" }, "timezone"],
] as const)("the schema refuses %s", ([, change, path]) => {
  const columns = { transactionId: "Id", time: "Date", amount: "Amount", ...("columns" in change && change.columns) };
  const { error } = statementLayoutSchema.safeParse({ name: "own", ...change, columns });
  expect(error?.issues.map((issue) => issue.path.join("."))).toEqual([path]);
});
