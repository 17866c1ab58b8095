import { statSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { Checkpointer } from "../../src/store/sqlite/checkpointer.ts";
import { Connection } from "../../src/store/sqlite/connection.ts";
import { sqlite } from "../support/databases.ts";

test("a busy writer's log is copied into the database by a thread, and a quiet one's is left to SQLite", async () => {
  await using database = await sqlite.create();
  const path = database.settings.database;
  const writer = new Connection(path, 0);
  writer.database.exec(
    "pragma journal_mode = wal; create table rows (bytes); insert into rows values (zeroblob(500000))",
  );
  const checkpointer = new Checkpointer(path, writer);
  using now = vi.spyOn(performance, "now").mockReturnValue(60_000);

  checkpointer.countRows(20_000);
  await checkpointer.close();
  expect(statSync(path).size).toBeLessThan(500_000);

  const busy = new Checkpointer(path, writer);
  busy.countRows(20_000);
  now.mockReturnValue(61_000);
  busy.countRows(20_000);
  await busy.close();
  expect(statSync(path).size).toBeGreaterThan(500_000);
  writer.database.close();
});
