// The last judgement, from the stored rows.
import type { Booked, OpenCase } from "./judge.ts";
import type { Totals } from "./totals.ts";
import type { World } from "./world.ts";

export interface Verdict {
  faults: string[];
  totals: Totals;
  trace: string;
}

export async function storedPayments(world: World): Promise<Booked[]> {
  const { read } = world.nodes[0]!.app.engine.store;
  const payments = await read
    .selectFrom("payments")
    .select(["id", "account", "transactionId", "providerRef", "amountMinor", "refundedMinor"])
    .select(["orderReference", "pinned", "state"])
    .execute();
  return payments.map((row) => ({
    ...row,
    amountMinor: BigInt(row.amountMinor),
    refundedMinor: BigInt(row.refundedMinor),
    pinned: row.pinned === 1,
  }));
}

export async function verdictOn(world: World): Promise<Verdict> {
  const { judge, consumer, totals } = world;
  const { app, pay } = world.nodes[0]!;
  const { read } = app.engine.store;
  const open = read.selectFrom("cases").where("state", "=", "open");
  const cases: OpenCase[] = (
    await open.select(["kind", "account", "transactionId", "paymentId", "facts"]).execute()
  ).map((row) => ({ ...row, facts: JSON.parse(row.facts ?? "null") }));
  totals.explained = judge.conclude(await storedPayments(world), cases);
  const events = await read.selectFrom("events").select(["id", "orderId", "held"]).orderBy("sequence").execute();
  const orders = await read
    .selectFrom("orders")
    .select(["id", "reference", "status", "paidMinor", "refundedMinor"])
    .execute();
  if (totals.restores > 0) consumer.checkAfterRestore(judge, events, orders);
  else consumer.check(judge, events, orders);
  totals.held = events.filter(({ held }) => held !== null).length;
  for (const violation of await pay.ledger.verify()) judge.accuse("books", violation.check, violation);

  totals.seeds = 1;
  totals.lookups = world.accounts.reduce((sum, { simulator }) => sum + simulator.calls.lookup, 0);
  totals.delivered = consumer.handled.size;
  totals.redelivered = consumer.repeats;
  for (const { kind } of judge.faults.values()) totals[kind]++;
  return { faults: Array.from(judge.faults.values(), ({ detail }) => detail), totals, trace: world.trace() };
}
