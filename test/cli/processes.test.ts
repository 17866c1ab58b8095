import { execFile } from "node:child_process";
import { once } from "node:events";
import { createHmac } from "node:crypto";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import Database from "better-sqlite3";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { freePort } from "../../scripts/services/daemon.ts";
import { program } from "../../src/cli/program.ts";
import { writeStarter } from "../../src/cli/starter.ts";
import { databases, sqlite } from "../support/databases.ts";
import { COMMAND, openSite, paidonce, startProcess } from "../support/processes.ts";
import { openShop, PARTNER_SECRET } from "../support/shop.ts";
import { openProject } from "./project.ts";

test("the starter's lines, pasted into bash, show an order paid once", async () => {
  using project = openProject();
  const config = join(project.folder, "the shop's.yaml");
  writeStarter(config);
  expect(statSync(config).mode & 0o777).toBe(0o600);
  writeFileSync(config, readFileSync(config, "utf8").replace(":8080", `:${await freePort()}`));
  await using server = startProcess([...COMMAND, "serve", "--starter", "--config", config]);
  const [lines] = await server.printed(/^KEY=[^]*\n\n/m);

  const { stdout } = await promisify(execFile)("bash", ["-ec", lines]);
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { status: "pending" },
    { received: true },
    { received: true },
    { status: "paid", amountPaid: "1450.00", payments: [{ amount: "1450.00" }] },
  ]);
});

test("a stop answers the callback that is still arriving, and exits 0", async () => {
  await using site = await openSite(sqlite);
  const server = await site.serve();
  const body = JSON.stringify({
    transactionId: "T1",
    reference: "x",
    amount: "5.00",
    currency: "KES",
    status: "success",
  });
  const headers = {
    expect: "100-continue",
    "x-signature": createHmac("sha256", PARTNER_SECRET).update(body).digest("hex"),
  };
  const callback = request(`${server.url}/hooks/partner`, { method: "POST", headers });
  await once(callback, "continue");

  const ended = server.kill("SIGTERM");
  await expect.poll(() => server.output.stderr, { timeout: 30_000 }).toContain("stopping");
  const [response] = await once(callback.end(body), "response");
  expect(response.resume().statusCode).toBe(200);
  expect(await ended).toBe(0);
  using project = openProject(site.settings);
  expect((await project.run("payments", "--json")).json.data).toMatchObject([{ transactionId: "T1" }]);
});

test.for(databases)("of several migrations at once, one does the work ($name)", async (database) => {
  await using site = await openSite(database);
  const results = await Promise.all([1, 2, 3].map(() => site.run("migrate", "--json")));
  expect(results.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(results.filter(({ json }) => json.from === 0)).toHaveLength(1);
});

test.for(databases)(
  "a renamed account keeps its books, keys and holds, and a retired one its books ($name)",
  async (database) => {
    await using shop = await openShop(database);
    using project = openProject(shop.settings);
    const run = async (...args: string[]) => (await paidonce([...args, "--config", project.config])).code;
    await shop.order("1042");
    await shop.order("1043");
    const payment = { transactionId: "T1", reference: "1042", amount: "100.00" };
    await shop.send(payment);
    await shop.send({ transactionId: "R2", originalTransactionId: "T2", amount: "30.00", status: "refunded" });
    await shop.app.close();

    expect(await run("accounts", "rename", "partner", "renamed", "--operator", "ops")).toBe(0);
    await shop.restart({ accounts: { renamed: shop.settings.accounts.partner } });
    await shop.send(payment, { account: "renamed" });
    await shop.send({ transactionId: "T2", reference: "1043", amount: "100.00" }, { account: "renamed" });
    const books = { "provider:renamed": "170.00", sales: "-170.00" };
    expect(await shop.balances()).toEqual(books);
    expect((await shop.cases()).map(({ kind }) => kind)).not.toContain("refund_without_payment");
    await shop.app.close();

    expect(await run("accounts", "retire", "renamed")).toBe(0);
    await shop.restart({ accounts: {} });
    expect(await shop.balances()).toEqual(books);
    expect((await project.run("accounts", "--json")).json.data).toMatchObject([{ name: "renamed", state: "retired" }]);
    expect((await shop.pay.acts.list()).data).toMatchObject([
      { action: "account.retire", target: "renamed" },
      { action: "account.rename", target: "partner to renamed", actor: "ops" },
    ]);
  },
);

test("verify exits 2 with no books, 0 with sound ones, and 1 once they are tampered with", async () => {
  await using site = await openSite(sqlite);
  using project = openProject(site.settings);
  expect(await site.run("verify", "--json")).toMatchObject({ code: 2, json: { error: { field: "database" } } });
  await project.run("orders", "create", "1042", "100", "KES");
  await project.run("payments", "book", "partner", "T1", "100", "KES", "--order", "1042");
  expect(await site.run("verify")).toMatchObject({ code: 0, stderr: "" });

  new Database(site.settings.database).exec("update orders set paid_minor = 1").close();
  expect(await site.run("verify")).toMatchObject({ code: 1, stdout: expect.stringContaining("1042") });
});

test("urls and inspect need no database, and a wrong option exits 2", async () => {
  const nairobi = { provider: "mpesa", shortCode: "600000", urlSecret: "0123456789abcdef" };
  using project = openProject({ mode: "test", publicUrl: "https://pay.example.com/", accounts: { nairobi } });
  const run = (...args: string[]) => paidonce([...args, "--json"], { cwd: project.folder });
  expect((await run("urls")).json.data[0].url).toBe("https://pay.example.com/hooks/nairobi/0123456789abcdef/stk");

  const body = { transactionId: "T1", reference: "1042", amount: "5", currency: "KES", status: "success" };
  writeFileSync(join(project.folder, "body.json"), JSON.stringify(body));
  expect(
    (await run("inspect", "callback", "body.json", "--provider", "hmac", "--config", "absent")).json.reports,
  ).toEqual([
    {
      kind: "received",
      transactionId: "T1",
      originalTransactionId: null,
      reference: "1042",
      amount: "5.00",
      currency: "KES",
    },
  ]);
  expect(await run("urls", "--wrong")).toMatchObject({ code: 2, json: { error: { code: "invalid_request" } } });
});

test("every command's help has an example", () => {
  const leaves = (command: Command): Command[] =>
    command.commands.length > 0 ? command.commands.flatMap(leaves) : [command];
  for (const command of leaves(program())) {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help, command.name()).toMatch(/Examples:\n {2}paidonce \w/);
  }
});
