import { expect, test } from "vitest";
import { brokenInvariant } from "../../src/domain/invariants.ts";
import { UnitOfWork } from "../../src/domain/unit-of-work.ts";
import { WorkingSet } from "../../src/domain/working-set.ts";
import { francs, InMemoryLedger, received } from "./in-memory-ledger.ts";

const isRow = (table) => (write) => write.table === table;
const without = (unwanted) => (writes) => writes.filter((write) => !unwanted(write));
const changing = (table, fields) => (writes) =>
  writes.map((write) => (isRow(table)(write) ? { ...write, row: { ...write.row, ...fields } } : write));

test.for([
  [undefined, (writes) => writes],
  ["provider in XOF does not add up", without(({ row }) => row.kind === "fee")],
  ["sales in XOF does not add up", without(({ row }) => row.kind === "payment")],
  ["order A in XOF does not add up", without(isRow("orders"))],
  ["order A has impossible amounts", changing("orders", { status: "pending" })],
  ["a payment's refunds exceed its amount", changing("payments", { refundedMinor: 101n })],
  ["a payment's state and order disagree", changing("payments", { state: "unmatched" })],
  ["two events have one id", (writes) => [...writes, writes.find(({ type }) => type === "event")]],
])("a payment's writes, tampered with, break the invariant: %s", ([broken, tamper]) => {
  const ledger = new InMemoryLedger();
  const stored = new WorkingSet();
  stored.put("orders", ledger.order("A"));
  ledger.callback(received("T1", 100, "A", { fee: francs(2) }));

  const work = new UnitOfWork(stored, { now: ledger.now });
  for (const write of tamper(ledger.last)) {
    if (write.type === "put") work.put(write.table, write.row);
    else work.writes.push(write);
  }
  expect(brokenInvariant(work)).toBe(broken);
});
