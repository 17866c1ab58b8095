import { sql, type RawBuilder, type Insertable, type Selectable, type Updateable } from "kysely";
import { lookupQueue, reconciliationQueue, sweepQueue } from "../../domain/queues.ts";
import type { Queries, Store } from "../store.ts";
import type { AccountRow } from "../tables.ts";

export type StoredAccount = Selectable<AccountRow>;

export const ACCOUNTS_LOCK = "accounts";

export function storedAccounts(queries: Queries): Promise<StoredAccount[]> {
  return queries.selectFrom("accounts").selectAll().orderBy("name").execute();
}

export function storedAccount(store: Store, name: string): Promise<StoredAccount | undefined> {
  return store.read.selectFrom("accounts").selectAll().where("name", "=", name).executeTakeFirst();
}

export async function insertAccount(transaction: Queries, account: Insertable<AccountRow>): Promise<void> {
  await transaction.insertInto("accounts").values(account).execute();
}

export async function updateAccount(
  transaction: Queries,
  name: string,
  changes: Updateable<AccountRow>,
): Promise<void> {
  await transaction.updateTable("accounts").set(changes).where("name", "=", name).execute();
}

export async function hasPayments(queries: Queries, account: string): Promise<boolean> {
  const first = queries.selectFrom("payments").select("id").where("account", "=", account).limit(1);
  return (await first.execute()).length > 0;
}

/** Postings and events keep the name that they were written under; everything that is looked up by name moves. */
export async function moveAccount(transaction: Queries, from: string, to: string): Promise<void> {
  await transaction.deleteFrom("accounts").where("name", "=", to).execute();
  await updateAccount(transaction, from, { name: to });
  for (const table of ["rejections", "tallies"] as const)
    await transaction.deleteFrom(table).where("account", "=", to).execute();
  const money = ["keys", "payments", "refunds", "attempts"] as const;
  for (const table of [...money, "cases", "notices", "reconciliations", "rejections", "tallies"] as const) {
    await transaction.updateTable(table).set({ account: to }).where("account", "=", from).execute();
  }
  const moved = (column: string): RawBuilder<string> =>
    sql`replace(${sql.ref(column)}, ${`key/${from}/`}, ${`key/${to}/`})`;
  const held = { account: to, token: moved("token"), tokens: moved("tokens") };
  await transaction.updateTable("holds").set(held).where("account", "=", from).execute();
  for (const queue of [lookupQueue, sweepQueue, reconciliationQueue]) {
    await transaction.deleteFrom("jobs").where("queue", "=", queue(to)).execute();
    await transaction
      .updateTable("jobs")
      .set({ queue: queue(to) })
      .where("queue", "=", queue(from))
      .execute();
  }
}

/** The rate limit is shared by all nodes. Returns null on success, or else when to retry. */
export function takeRateLimitSlot(
  store: Store,
  name: string,
  now: number,
  pace: { intervalMs: number; burst: number },
): Promise<number | null> {
  const earliest = now - (pace.burst - 1) * pace.intervalMs;
  return store.write(async (transaction) => {
    const { numUpdatedRows } = await transaction
      .updateTable("accounts")
      .set({
        nextCallAt: sql`(case when next_call_at < ${earliest} then ${earliest} else next_call_at end) + ${pace.intervalMs}`,
      })
      .where("name", "=", name)
      .where("nextCallAt", "<=", now)
      .executeTakeFirstOrThrow();
    if (numUpdatedRows > 0n) return null;
    const account = await transaction
      .selectFrom("accounts")
      .select("nextCallAt")
      .where("name", "=", name)
      .executeTakeFirstOrThrow();
    return account.nextCallAt;
  });
}

/** Moves a time forward, never back. */
export async function advanceTime(
  store: Store,
  name: string,
  column: "nextCallAt" | "sweptTo",
  to: number,
): Promise<void> {
  await store.write((transaction) =>
    transaction
      .updateTable("accounts")
      .set(column, to)
      .where("name", "=", name)
      .where((row) => row.or([row(column, "is", null), row(column, "<", to)]))
      .execute(),
  );
}

/** Claims the right to fetch the next token, unless another node has the claim or has replaced `seen`. */
export function claimToken(
  store: Store,
  name: string,
  seen: string | null,
  now: number,
  until: number,
): Promise<boolean> {
  return store.write(async (transaction) => {
    const { numUpdatedRows } = await transaction
      .updateTable("accounts")
      .set({ tokenClaimedUntil: until })
      .where("name", "=", name)
      .where(sql`coalesce(token, '')`, "=", seen ?? "")
      .where(sql`coalesce(token_claimed_until, 0)`, "<=", now)
      .executeTakeFirstOrThrow();
    return numUpdatedRows > 0n;
  });
}
