import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { couldBePayer } from "../../src/domain/payer.ts";

const PHONE = "254700000001";

test.for([
  [null, true],
  [PHONE, true],
  ["+254 700 000 001", true],
  ["0700000001", true],
  ["700000002", false],
  ["+254 700 000 002", false],
  ["12345678", true],
  ["2547*****001", true],
  ["2547 ***** 002", false],
  ["2557*****001", false],
  ["0700***001", true],
  ["700***001", true],
  ["0711***001", false],
  ["700000001*", true],
  ["******001", true],
  ["Till 700000002", true],
  ["700000002 (agent)", true],
  [hash("sha256", PHONE).toUpperCase(), true],
  [hash("sha256", "254700000002"), false],
  [`x${hash("sha256", "254700000002")}`, true],
  [`${hash("sha256", "254700000002")}x`, true],
])("the payer shown as %s may be the one prompted: %s", ([shown, expected]) => {
  expect(couldBePayer(shown, PHONE)).toBe(expected);
  expect(couldBePayer(shown, null)).toBe(true);
});
