// The last judgement, from the stored rows.
import type { Store } from "../../src/store/store.ts";
import { checkClearing, checkOrders } from "./final-checks.ts";
import { FIELDS, type Rows } from "./observed-books.ts";
import { answerAmbiguousCases } from "./operator.ts";
import type { Totals } from "./totals.ts";
import type { World } from "./world.ts";

export interface Verdict {
  faults: string[];
  totals: Totals;
  trace: string;
}

function decoded(field: string, value: unknown): unknown {
  if (value === null) return null;
  if (field.endsWith("Minor")) return BigInt(value as number);
  if (field === "provisional") return value === 1;
  return field === "expected" || field === "facts" ? JSON.parse(value as string) : value;
}

export async function storedRows({ read }: Store): Promise<Rows> {
  const rows: Record<string, object[]> = {};
  for (const table of Object.keys(FIELDS) as (keyof Rows)[]) {
    const stored: Record<string, unknown>[] = await read.selectFrom(table).selectAll().execute();
    rows[table] = stored.map((row) =>
      Object.fromEntries(FIELDS[table].map((field) => [field, decoded(field, row[field])])),
    );
  }
  return rows as unknown as Rows;
}

export async function verdictOn(world: World): Promise<Verdict> {
  const { oracle, consumer, totals, accounts } = world;
  const { app, pay } = world.nodes[0]!;
  const { read } = app.engine.store;
  oracle.reread(await storedRows(app.engine.store));
  totals.inDoubt = checkOrders(oracle);
  await answerAmbiguousCases(world);
  checkOrders(oracle);
  const names = accounts.map(({ name }) => name);
  totals.waiting = checkClearing(oracle, names);
  const events = await read.selectFrom("events").select(["id", "orderId", "held"]).orderBy("sequence").execute();
  consumer.checkNothingTwice(oracle);
  if (totals.restores > 0) consumer.checkNothingMissed(oracle, events);
  else consumer.checkAgreesWithBooks(oracle, events);
  totals.held = events.filter(({ held }) => held !== null).length;
  for (const violation of await pay.ledger.verify()) oracle.accuse("books", violation.check, violation);

  totals.seeds = 1;
  totals.lookups = accounts.reduce((sum, { simulator }) => sum + simulator.calls.lookup, 0);
  totals.pairs = [...oracle.books.payments.values()].filter(({ state }) => state === "paired").length;
  totals.delivered = consumer.handled.size;
  totals.redelivered = consumer.repeats;
  for (const { kind } of oracle.faults.values()) totals[kind]++;
  return { faults: Array.from(oracle.faults.values(), ({ detail }) => detail), totals, trace: world.trace() };
}
