import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { configFrom } from "../../src/config/config.ts";
import { loadConfig } from "../../src/config/file.ts";
import { BUILT_IN_PROVIDERS } from "../../src/providers/index.ts";
import { openProject } from "./project.ts";

const ALL = BUILT_IN_PROVIDERS.map(({ id }) => id).join(",");

test("simulated accounts of every provider are complete, with fresh secrets that only .env holds", async () => {
  using project = openProject();
  using other = openProject();
  for (const { run } of [project, other])
    expect((await run("init", "--providers", ALL, "--simulated", "--json")).json.empty).toEqual([]);

  const { accounts, adminKeys } = await configFrom(loadConfig(project.config));
  expect(accounts.filter(({ baseUrl }) => baseUrl?.startsWith("http://127.0.0.1:"))).toHaveLength(accounts.length - 1);
  const elsewhere = readFileSync(project.config, "utf8") + readFileSync(join(other.folder, ".env"), "utf8");
  for (const secret of [...adminKeys, ...accounts.flatMap(({ secrets }) => secrets)])
    expect(elsewhere).not.toContain(secret);
  expect(statSync(join(project.folder, ".env")).mode & 0o777).toBe(0o600);
});

test("real accounts name all that is left to fill in, and start once it is", async () => {
  using project = openProject();
  const { json } = await project.run("init", "--providers", "mpesa,lagos=paystack", "--mode", "live", "--json");
  const values = {
    PAIDONCE_PUBLIC_URL: "https://pay.example.com",
    NAIROBI_SHORT_CODE: "600000",
    NAIROBI_PASSKEY: "a",
    NAIROBI_CONSUMER_KEY: "b",
    NAIROBI_CONSUMER_SECRET: "c",
    LAGOS_SECRET_KEY: "sk_live_d",
  };
  expect(json.empty).toEqual(Object.keys(values));
  expect((await project.run("urls")).error?.message.split("\n")).toHaveLength(json.empty.length);

  const env = readFileSync(json.env, "utf8").replace(
    /^(\w+)=$/gm,
    (line, name: keyof typeof values) => line + values[name],
  );
  writeFileSync(json.env, env);
  expect((await project.run("urls")).stdout).toMatch(/https:\/\/pay\.example\.com\/hooks\/nairobi\/\w{48}\/stk/);
});

test("init replaces neither file, and writes nothing when it refuses", async () => {
  using project = openProject();
  const env = join(project.folder, ".env");
  for (const wrong of [["mpesa,mpesa"], ["m-pesa"], ["a b=wave"], ["wave", "--simulated", "--mode", "live"]]) {
    expect((await project.run("init", "--providers", ...wrong)).code).toBe(2);
  }
  expect(existsSync(env)).toBe(false);

  writeFileSync(env, "MINE=1\n");
  expect((await project.run("init", "--providers", "wave")).error?.message).toMatch(/\.env already exists/);
  expect([readFileSync(env, "utf8"), existsSync(project.config)]).toEqual(["MINE=1\n", false]);
});
