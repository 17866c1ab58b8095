// What the pairing job reads. It takes no locks: `decide` checks each choice again.
import { sql } from "kysely";
import type { Attempt, Payment } from "../../domain/records.ts";
import type { Window } from "../../domain/time.ts";
import { decode } from "../columns.ts";
import type { Store } from "../store.ts";

const MAX_PUSHES = 2000;
const MAX_RECEIPTS = 10_000;

/** The payments that are marked for review, soonest first. */
export async function paymentsToReview(store: Store, limit: number): Promise<Payment[]> {
  const marked = store.read.selectFrom("payments").selectAll().where("reviewAt", "is not", null);
  return (await marked.orderBy("reviewAt").limit(limit).execute()).map((row) => decode("payments", row));
}

/** The payments of these amounts that expect a push's receipt from this time, oldest first. */
export async function pushesDuring(
  store: Store,
  account: string,
  amounts: number[],
  { from, to }: Window,
): Promise<Payment[]> {
  const rows = await store.read
    .selectFrom("payments")
    .selectAll()
    .where("account", "=", account)
    .where(store.among("amountMinor", amounts))
    .where("expectedTo", ">=", from)
    .where("expectedFrom", "<=", to)
    .where("state", "<>", "voided")
    .orderBy("expectedTo", "desc")
    .orderBy("id", "desc")
    .limit(MAX_PUSHES)
    .execute();
  return rows
    .map((row) => decode("payments", row))
    .filter(({ expected }) => expected?.providerRef)
    .reverse();
}

/** The receipts of these amounts that are on no order and answer no known request, oldest first. */
export async function looseReceiptsDuring(
  store: Store,
  account: string,
  amounts: number[],
  { from, to }: Window,
): Promise<Payment[]> {
  const rows = await store.read
    .selectFrom("payments")
    .selectAll()
    .where("account", "=", account)
    .where("paidAt", ">=", from)
    .where("paidAt", "<=", to)
    // The `+ 0` keeps the planner off the index of amounts, which in a shop with one price has every payment.
    .where(sql`amount_minor + 0`, "in", amounts)
    .where(sql<boolean>`provisional = 0 and coalesce(order_id, provider_ref, attempt_id, merged_into) is null`)
    .orderBy("paidAt", "desc")
    .orderBy("id", "desc")
    .limit(MAX_RECEIPTS)
    .execute();
  return rows.map((row) => decode("payments", row)).reverse();
}

/** The attempts, made since this time, that have no result yet. */
export async function attemptsInFlight(store: Store, account: string, since: number): Promise<Attempt[]> {
  const pending = store.read
    .selectFrom("attempts")
    .selectAll()
    .where("status", "=", sql.lit("pending" as const));
  const recent = pending.where("account", "=", account).where("createdAt", ">=", since);
  return (await recent.orderBy("createdAt", "desc").limit(MAX_PUSHES).execute()).map((row) => decode("attempts", row));
}
