import { expect, test } from "vitest";
import { databases } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";

test.for(databases)("an input that would break the books is refused alone, with a case ($name)", async (database) => {
  await using shop = await openShop(database);
  for (const reference of ["damaged", "sound"]) await shop.order(reference);
  await shop.send({ transactionId: "T1", reference: "damaged", amount: "10.00" });
  await shop.send({ transactionId: "T2", amount: "10.00" });
  const { store, booker } = shop.app.engine;
  await store.write((sql) =>
    sql.updateTable("orders").set({ forgivenMinor: 5 }).where("reference", "=", "damaged").execute(),
  );

  const answers = await Promise.all(
    ["damaged", "sound"].map((reference) =>
      shop.send({ transactionId: `for-${reference}`, reference, amount: "20.00" }),
    ),
  );
  const loose = (await shop.payments())[1];
  await expect(shop.pay.payments.assign(loose.id, { order: "damaged" })).rejects.toMatchObject({ code: "internal" });
  const reading = {
    kind: "received",
    transactionId: "T3",
    reference: "damaged",
    money: { minor: 1n, currency: "KES" },
  };
  expect(await booker.book({ type: "row", account: "partner", source: "listing", reading })).toBe("unreadable");

  expect(answers.map(({ status }) => status)).toEqual([200, 200]);
  expect((await shop.payments()).map(({ transactionId, order }) => [transactionId, order])).toEqual([
    ["T1", "damaged"],
    ["T2", null],
    ["for-sound", "sound"],
  ]);
  const refusals = (await shop.cases()).filter(({ kind }) => kind === "unexplained");
  expect(refusals.map(({ detail }) => detail)).toEqual(
    Array(3).fill(expect.stringContaining("order damaged has impossible amounts")),
  );
  const { data: notices } = await shop.pay.notices.list();
  expect(notices.filter(({ outcome }) => outcome === "unreadable")).toMatchObject([
    { body: expect.stringContaining("for-damaged") },
  ]);
});
