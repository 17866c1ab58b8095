import { expect, test } from "vitest";
import { parseTime } from "../../../src/providers/shared/times.ts";

const THREE_HOURS = 3 * 3_600_000;

test.for([
  ["20250314011544", "2025-03-13T22:15:44.000Z"],
  ["2025-03-14 01:15:44", "2025-03-13T22:15:44.000Z"],
  ["2025-03-14T01:15:44Z", "2025-03-14T01:15:44.000Z"],
  ["2025-03-14T01:15:44.123456+01:00", "2025-03-14T00:15:44.123Z"],
  ["2025-03-14T01:15:44-0130", "2025-03-14T02:45:44.000Z"],
])("%s, where a bare time is Nairobi's, is %s", ([text, expected]) => {
  expect(new Date(parseTime(text, THREE_HOURS)).toISOString()).toBe(expected);
});

test.for([null, "", "yesterday", "1", "20251314011544", "2025-03-14T25:00:00Z"])("%j is no time", (text) => {
  expect(parseTime(text)).toBeNull();
});
