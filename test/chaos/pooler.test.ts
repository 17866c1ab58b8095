import { expect, onTestFinished, test } from "vitest";
import { Connections } from "../../src/store/postgres/connections.ts";

test("a server that lacks a prepared statement is noticed, even if a statement sent behind it fails first", async () => {
  const connections = new Connections(process.env.PAIDONCE_TEST_POSTGRES);
  onTestFinished(() => connections.close());

  const rows = await connections.use(null, async (session) => {
    await session.prepared("select 1");
    // As if a pooler had handed over another server.
    await session.query("deallocate all; begin");
    const [cause, behind] = session.together(() => [session.prepared("select 1"), session.prepared("select 2")]);
    cause.catch(() => undefined);
    return [await behind, await cause, (await session.query("commit")).command];
  });

  expect(rows).toEqual([[[2]], [[1]], "COMMIT"]);
});
