import { expect, test } from "vitest";
import { Strays } from "../../src/reconciliation/strays.ts";

test("it gives exactly the payments outside the window, however they were packed", () => {
  const strays = new Strays();
  for (let time = 0; time < 1700; time++) strays.add(`pay_${time}`, time);

  expect([...strays.outside({ from: 2, to: 1699 })].flat()).toEqual(["pay_0", "pay_1", "pay_1699"]);
  expect([...strays.outside(undefined)].flat()).toHaveLength(1700);
});
