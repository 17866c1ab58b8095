import { messageOf } from "../domain/errors.ts";
import type { Engine } from "../booking/engine.ts";
import { upgradeHolds } from "../store/booking/upgrade.ts";

const SLICE = 50;

/**
 * Decides the reports that were held before the database was migrated, each in a decision of its own. Those of an
 * account that is not configured wait, since only its provider says how to read them.
 */
export async function decideUpgradeHolds({ store, booker, logger }: Engine, accounts: string[]): Promise<void> {
  for (let after: string | undefined; ;) {
    const holds = await upgradeHolds(store, { after, limit: SLICE });
    const decisions = holds
      .filter(({ account }) => accounts.includes(account))
      .map(({ token, account }) =>
        // A failure is retried at the next start-up, and must not stop the others or this one.
        booker.book({ type: "upgradeHold", token }).catch((error: unknown) => {
          logger.error({ account, error: messageOf(error) }, "A report that was held before the upgrade is still held");
        }),
      );
    await Promise.all(decisions);
    if (holds.length < SLICE) return;
    after = holds.at(-1)?.token;
  }
}
