import { expect, test } from "vitest";
import { SeenFlags } from "../../src/reconciliation/seen-flags.ts";

test("ids that differ by a digit keep their own flags as the table grows", () => {
  const marks = new SeenFlags();
  const ids = Array.from({ length: 200_000 }, (_, index) => String(9_900_000_000 + index));

  expect(ids.filter((id, index) => marks.add(id, 1 + (index % 7)) !== 0)).toEqual([]);
  expect(ids.filter((id, index) => marks.add(id) !== 1 + (index % 7))).toEqual([]);
  expect([marks.add("other"), marks.add(ids[0]!, 8), marks.add(ids[0]!)]).toEqual([0, 1, 9]);
});
