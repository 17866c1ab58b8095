import { expect, test } from "vitest";
import { readAmount, subtract, sum } from "../../console/src/amounts.ts";

test.for([
  ["1450", 2, "1450.00"],
  ["1,450.5", 2, "1450.50"],
  ["1 450,50", 2, "1450.50"],
  ["1.450,50", 2, "1450.50"],
  ["1,450", 2, "1450.00"],
  ["5.000", 0, "5000"],
  ["5.000", 3, "5.000"],
  ["0.500", 2, null],
  ["12.5", 0, null],
  ["1,45,0", 2, null],
  ["0", 2, null],
  ["-5", 2, null],
  ["1e3", 2, null],
] as const)("%j is read as people mean it", ([typed, decimals, amount]) => {
  expect(readAmount(typed, decimals)).toBe(amount);
});

test("sums are exact past what a float holds", () => {
  expect(sum(["90071992547409.93", "0.10", "0.20"])).toBe("90071992547410.23");
  expect(subtract("0.10", "0.30", "-0.05")).toBe("-0.15");
});
