import { expect, onTestFinished, test } from "vitest";
import { Connections } from "../../src/store/postgres/connections.ts";

test("a server that lacks a prepared statement is noticed, and the work is done again without names", async () => {
  const connections = new Connections(process.env.PAIDONCE_TEST_POSTGRES);
  onTestFinished(() => connections.close());

  let tries = 0;
  const rows = await connections.use(null, async (session) => {
    tries++;
    await session.pipeline([["select 1"]]);
    // As if a pooler had handed over another server.
    await session.query("deallocate all");
    return session.pipeline([["begin"], ["select 1"], ["select 2"], ["commit"]]);
  });

  expect(rows).toEqual([[], [["1"]], [["2"]], []]);
  expect(tries).toBe(2);
});
