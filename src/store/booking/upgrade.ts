import type { Hold } from "../../domain/records.ts";
import { UPGRADE_TOKEN_PREFIX } from "../../domain/rules/upgrade.ts";
import { updateAccount } from "../records/accounts.ts";
import type { Slice } from "../pages.ts";
import type { Store } from "../store.ts";

/** The holds that the second migration left to be decided. Every start asks, so this is one range of an index. */
export function upgradeHolds(
  store: Store,
  { after = UPGRADE_TOKEN_PREFIX, limit }: Slice<string>,
): Promise<Pick<Hold, "token" | "account">[]> {
  return store.read
    .selectFrom("holds")
    .select(["token", "account"])
    .where("token", ">", after)
    .where("token", "<", `${UPGRADE_TOKEN_PREFIX}~`)
    .orderBy("token")
    .limit(limit)
    .execute();
}

/**
 * A node of format 1 that outlives the migration fails on the `guessed` column, and stores callbacks as `unreadable`.
 * Clearing `judgedUnder` makes this start read those callbacks again, and book them.
 */
export async function reopenOldNodesCallbacks(store: Store): Promise<void> {
  const accounts = await store.read
    .selectFrom("cases")
    .select("account")
    .distinct()
    .where("kind", "=", "unreadable")
    .where("state", "=", "open")
    .where("detail", "like", "%It could not be booked: %guessed%")
    .execute();
  for (const { account } of accounts)
    await store.write((transaction) => updateAccount(transaction, account ?? "", { judgedUnder: null }));
}
