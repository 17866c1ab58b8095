// What the pairing job reads. It takes no locks: `decide` checks each choice again.
import { sql } from "kysely";
import type { Attempt, Payment } from "../../domain/records.ts";
import type { Window } from "../../domain/time.ts";
import { fetchAll } from "../columns.ts";
import type { Store } from "../store.ts";

const MAX_PUSHES = 2000;
const MAX_RECEIPTS = 10_000;

export function paymentsToReview(store: Store, limit: number): Promise<Payment[]> {
  const marked = store.read.selectFrom("payments").selectAll().where("reviewAt", "is not", null);
  return fetchAll("payments", marked.orderBy("reviewAt").limit(limit));
}

/** The pushes of these amounts whose receipt is expected in this window, oldest first. */
export async function pushesDuring(
  store: Store,
  account: string,
  amounts: number[],
  { from, to }: Window,
): Promise<Payment[]> {
  const latest = store.read
    .selectFrom("payments")
    .selectAll()
    .where("account", "=", account)
    .where(store.among("amountMinor", amounts))
    .where("expectedTo", ">=", from)
    .where("expectedFrom", "<=", to)
    .where("state", "<>", "voided")
    .orderBy("expectedTo", "desc")
    .orderBy("id", "desc")
    .limit(MAX_PUSHES);
  return (await fetchAll("payments", latest)).filter(({ expected }) => expected?.providerRef).reverse();
}

/** The receipts of these amounts that are on no order and answer no known request, oldest first. */
export async function looseReceiptsDuring(
  store: Store,
  account: string,
  amounts: number[],
  { from, to }: Window,
): Promise<Payment[]> {
  const latest = store.read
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
    .limit(MAX_RECEIPTS);
  return (await fetchAll("payments", latest)).reverse();
}

export function attemptsInFlight(store: Store, account: string, since: number): Promise<Attempt[]> {
  const pending = store.read
    .selectFrom("attempts")
    .selectAll()
    .where("status", "=", sql.lit("pending" as const));
  const recent = pending.where("account", "=", account).where("createdAt", ">=", since);
  return fetchAll("attempts", recent.orderBy("createdAt", "desc").limit(MAX_PUSHES));
}
