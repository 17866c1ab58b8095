// Saves a shop's database as a fixture, and loads it again.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { query } from "../../scripts/services/postgres.ts";
import { postgresProgram } from "../../scripts/services/programs.ts";
import type { DatabaseKind } from "../support/databases.ts";
import type { Shop } from "../support/shop.ts";

export const FIXTURES = new URL("../fixtures/databases/", import.meta.url);
const DUMPED_SCHEMA = "paidonce_fixture";

const write = (name: string, bytes: Buffer | string) => writeFileSync(new URL(`${name}.gz`, FIXTURES), gzipSync(bytes));
const read = (name: string) => gunzipSync(readFileSync(new URL(`${name}.gz`, FIXTURES)));

/** Closes the shop. `facts` are what a test needs to know of its books. */
export async function saveFixture(fixture: string, kind: DatabaseKind, shop: Shop, facts: object) {
  const { database, schema } = shop.database.settings;
  write(`${fixture}.${kind.name.toLowerCase()}.json`, JSON.stringify(facts));
  await shop.app.close();
  if (schema === undefined) return write(`${fixture}.sqlite.db`, readFileSync(database));
  const dump = execFileSync(postgresProgram("pg_dump"), ["--inserts", "--no-owner", `--schema=${schema}`, database], {
    encoding: "utf8",
  });
  write(`${fixture}.postgresql.sql`, dump.replaceAll(schema, DUMPED_SCHEMA).replace(/^(\\|--).*\n/gm, ""));
}

export function factsOf(fixture: string, kind: DatabaseKind) {
  return JSON.parse(String(read(`${fixture}.${kind.name.toLowerCase()}.json`)));
}

export function filledFrom(fixture: string, kind: DatabaseKind): DatabaseKind {
  return {
    name: kind.name,
    async create() {
      const created = await kind.create();
      const { database, schema } = created.settings;
      if (schema === undefined) writeFileSync(database, read(`${fixture}.sqlite.db`));
      else await query(database, String(read(`${fixture}.postgresql.sql`)).replaceAll(DUMPED_SCHEMA, schema));
      return created;
    },
  };
}
