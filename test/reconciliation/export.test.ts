import { buffer, text } from "node:stream/consumers";
import * as XLSX from "@e965/xlsx";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { xlsxOf } from "../../src/reports/export/xlsx.ts";
import { databases } from "../support/databases.ts";
import { ADMIN_KEY, openShop, type Shop } from "../support/shop.ts";
import { book, compare, DAY, PARTNER } from "./books.ts";

const accounts = { partner: PARTNER, second: { ...PARTNER, secret: "another-secret-0123456789" } };
const LONG_ID = "12345678901234567891";
const TYPED = ["=1+1", "+254", "-2", "@SUM(A1)", " =1\n+2", "a;=1", "#N/A", "<b>&\u0007_x0041_", "001043"];

async function rowsOf(shop: Shop, ...asked: Parameters<Shop["pay"]["exports"]["download"]>) {
  const { body } = await shop.pay.exports.download(...asked);
  return Papa.parse<Record<string, string>>(await text(body), { header: true, delimiter: ",", skipEmptyLines: true })
    .data;
}

describe.for(databases)("exports on $name", (database) => {
  test("what a customer typed, and a long id, stay text", async () => {
    await using shop = await openShop(database, { accounts });
    await book(
      shop,
      TYPED.map((reference, index) => ({
        id: index ? `T${index}` : LONG_ID,
        at: `10:00:0${index}`,
        reference,
        amount: "1450.50",
      })),
    );

    const rows = await rowsOf(shop, "payments");
    expect(rows.map(({ reference }) => reference)).toEqual(
      TYPED.map((typed, index) => (index < 5 ? `'${typed}` : typed)),
    );
    expect(rows[0]).toMatchObject({ transactionId: `'${LONG_ID}`, amount: "1450.50", date: DAY });

    const response = await fetch(`${shop.url}/v1/exports/payments?format=xlsx`, {
      headers: { authorization: `Bearer ${ADMIN_KEY}` },
    });
    expect(response.headers.get("content-disposition")).toBe('attachment; filename="payments.xlsx"');
    const sheet = XLSX.read(await response.arrayBuffer()).Sheets.payments!;
    const cells = XLSX.utils.sheet_to_json<Record<string, unknown>>(sheet);
    expect(cells.map(({ reference }) => reference)).toEqual(TYPED);
    expect(cells[0]).toMatchObject({ transactionId: LONG_ID, amount: 1450.5 });
    expect(Object.values(sheet).filter((cell) => cell.f)).toEqual([]);
  });

  test("each table is filtered by account, and by days in the account's zone", async () => {
    await using shop = await openShop(database, { accounts });
    const many = Array.from({ length: 1200 }, (_, index) => ({ id: `T${index}`, at: "00:30:00" }));
    await book(shop, [...many, { id: "Earlier", at: "2027-02-27 23:30:00" }]);
    await book(shop, [{ id: "S", at: "10:00:00" }], "second");
    const file = [{ id: "T0", at: "00:30:00", amount: "1.00" }, ...many.slice(1)];
    await compare(shop, file);
    await compare(shop, file);

    const payments = await rowsOf(shop, "payments", { account: "partner", from: DAY, to: DAY });
    expect(payments.map(({ transactionId }) => transactionId)).toEqual(many.map(({ id }) => id));
    expect(await rowsOf(shop, "postings")).toHaveLength(1202);
    expect(await rowsOf(shop, "postings", { to: DAY })).toEqual([]);
    expect(await rowsOf(shop, "postings", { account: "second" })).toMatchObject([
      { debit: "provider:second", credit: "other", amount: "100.00", transactionId: "S" },
    ]);
    expect(await rowsOf(shop, "gaps")).toMatchObject([
      { kind: "amount_differs", statementAmount: "1.00", ledgerAmount: "100.00", caseState: "open" },
    ]);
    expect(await rowsOf(shop, "gaps", { from: "2027-03-01" })).toEqual([]);
    expect((await shop.api("GET /v1/exports/orders")).status).toBe(400);
    expect((await shop.api("GET /v1/exports/payments?account=nobody")).status).toBe(404);
  });
});

test("an exported workbook continues on a new sheet when one is full", async () => {
  async function* slices() {
    yield [["a"], ["b"], ["c"]];
  }
  const { Sheets } = XLSX.read(
    await buffer(xlsxOf({ headings: ["id"], numeric: [], slices: slices() }, "payments", 3)),
  );

  expect(Object.values(Sheets).map((sheet) => XLSX.utils.sheet_to_json(sheet))).toEqual([
    [{ id: "a" }, { id: "b" }],
    [{ id: "c" }],
  ]);
});
