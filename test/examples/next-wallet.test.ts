import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { expect, test } from "vitest";
import { freePort } from "../../scripts/services/daemon.ts";
import { query } from "../../scripts/services/postgres.ts";
import { INSTALL_LIMIT_MS, installProject, run, scratch } from "../package/install.ts";
import { startProcess } from "../support/processes.ts";
import { post, startScript } from "./running.ts";

const NEXT = "node_modules/next/dist/bin/next";

async function emptyDatabase() {
  const [server, name] = [process.env.PAIDONCE_TEST_POSTGRES, `wallet_${randomBytes(8).toString("hex")}`];
  await query(server, `create database ${name}`);
  return {
    url: Object.assign(new URL(server), { pathname: name }).href,
    [Symbol.asyncDispose]: async () => void (await query(server, `drop database ${name} with (force)`)),
  };
}

test("the Next.js wallet is topped up by waitUntil, and by tick", { timeout: INSTALL_LIMIT_MS }, async () => {
  using folder = scratch("next");
  const project = await installProject("examples/next-wallet", folder.path);
  const quiet = { NEXT_TELEMETRY_DISABLED: "1", NODE_ENV: "production" };
  await run(project, [process.execPath, NEXT, "build"], quiet);

  await using database = await emptyDatabase();
  await query(database.url, readFileSync(join(project, "schema.sql"), "utf8"));
  const [site, wave] = (await Promise.all([freePort(), freePort()])).map((port) => `http://127.0.0.1:${port}`);
  const env = {
    ...parseEnv(readFileSync(join(project, ".env.development"), "utf8")),
    ...quiet,
    DATABASE_URL: database.url,
    PUBLIC_URL: site,
    WAVE_BASE_URL: wave,
  };
  await using simulator = startScript(project, "simulator", env);
  await using server = startProcess([NEXT, "start", "--hostname", "127.0.0.1", "--port", new URL(site).port], {
    cwd: project,
    env: { ...process.env, ...env },
  });
  await Promise.all([simulator.printed(/Wave is at/), server.printed(/Ready/)]);

  const balance = async () => /<h1>(\d+) XOF/.exec(await (await fetch(site)).text())?.[1];
  const tick = (secret: string) => fetch(`${site}/tick`, { headers: { authorization: `Bearer ${secret}` } });
  async function topUp(amount: string, times: number) {
    const body = new URLSearchParams({ amount });
    const response = await fetch(`${site}/top-up`, { method: "POST", body, redirect: "manual" });
    expect(response.status, await response.text()).toBe(303);
    const [session] = /cos-\w+/.exec(response.headers.get("location"));
    await post(`${wave}/_simulator/requests/${session}/pay`, { times });
  }

  await topUp("5000", 3);
  await expect.poll(balance, { timeout: 30_000 }).toBe("5000");

  // A handler that fails after its callback is left for the cron.
  await query(database.url, "alter table wallets rename to away");
  await topUp("700", 1);
  await expect.poll(() => server.output.stderr, { timeout: 30_000 }).toContain("job failed");
  await query(database.url, "alter table away rename to wallets");
  expect((await tick("wrong")).status).toBe(401);
  expect(await balance()).toBe("5000");
  await expect.poll(() => tick(env.CRON_SECRET).then(balance), { timeout: 30_000, interval: 500 }).toBe("5700");
});
