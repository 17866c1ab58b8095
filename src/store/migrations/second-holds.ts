// A migration has no account settings, so it cannot decide a held report. It files each one under a special `token`,
// which every start-up checks (`decideUpgradeHolds`), so a crash in between loses nothing.
import { digest } from "../../domain/digest.ts";
import type { Hold } from "../../domain/records.ts";
import { UPGRADE_TOKEN_PREFIX } from "../../domain/rules/upgrade.ts";
import type { Queries } from "../store.ts";
import type { DialectWords, Step } from "./dialect-words.ts";

const ofType = (type: string): string => `content like '{"type":"${type}",%'`;

export function convertHolds({ name }: DialectWords): Step[] {
  const holds = name("holds");
  const token = `'${UPGRADE_TOKEN_PREFIX}' || id`;
  return [
    // A hold has a row for each of its tokens. One will do, and a report that is held again gets new ones.
    `delete from ${holds} where id in (select id from (
      select id, row_number() over (partition by subject, content order by id) as copy from ${holds}
      where ${ofType("report")} or ${ofType("pair")}) as copies where copy > 1)`,
    turnPairsIntoReports,
    // The id changes too, or a report that is held again under its old token would need an id that is taken.
    `update ${holds} set id = ${token}, token = ${token}, tokens = '["' || ${token} || '"]' where ${ofType("report")}`,
  ];
}

/** A `pair` hold kept the ids of a callback that contradicted a guess. Format 1 could not book that callback. */
async function turnPairsIntoReports(transaction: Queries): Promise<void> {
  const pairs = await transaction
    .selectFrom("holds")
    .selectAll()
    .where("content", "like", '{"type":"pair",%')
    .execute();
  for (const { id, account, content: stored } of pairs) {
    const { transactionId, providerRef } = JSON.parse(stored) as { transactionId: string; providerRef: string };
    const owner = (kind: string, value: string): Promise<Guess | undefined> =>
      transaction
        .selectFrom("keys")
        .innerJoin("payments", "payments.id", "keys.ownerId")
        .innerJoin("accounts", "accounts.name", "keys.account")
        .select(["origin", "amountMinor", "currency", "seenAt"])
        .where((row) => row.and({ "keys.account": account, kind, value }))
        .executeTakeFirst();
    const guess = (await owner("transaction", transactionId)) ?? (await owner("request", providerRef));
    if (!guess) throw new Error(`The hold ${id} names no payment.`);

    const money: [string, string] = [String(guess.amountMinor), guess.currency];
    const report = { kind: "received", transactionId, providerRef, money, fee: null } as const;
    const content: Hold["content"] = { type: "report", report, source: "callback", seenAt: guess.seenAt };
    // The subject of the callback's `conflict` case, which closes once the callback is booked.
    const subject = `conflict/${digest(guess.origin, "received", ...money, transactionId)}`;
    await transaction
      .updateTable("holds")
      .set({ subject, content: JSON.stringify(content) })
      .where("id", "=", id)
      .execute();
  }
}

interface Guess {
  origin: string;
  amountMinor: number;
  currency: string;
  seenAt: number;
}
