import { describe, expect, test } from "vitest";
import { moveAccount } from "../../src/store/records/accounts.ts";
import { databases } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

describe.for(databases)("holds on $name", (database) => {
  test("renaming an account renames it in every lock key that its holds wait for", async () => {
    await using shop = await openShop(database, { workers: false });
    const { store, booker } = shop.app.engine;
    const reading = {
      kind: "refunded",
      transactionId: "R1",
      originalTransactionId: "T1",
      money: { minor: 1n, currency: "KES" },
    };
    await booker.book({ type: "row", account: "partner", source: "listing", reading });

    const holds = await store.write(async (transaction) => {
      await moveAccount(transaction, "partner", "renamed");
      const moved = await transaction
        .selectFrom("holds")
        .select(["token", "tokens"])
        .orderBy("token", "desc")
        .execute();
      await moveAccount(transaction, "renamed", "partner");
      return moved;
    });

    const tokens = ["transaction:T1", "entry:T1", "refund:R1", "entry:refund/R1"].map((key) => `key/renamed/${key}`);
    expect(new Set(holds)).toEqual(new Set(tokens.map((token) => ({ token, tokens: JSON.stringify(tokens) }))));
  });
});
