import fc from "fast-check";
import { DateTime } from "luxon";
import { describe, expect, test } from "vitest";
import { plain, readAll, sample, workbookOf } from "./samples.ts";

const table = (rows: string[][], delimiter = ",") =>
  [["Id", "Date", "Amount"], ...rows]
    .map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(delimiter))
    .join("\n");

async function amounts(cells: string[], options = plain(), delimiter = ",") {
  const { rows } = await readAll(
    table(
      cells.map((cell) => ["T1", "2026-03-02", cell]),
      delimiter,
    ),
    options,
  );
  return rows.map((row) => ("cause" in row ? row.cause : row.money.minor));
}

async function times(cells: string[], options = plain()) {
  const { rows } = await readAll(table(cells.map((cell) => ["T1", cell, "5"])), options);
  return rows.map((row) => ("cause" in row ? row.cause : new Date(row.occurredAt ?? 0).toISOString().slice(0, 19)));
}

async function ids(cells: string[]) {
  const { rows } = await readAll(table(cells.map((cell) => [cell, "2026-03-02", "5"])), plain());
  return rows.map((row) => ("cause" in row ? row.cause : row.transactionId));
}

describe("amounts", () => {
  test.for([
    "1450.5",
    "1,450.50",
    "1.450,50",
    "1 450,5",
    "1\u202f450,50",
    "1'450.50",
    "1450.5000",
    "KES 1,450.50",
    "Ksh. 1450.50",
    "1,450.50/=",
    "+1450.50",
    "1.4505E+03",
    "１４５０.５",
  ])("%s is 1450.50", async (cell) => expect(await amounts([cell])).toEqual([145050n]));

  test.for(["(1450.00)", "1450.00-", "\u22121450.00", "1450.00"])("a withdrawal of %s is 1450.00", async (cell) => {
    const { text, options } = sample("mpesa");
    const { rows } = await readAll(text.replace("-1450.00", cell), options);
    expect(rows[1]).toMatchObject({ kind: "refund", money: { minor: 145000n } });
  });

  test.for([
    ["NaN", "not a number"],
    ["#VALUE!", "not a number"],
    ["about 80", "not a number"],
    ["$80", "not a number of KES"],
    ["1,45,0", "not a number"],
    ["1.25E+04", "lost its last digits"],
    ["1450.505", "fraction"],
    ["", "empty or zero"],
    ["-80", "cannot have the amount"],
  ])("%j is reported, and the next row is read", async ([cell = "", cause = ""]) => {
    expect(await amounts([cell, "7"])).toEqual([expect.stringContaining(cause), 700n]);
  });

  test("1,234 is resolved by another cell, the currency or the layout, and otherwise refused", async () => {
    expect(await amounts(["1,234", "7.50"])).toEqual([123400n, 750n]);
    expect(await amounts(["1.234", "7,50"])).toEqual([123400n, 750n]);
    expect(await amounts(["1.200", "50"], plain(), ";")).toEqual([120000n, 5000n]);
    expect(await amounts(["1.234"], plain({ currency: "XOF" }))).toEqual([1234n]);
    expect(await amounts(["1,234"], plain({ decimalMark: "." }))).toEqual([123400n]);
    expect(await amounts(["1,234"], plain({ decimalMark: ",", currency: "TND" }))).toEqual([1234n]);
    await expect(amounts(["7", "1,234"])).rejects.toThrow('Line 3: "1,234" is an ambiguous amount');
    await expect(amounts(["5.000"], plain({ decimalMark: "." }), ";")).rejects.toThrow("ambiguous");
    await expect(amounts(["1,234", "7.50", "7,50"])).rejects.toThrow("not consistent");
  });

  test("thousands left over in a file of decimal commas are not read as a thousandth", async () => {
    expect(await amounts(["1450", "21,75", "25,000"], plain(), ";")).toEqual([
      145000n,
      2175n,
      expect.stringContaining("ambiguous"),
    ]);
  });

  test("a currency may be spelt loosely, and a damaged fee does not lose its payment", async () => {
    const { text, options } = sample("wave");
    const { rows } = await readAll(text.replace(",50,44950,XOF", ",n/a,44950,xof."), options);
    expect(rows.slice(0, 2)).toMatchObject([
      { kind: "payment", money: { minor: 5000n, currency: "XOF" } },
      { kind: "unreadable", line: 2, transactionId: "T_4BID8FABWWLF4XMA" },
    ]);
  });
});

describe("times", () => {
  test.for([
    "2026-03-02 21:15:00",
    "2026/03/02 21:15",
    "2026-03-02T21:15:00.250Z",
    "2026-03-03 02:45:00+05:30",
    "2026-03-02 22:15 GMT+1",
    "3 March 2026 00:15 EAT",
    "02.03.2026 21:15",
    "Mar 2nd, 2026 09:15:00 PM",
    "Monday, March 2, 2026 at 9:15 p.m.",
    "lundi 2 mars 2026 à 21h15",
    "02-MAR-26 21:15",
    "20260302211500",
    "1772486100",
    "46083.885416667",
  ])("%s is 21:15 on 2 March", async (cell) => expect(await times([cell])).toEqual(["2026-03-02T21:15:00"]));

  test.for(["2026-02-30", "2026-03-02 25:00", "2026-03-02 10:00 PST", "########", "15:00.0"])(
    "%s is reported",
    async (cell) => {
      expect(await times([cell])).toEqual([expect.stringContaining("cannot be read")]);
    },
  );

  test("03/04 is resolved by another row, the statement's date or the layout, and otherwise refused", async () => {
    const [april, march] = ["2026-04-03T00:00:00", "2026-03-04T00:00:00"];
    expect((await times(["03/04/2026", "13/04/2026"]))[0]).toBe(april);
    expect((await times(["03/04/2026", "03/14/2026"], plain({ dateOrder: "day-first" })))[0]).toBe(march);
    expect(await times(["03/04/2026"], plain({}, { date: "2026-03-04" }))).toEqual([march]);
    expect(await times(["03/04/2026"], plain({ dateOrder: "day-first-if-padded" }))).toEqual([april]);
    await expect(times(["3/4/2026"], plain({ dateOrder: "day-first-if-padded" }))).rejects.toThrow("ambiguous");
    await expect(times(["04/04/2026", "03/04/2026"])).rejects.toThrow('Line 3: "03/04/2026" is an ambiguous date');
  });

  test("an ambiguous date that is resolved far below loses no row and repeats none", async () => {
    const many = (text: string) => Array<string>(12_000).fill(text);
    const cells = [...many("03/03/2026"), ...many("03/04/2026"), "03/14/2026"];
    expect(await times(cells)).toEqual([
      ...many("2026-03-03T00:00:00"),
      ...many("2026-03-04T00:00:00"),
      "2026-03-14T00:00:00",
    ]);
    await expect(times([...cells.slice(12_000, -1), ...cells], plain({ dateOrder: "day-first" }))).rejects.toThrow(
      'line 36002 has "03/14/2026"',
    );
  });

  test("local times agree with luxon, also as the clocks change", async () => {
    const minutes = fc.sample(fc.integer({ min: -3000, max: 3000 }), { seed: 5, numRuns: 400 });
    const walls = ["2026-03-29", "2026-10-25"].flatMap((day) =>
      minutes.map((minute) => new Date(Date.parse(day) + minute * 60_000).toISOString().slice(0, 19)),
    );
    const zone = "Europe/Paris";
    const expected = walls.map((wall) =>
      Math.min(...DateTime.fromISO(wall, { zone }).getPossibleOffsets().map(Number)),
    );
    expect(await times(walls, plain({}, { timezone: zone }))).toEqual(
      expected.map((time) => new Date(time).toISOString().slice(0, 19)),
    );
  });

  test("reads the date cells of a workbook that counts from 1904", async () => {
    const cell = { t: "n", v: 46083.5 - 1462, z: "d/m/yy h:mm" };
    const { rows } = await readAll(
      workbookOf(
        {
          S: [
            ["Id", "Date", "Amount"],
            ["T1", cell, 0.1 + 0.2],
          ],
        },
        "xlsx",
        true,
      ),
      plain(),
    );
    expect(rows).toMatchObject([{ occurredAt: Date.parse("2026-03-02T12:00Z"), money: { minor: 30n } }]);
  });
});

describe("ids", () => {
  test.for([
    "90000898883.0",
    "90,000,898,883",
    "9.0000898883E+10",
    '="90000898883"',
    "'90000898883",
    "90000898883\u200b",
  ])("the id %s has lost no digits, and is read", async (cell) => expect(await ids([cell])).toEqual(["90000898883"]));

  test.for(["2.2E+11", "1,23457E+11", "1234567890123450000", "#######"])(
    "the id %s has lost digits, and is reported",
    async (cell) => {
      expect(await ids([cell, "T2"])).toEqual([expect.stringContaining("has lost digits"), "T2"]);
    },
  );

  test("a long id may end in zeros where others show that none was rounded", async () => {
    const cells = ["1234567890123450000", "1234567890123450001"];
    expect(await ids(cells)).toEqual(cells);
  });

  test("a workbook's number cell holds an id of up to 15 digits", async () => {
    const rows = [123456789012345, 1234567890123456, { t: "n", v: 1043, z: "000000" }].map((id) => [
      id,
      "2026-03-02",
      5,
    ]);
    expect((await readAll(workbookOf({ S: [["Id", "Date", "Amount"], ...rows] }), plain())).rows).toMatchObject([
      { transactionId: "123456789012345" },
      { kind: "unreadable", line: 3, transactionId: null, cause: expect.stringContaining("has lost digits") },
      { transactionId: "001043" },
    ]);
  });

  test("a reference that has lost digits is not used as a key", async () => {
    const { text, options } = sample("paystack");
    const { rows } = await readAll(text.replace("8001,", "1.77249E+12,"), options);
    expect(rows[0]).toMatchObject({ kind: "payment", transactionId: "9900000001", providerRef: null });
  });
});
