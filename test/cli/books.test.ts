import { userInfo } from "node:os";
import { expect, test } from "vitest";
import { databases, sqlite } from "../support/databases.ts";
import { openShop } from "../support/shop.ts";
import { openProject } from "./project.ts";

test.for(databases)("an operator books, moves and refunds money, on the record ($name)", async (database) => {
  await using shop = await openShop(database);
  using project = openProject(shop.settings);
  const { run } = project;
  await run("orders", "create", "1042", "1450", "kes", "--metadata", '{"table":4}');
  await run("orders", "create", "1043", "900", "KES");
  await run("orders", "create", "wallet", "open", "KES");
  expect((await run("orders", "amend", "1042", "--amount", "1300", "--json")).json).toMatchObject({
    amount: "1300.00",
    metadata: { table: 4 },
  });

  const book = ["payments", "book", "partner", "T1", "1300", "KES", "--operator", "till", "--note", "In the portal"];
  expect((await run(...book)).stdout).toMatch(/^Booked\./);
  expect((await run(...book)).stdout).toMatch(/^It was already booked/);
  expect((await run("payments", "assign", "T1", "wallet", "--json")).json.order).toBe("wallet");
  expect((await run("payments", "unassign", "T1", "--json")).json.state).toBe("unmatched");
  await run("payments", "assign", "T1", "1042");
  await run("orders", "cancel", "1043", "--note", "Out of stock");

  const refund = ["payments", "refund", "T1", "--amount", "100"];
  expect((await run(...refund)).stdout).toMatch(/^Recorded a refund of 100.00 KES/);
  expect((await run(...refund)).stdout).toMatch(/already recorded/);
  expect((await run("payments", "refund", "T1", "--amount", "50")).error?.remedy).toMatch(/new --key/);
  await run(...refund, "--key", "second", "--another");

  expect(await shop.balances()).toEqual({ "clearing:partner": "1100.00", sales: "-1100.00" });
  expect((await run("orders")).stdout).toMatch(/^1042 +paid +1300.00 KES +1300.00 +200.00/m);
  expect((await run("orders", "--status", "cancelled", "--json")).json.data).toMatchObject([{ reference: "1043" }]);
  expect((await run("orders", "--limit", "1")).stdout).toMatch(/There are more: add --after \S+/);
  expect((await run("payments", "search", "T1", "--json")).json.data).toMatchObject([{ order: "1042" }]);
  expect((await run("payments", "show", "T1", "--json")).json.refunds).toHaveLength(2);
  const { data: acts } = await shop.pay.acts.list();
  expect(acts).toContainEqual(expect.objectContaining({ actor: "till", note: "In the portal" }));
  expect(acts).toContainEqual(expect.objectContaining({ actor: userInfo().username, note: "Out of stock" }));
});

test("a receipt that two accounts share names no payment", async () => {
  const accounts = { one: { provider: "hmac", secret: "one" }, two: { provider: "hmac", secret: "two" } };
  await using shop = await openShop(sqlite, { accounts });
  using project = openProject(shop.settings);
  for (const account of ["one", "two"]) await project.run("payments", "book", account, "T1", "5", "KES");
  expect((await project.run("payments", "refund", "T1")).error?.message).toMatch(/Several accounts .*\(two\).*\(one\)/);
});

test("collect prompts once however often it is run, and check finds a lost callback", async () => {
  await using shop = await openShop(sqlite, { simulated: { lagos: "paystack" }, workers: false });
  using project = openProject(shop.settings);
  await shop.order("1042", "1450.00", { currency: "NGN" });
  const collect = ["orders", "collect", "1042", "--account", "lagos", "--email", "customer@example.com"];
  expect((await project.run(...collect)).stdout).toMatch(/pay at +http:\/\/127/);
  expect((await project.run(...collect)).stdout).toMatch(/made earlier/);
  expect(shop.simulators.lagos!.calls.start).toBe(1);

  await shop.simulators.lagos!.request().pay({ callbacks: "dropped" });
  expect((await project.run("orders", "check", "1042")).stdout).toMatch(/status +paid[^]*lookup .*booked/);
});

test("what a customer typed cannot drive the terminal, and an open case is a finding", async () => {
  await using shop = await openShop(sqlite);
  using project = openProject(shop.settings);
  const reference = "a\x1b]0;title\x07\x9b2J\u202e\nforged line";
  await shop.send({ transactionId: "T1", reference, amount: "5.00" });
  const { id } = (await shop.cases())[0]!;

  for (const command of [["payments"], ["payments", "show", "T1"], ["cases", "show", id], ["payments", "--json"]]) {
    const { stdout } = await project.run(...command);
    expect(stdout).toContain("T1");
    expect(stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(stdout).not.toMatch(/^forged line/m);
  }
  expect((await project.run("payments", "--json")).json.data[0].reference).toBe((await shop.payments())[0]?.reference);

  expect(await project.run("cases")).toMatchObject({ code: 1, stdout: expect.stringContaining("unmatched") });
  const resolved = await project.run("cases", "resolve", id, "--operator", "owner", "--note", "A tip", "--json");
  expect(resolved.json).toMatchObject({ state: "resolved", resolvedBy: "owner", note: "A tip" });
  expect(await project.run("cases")).toMatchObject({ code: 0, stdout: "No open cases.\n" });
});

test.for(databases)("dead letters are retried and discarded, singly and in bulk ($name)", async (database) => {
  const handle = () => Promise.reject(new Error("The shop is down."));
  await using shop = await openShop(database, { subscribers: { shop: { events: ["order.paid"], handle, retry: [] } } });
  using project = openProject({ ...shop.settings, subscribers: {} });
  const { run } = project;
  for (const reference of ["1", "2", "3", "4"]) {
    await shop.order(reference);
    await shop.send({ transactionId: `T${reference}`, reference, amount: "100.00" });
  }
  await shop.app.idle();
  await shop.app.close();

  expect(await run("jobs", "--state", "dead")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("The shop is down."),
  });
  const [first, second] = (await run("jobs", "--json")).json.data.map(({ id }: { id: string }) => id);
  expect((await run("jobs", "discard")).error?.message).toMatch(/--all/);
  expect((await run("jobs", "retry", first, "--json")).json.data).toMatchObject([{ state: "queued" }]);
  expect((await run("jobs", "discard", second, "999999")).error?.message).toBe(
    `Job 999999: No job has this id. Done before it: ${second}.`,
  );
  expect((await run("jobs", "retry", "--all", "--subscriber", "shop")).stdout).toBe("Queued 2 dead letters.\n");
  expect((await run("jobs", "replay", "shop", "--after", "0", "--json")).json.count).toBeGreaterThan(0);
  expect((await run("jobs", "remove", "shop")).code).toBe(0);
  expect((await run("jobs", "subscribers")).stdout).toBe("No subscribers.\n");
  expect((await run("jobs", "--state", "queued")).stdout).toBe("No jobs.\n");
});
