import { expect, test } from "vitest";
import { openTill, pairedPush } from "../counting/till.ts";
import { sqlite } from "../support/databases.ts";
import { paidonce } from "../support/processes.ts";
import { openShop } from "../support/shop.ts";
import { openProject } from "./project.ts";

test("an entry that fits two attempts prints both, and --attempt answers it", async () => {
  await using shop = await openTill(sqlite);
  using project = openProject(shop.settings);
  await shop.order("A");
  for (const phone of ["254712345678", "254722000111"])
    await project.run("orders", "collect", "A", "--account", "main", "--phone", phone, "--key", phone);
  const ids = (await shop.pay.orders.get("A")).attempts.map(({ id }) => id);
  const book = ["payments", "book", "main", "TA25HAND01", "100", "KES", "--order", "A"];

  const refused = await paidonce(["--config", project.config, ...book, "--json"]);
  expect(refused.code).toBe(2);
  expect(refused.json.error).toMatchObject({ code: "may_be_booked", records: { attempts: [{}, {}] } });
  expect(refused.stderr).toMatch(/add --attempt .* add --another\.\n\nAttempts\n/);
  for (const id of ids) expect(refused.stderr).toContain(id);

  expect((await project.run(...book, "--attempt", ids[0], "--json")).json).toMatchObject({
    attempt: ids[0],
    order: "A",
  });
});

test("a mistyped entry is found with --receipt none, voided, and booked again under the same receipt", async () => {
  await using shop = await openShop(sqlite);
  using project = openProject(shop.settings);
  const { run } = project;
  await shop.order("A", null);
  await shop.send({ transactionId: "T0", amount: "5" });
  await run("payments", "book", "partner", "T1", "15000", "KES", "--order", "A");

  expect((await run("payments", "--receipt", "none")).stdout).toMatch(/^RECEIPT.*\nT1 .* no receipt\n$/);
  expect((await run("payments", "void", "T1", "--note", "Mistyped", "--json")).json.state).toBe("voided");
  await run("payments", "book", "partner", "T1", "1500", "KES", "--order", "A");
  expect((await run("payments", "show", "T1", "--json")).json).toMatchObject({ amount: "1500.00", order: "A" });

  const further = ["payments", "book", "partner", "T2", "1500", "KES", "--order", "A"];
  expect((await run(...further)).error?.remedy).toMatch(/nothing to do.* add --another/);
  expect((await run(...further, "--another")).stdout).toMatch(/^Booked\./);
  expect(await shop.pay.orders.get("A")).toMatchObject({ amountPaid: "3000.00" });
});

test("a refund command that is run again after an undo never claims that the refund stands", async () => {
  await using shop = await openShop(sqlite);
  using project = openProject(shop.settings);
  await shop.send({ transactionId: "T1", amount: "100" });
  const refund = ["payments", "refund", "T1", "--amount", "40"];
  const { json: first } = await project.run(...refund, "--json");
  await shop.pay.refunds.undo(first.payment, first.id);

  expect((await project.run(...refund)).error?.message).toMatch(/was undone.* new --key/);
  expect((await project.run(...refund, "--key", "again")).stdout).toMatch(/^Recorded a refund of 40.00 KES/);
});

test("assigning a paired receipt to another order first warns, and prints the command that undoes the pair", async () => {
  await using shop = await openTill(sqlite);
  using project = openProject(shop.settings);
  const { transactionId } = await pairedPush(shop, "A");
  await shop.order("B");

  const { error } = await project.run("payments", "assign", transactionId, "B");
  expect(error?.detail).toMatch(/that of order A/);
  await project.run(.../`paidonce (.*)`/.exec(error.remedy)[1].split(" "));

  expect(await shop.payments()).toMatchObject([
    { order: "A", receipt: "none" },
    { order: "B", transactionId },
  ]);
});
