import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { freePort } from "../../scripts/services/daemon.ts";
import { BUILT_IN_PROVIDERS } from "../../src/providers/index.ts";
import { COMMAND, startProcess } from "../support/processes.ts";
import { openProject } from "./project.ts";

/** The ports that init chose may be taken on this machine. */
async function movePorts(...files: string[]) {
  const address = /(?<=127\.0\.0\.1:)\d+/g;
  const moved = new Map<string, number>();
  for (const file of files) {
    const text = readFileSync(file, "utf8");
    for (const port of text.match(address) ?? []) {
      while (!moved.has(port)) {
        const free = await freePort();
        if (![...moved.values()].includes(free)) moved.set(port, free);
      }
    }
    writeFileSync(
      file,
      text.replace(address, (port) => String(moved.get(port))),
    );
  }
}

test("a new user gets from init to a payment at every provider, counted once", { timeout: 180_000 }, async () => {
  using project = openProject();
  const { run } = project;
  const providers = BUILT_IN_PROVIDERS.map(({ id }) => id).join(",");
  const { json: made } = await run("init", "--providers", providers, "--simulated", "--json");
  await movePorts(made.config, made.env);
  expect((await run("simulate", "pay")).error?.message).toMatch(/No simulator answers.*simulate serve/);

  await using server = startProcess([...COMMAND, "simulate", "serve"], { cwd: project.folder });
  await server.printed(/Play a customer/);
  for (const account of made.accounts) {
    const { json, error } = await run("simulate", "pay", "--account", account, "--times", "3", "--json");
    expect(error).toBeUndefined();
    expect(json.order, account).toMatchObject({
      status: "paid",
      payments: [{ account, transactionId: json.transactionId }],
    });
  }
  const { json: examined } = await run("doctor", "--json");
  expect(examined.checks.filter(({ status }: { status: string }) => status === "problem")).toEqual([]);

  expect((await run("simulate", "forge", "1042")).stdout).toMatch(/answered 401[^]*status +pending/);
  expect((await run("simulate", "fail", "1042", "--json")).json.order.attempts).toMatchObject([{ status: "failed" }]);
  const lost = await run("simulate", "pay", "1042", "--times", "0", "--json");
  expect(lost.json.order.status).toBe("pending");
  expect((await run("orders", "check", "1042", "--json")).json.status).toBe("paid");

  await run("orders", "create", "1043", "500.00", "NGN");
  await run("orders", "collect", "1043", "--account", "paystack", "--email", "customer@example.com");
  expect((await run("simulate", "pay", "1043", "--json")).json.order.payments).toMatchObject([{ account: "paystack" }]);

  const { transactionId } = (await run("simulate", "receive", "--amount", "300", "--reference", "rent", "--json")).json;
  await run("simulate", "refund", transactionId);
  expect((await run("payments", "show", transactionId, "--json")).json).toMatchObject({
    reference: "rent",
    amountRefunded: "300.00",
  });
  expect((await run("simulate", "payments", "--json")).json.data).toHaveLength(3);
  expect(await server.kill("SIGINT")).toBe(0);
  expect(server.output.stdout).not.toContain(
    /ADMIN_KEY=(\w+)/.exec(readFileSync(join(project.folder, ".env"), "utf8"))?.[1],
  );
});

// `simulate payments` is the probe: with a guard broken, it would read only from the first account's closed loopback port.
test("simulate refuses live mode, and any address that is not loopback", async () => {
  const local = { provider: "paystack", secretKey: "sk_test_1", baseUrl: `http://127.0.0.1:${await freePort()}` };
  using project = openProject({ mode: "test", publicUrl: "http://127.0.0.1:8080", accounts: { local } });
  const other = { provider: "paystack", secretKey: "sk_test_2" };
  for (const [changes, field] of [
    [{ mode: "live" }, "mode"],
    [{ accounts: { local, other } }, "accounts.other.baseUrl"],
    [{ accounts: { local, other: { ...other, baseUrl: "http://127.0.0.1.example.com" } } }, "accounts.other.baseUrl"],
    [{ publicUrl: "https://pay.example.com" }, "publicUrl"],
  ] as const) {
    project.configure(changes);
    expect((await project.run("simulate", "payments")).error).toMatchObject({ code: "invalid_configuration", field });
  }
});
