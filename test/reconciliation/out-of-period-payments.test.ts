import { expect, test } from "vitest";
import { OutOfPeriodPayments } from "../../src/reconciliation/out-of-period-payments.ts";

test("OutOfPeriodPayments gives exactly the payments outside the window, however they were packed", () => {
  const outOfPeriod = new OutOfPeriodPayments();
  for (let time = 0; time < 1700; time++) outOfPeriod.add(`pay_${time}`, time);

  expect([...outOfPeriod.outside({ from: 2, to: 1699 })].flat()).toEqual(["pay_0", "pay_1", "pay_1699"]);
  expect([...outOfPeriod.outside(undefined)].flat()).toHaveLength(1700);
});
