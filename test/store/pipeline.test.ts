import { expect, test } from "vitest";
import { binaryArray } from "../../src/store/postgres/arrays.ts";
import { Connections } from "../../src/store/postgres/connections.ts";
import { postgres } from "../support/databases.ts";

async function connect() {
  const connections = new Connections((await postgres.create()).settings.database);
  return Object.assign(connections, { [Symbol.asyncDispose]: () => connections.close() });
}

test("PostgreSQL reads back exactly what was packed, the first time and when prepared", async () => {
  await using connections = await connect();
  const texts = ["", null, "plain", "Ndèye", "ends in é", "💰".repeat(24), "€".repeat(48), "x".repeat(49), "NULL"];
  const integers = [0, -1, null, 2 ** 31, 2 ** 32 - 1, 2 ** 32, -(2 ** 32) - 1, Number.MAX_SAFE_INTEGER, 10n ** 15n];
  const both = [
    "select * from unnest($1::text[], $2::bigint[])",
    binaryArray("text", texts),
    binaryArray("bigint", integers),
  ] as const;
  const rows = texts.map((text, index) => [text, integers[index]?.toString() ?? null]);

  const answers = await connections.use(null, (session) =>
    session.pipeline([[...both], ["select where false"], [...both]]),
  );

  expect(answers).toEqual([rows, [], rows]);
});

test("an integer that a number cannot hold is refused, not rounded", () => {
  expect(() => binaryArray("bigint", [2n ** 53n + 1n])).toThrow("cannot be stored exactly");
});

test("nothing behind a failed statement is run, and the next pipeline is unharmed", async () => {
  await using connections = await connect();
  await using database = await postgres.create();
  const { schema } = database.settings;

  const failing = connections.use(null, (session) =>
    session.pipeline([["begin"], [`create schema ${schema}`], ["select 1 / 0"], ["commit"]]),
  );

  await expect(failing).rejects.toThrow("division by zero");
  const found = `select count(*) from pg_namespace where nspname = '${schema}'`;
  expect(await connections.use(null, (session) => session.pipeline([["begin"], [found], ["commit"]]))).toEqual([
    [],
    [["0"]],
    [],
  ]);
});
