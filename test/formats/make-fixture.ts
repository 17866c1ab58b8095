// Fills a database of each kind with some of everything, and keeps it. Run it once for each new format:
//   npx tsx test/formats/make-fixture.ts FORMAT
import { startPostgres } from "../../scripts/services/postgres.ts";
import { databases } from "../support/databases.ts";
import { openShop, type Shop } from "../support/shop.ts";
import { ACCOUNTS, everythingIn } from "./books.ts";
import { saveFixture } from "./dumps.ts";

async function trade(shop: Shop) {
  const { pay } = shop;
  for (const reference of ["paid", "short", "twice", "dead", "waiting", "gone"])
    await shop.order(reference, "100", { metadata: { note: "Thé" } });
  await shop.order("wallet", null);
  await shop.order("expired", "100", { expiresAt: new Date(shop.clock.now() + 1000) });
  await pay.orders.cancel("gone", { note: "Out of stock." });
  await pay.attempts.create("waiting", {
    idempotencyKey: "first",
    account: "nairobi",
    providerRef: "ws_CO_1",
    phone: "0700000001",
  });
  const payments = [
    ["paid", "100"],
    ["short", "60"],
    ["twice", "100"],
    ["twice", "100"],
    ["wallet", "25.50"],
    ["dead", "100"],
    ["nobody", "7"],
  ];
  for (const [index, [reference, amount]] of payments.entries())
    await shop.send({ transactionId: `T${index}`, reference, amount });
  await shop.send({ transactionId: "R1", originalTransactionId: "T4", amount: "5", status: "refunded" });
  await shop.send({ transactionId: "R2", originalTransactionId: "T-late", amount: "5", status: "refunded" });
  await shop.send("unreadable");
  await pay.payments.create({
    account: "nairobi",
    transactionId: "TAB1CD2EF3",
    amount: "40",
    currency: "KES",
    order: "wallet",
    note: "Seen.",
  });
  await pay.keys.create({ name: "support", role: "viewer" });
  await pay.reconciliations.upload(
    "partner",
    Buffer.from("Id,When,Amount\nT0,2027-03-01 09:00:00,100\nT-missing,2027-03-01 09:00:00,3\n"),
  );
  await shop.clock.advance("2s");
  // These are left undelivered.
  await shop.app.runner.stop(0);
  await shop.send({ transactionId: "T7", reference: "expired", amount: "100" });
}

await using server = await startPostgres({ fsync: false });
process.env.PAIDONCE_TEST_POSTGRES = server.url;

for (const kind of databases) {
  const handle = ({ data }) => (data.order.reference === "dead" ? Promise.reject(new Error("Down.")) : undefined);
  await using shop = await openShop(kind, {
    accounts: ACCOUNTS,
    subscribers: { shop: { events: ["order.paid"], retry: [], handle } },
  });
  await trade(shop);
  await saveFixture(`format-${process.argv[2]}`, kind, shop, await everythingIn(shop.pay));
}
