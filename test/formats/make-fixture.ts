// Fills a database of each kind with some of everything, and keeps it. Run it once for each new format:
//   npx tsx test/formats/make-fixture.ts FORMAT
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { startPostgres } from "../../scripts/services/postgres.ts";
import { postgresProgram } from "../../scripts/services/programs.ts";
import { databases } from "../support/databases.ts";
import { openShop, type Shop } from "../support/shop.ts";
import { ACCOUNTS, DUMPED_SCHEMA, everythingIn, FIXTURES } from "./books.ts";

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
const keep = (name: string, bytes: Buffer | string) =>
  writeFileSync(new URL(`format-${process.argv[2]}.${name}.gz`, FIXTURES), gzipSync(bytes));

for (const kind of databases) {
  const handle = ({ data }) => (data.order.reference === "dead" ? Promise.reject(new Error("Down.")) : undefined);
  await using shop = await openShop(kind, {
    accounts: ACCOUNTS,
    subscribers: { shop: { events: ["order.paid"], retry: [], handle } },
  });
  await trade(shop);
  const { database, schema } = shop.database.settings;
  keep(`${kind.name.toLowerCase()}.json`, JSON.stringify(await everythingIn(shop.pay)));
  await shop.app.close();
  if (schema === undefined) {
    keep("sqlite.db", readFileSync(database));
  } else {
    const dump = execFileSync(postgresProgram("pg_dump"), ["--inserts", "--no-owner", `--schema=${schema}`, database], {
      encoding: "utf8",
    });
    keep("postgresql.sql", dump.replaceAll(schema, DUMPED_SCHEMA).replace(/^(\\|--).*\n/gm, ""));
  }
}
