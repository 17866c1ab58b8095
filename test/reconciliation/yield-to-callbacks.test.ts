import { expect, onTestFinished, test, vi } from "vitest";
import { yieldingToCallbacks } from "../../src/reconciliation/yield-to-callbacks.ts";
import { sqlite } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";
import { book } from "./books.ts";

test("on SQLite, what arrives during one slice is committed before the next is made", async () => {
  await using shop = await openShop(sqlite, { workers: false });
  // The cap on the wait is in real time, which a busy machine would use up.
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const happened: string[] = [];
  function* slices() {
    for (const id of ["A", "B"]) {
      happened.push(`made ${id}`);
      yield id;
    }
  }

  for await (const id of yieldingToCallbacks(shop.app.engine, slices())) {
    void book(shop, [{ id, at: "09:00:00" }]).then(() => happened.push(`booked ${id}`));
  }

  expect(happened).toEqual(["made A", "booked A", "made B", "booked B"]);
});
