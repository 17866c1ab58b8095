import fc from "fast-check";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { PaidOnceError } from "../../src/domain/errors.ts";
import { readAll, samples, workbookOf } from "../statements/samples.ts";
import { longRuns, torn } from "./damage.ts";

const SEED = 7;
const JUNK = ["-", "NaN", "0x10", "1e400", "12abc", "\0", "__proto__", "9".repeat(40), "99/99/9999", '"', "=1+1"];

describe.for(samples)("$name", ({ text, cells, options }) => {
  /** Each payment and refund, as its amount. Anything but a refusal of ours is thrown on. */
  async function moneyIn(file: string | Buffer) {
    try {
      const { rows } = await readAll(file, options);
      return rows.flatMap((row) => (row.kind === "payment" || row.kind === "refund" ? row.money.minor : []));
    } catch (error) {
      if (error instanceof PaidOnceError && error.kind !== "internal") return [];
      throw error;
    }
  }
  /** Damage to its words can make a payment of another row, but only of an amount that the file states. */
  const statedMoney = async () => [
    ...(await moneyIn(text)),
    ...cells.flat().flatMap((cell) => (/^[\d,]+\.\d\d$/.test(cell) ? BigInt(cell.replace(/\D/g, "")) : [])),
  ];
  const withCell = (row: number, column: number, value: string) =>
    Papa.unparse(cells.with(row, cells[row].with(column % cells[row].length, value)));

  test("a damaged file gives no amount that the whole one does not state", async () => {
    const whole = await statedMoney();
    const junked = fc
      .tuple(fc.nat(cells.length - 1), fc.nat(200), fc.constantFrom(...JUNK))
      .map((damage) => Buffer.from(withCell(...damage)));
    const property = fc.asyncProperty(fc.noBias(fc.oneof(junked, torn(Buffer.from(text)))), async (file) => {
      const others = (await moneyIn(file)).filter((money) => !whole.includes(money));
      expect(others).toEqual([]);
    });
    await fc.assert(property, { seed: SEED, numRuns: 40, endOnFailure: true });
  });

  test("a very long cell in any column gives no other amount and stalls nothing", async () => {
    const whole = await statedMoney();
    const rows = cells.at(-2).flatMap((_cell, column) => longRuns(30_000).map((run) => cells.at(-2).with(column, run)));
    const found = await moneyIn(Papa.unparse([...cells, ...rows]));
    expect(found.filter((money) => !whole.includes(money))).toEqual([]);
  });
});

test("a torn workbook is read or refused", async () => {
  const { cells, options } = samples[0];
  for (const file of fc.sample(torn(workbookOf({ Sheet: cells })), { seed: SEED, numRuns: 4 })) {
    const outcome = await readAll(file, options).then(
      () => "read",
      (error) => error.code,
    );
    expect(["read", "unreadable_statement"]).toContain(outcome);
  }
});
