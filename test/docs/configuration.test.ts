import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { configFrom } from "../../src/config/config.ts";
import { fillIn } from "../../src/config/variables.ts";
import { parseYaml } from "../../src/config/yaml.ts";
import { ROOT } from "../package/install.ts";
import { blocksIn } from "./pages.ts";

const VALUES: [RegExp, string][] = [
  [/^DATABASE_URL$/, "postgres://127.0.0.1/paidonce"],
  [/_URL$/, "https://pay.example.com"],
  [/^SHOP_/, `whsec_${"A".repeat(43)}=`],
  [/^(PAYSTACK|STRIPE)_SECRET_KEY$/, `sk_live_${"0".repeat(24)}`],
  [/^STRIPE_WEBHOOK_SECRET$/, `whsec_${"0".repeat(24)}`],
  [/^MTN_API_USER$/, "00000000-0000-4000-8000-000000000000"],
  [/./, "0123456789abcdef0123456789abcdef"],
];

/** What a page takes for granted when it shows only its own part. */
const REST = { mode: "live", publicUrl: "https://pay.example.com", trustProxy: [] };

async function load(text: string) {
  const names = Array.from(text.matchAll(/\$\{(\w+)\}/g), ([, name]) => name);
  const variables = new Map(names.map((name) => [name, VALUES.find(([pattern]) => pattern.test(name))[1]]));
  const given = fillIn(parseYaml(text, "paidonce.yaml"), variables) as object;
  // A statement's layout is shown alone, and belongs under an account.
  const settings =
    "columns" in given
      ? { accounts: { any: { provider: "hmac", secret: "0".repeat(32), statements: [given] } } }
      : given;
  return await configFrom({ ...REST, ...settings });
}

const isPrometheus = (text: string) => /^scrape_configs:/m.test(text);

test.for(blocksIn("yaml").filter(({ text }) => !isPrometheus(text)))(
  "$page: YAML block $number loads",
  async ({ text }) => {
    await expect(load(text)).resolves.toBeDefined();
  },
);

test("deploy/paidonce.yaml loads, and trusts the address that compose.yaml gives Caddy", async () => {
  const [settings, compose] = ["paidonce.yaml", "compose.yaml"].map((name) =>
    readFileSync(join(ROOT, "deploy", name), "utf8"),
  );
  await expect(load(settings)).resolves.toBeDefined();
  const address = parseYaml(compose, "compose.yaml").services.caddy.networks.front.ipv4_address;
  expect(parseYaml(settings, "paidonce.yaml").trustProxy).toEqual([address]);
});

test("a misspelt key is found", async () => {
  await expect(load("accounts: { lagos: { provider: paystack, secretKye: x } }")).rejects.toThrow(/secretK/);
});
