import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../scripts/services/daemon.ts";
import { configFrom } from "../../src/config/config.ts";
import { loadConfig } from "../../src/config/file.ts";
import { PaidOnceError } from "../../src/domain/errors.ts";

const SECRET = "sk_hidden0123456789abcdef";
const ENV = `# Clés\nMISTAKES_KEY=${SECRET}\nMISTAKES_EMPTY=\nMISTAKES_HASH=${SECRET}#more\n`;

async function load(yaml: string | Buffer, env: string | Buffer | null = ENV) {
  const folder = temporaryFolder("config");
  try {
    writeFileSync(join(folder.path, "paidonce.yaml"), yaml);
    if (env === null) mkdirSync(join(folder.path, ".env"));
    else writeFileSync(join(folder.path, ".env"), env);
    return { folder: folder.path, ...(await configFrom(loadConfig(join(folder.path, "paidonce.yaml")))) };
  } finally {
    folder.remove();
  }
}

const top = (lines: string) => `mode: test\n${lines}\n`;
const live = (lines: string) => `mode: live\n${lines}\n`;
const lagos = (settings: string) => top(`accounts:\n  lagos: { provider: paystack, ${settings} }`);
const mpesa = (name: string, secret = "0123456789abcdef") =>
  `accounts:\n  ${name}: { provider: mpesa, shortCode: 600000, urlSecret: "${secret}" }`;

test.for<[string, string, RegExp]>([
  [
    "an unknown key",
    top(`adminkey: ${SECRET}`),
    /^adminkey: is not a known key\. Remove it, or use one of: .*adminKey/,
  ],
  [
    "an account's unknown key",
    lagos(`secret_key: ${SECRET}`),
    /accounts\.lagos\.secret_key: is not a known key.*secretKey/,
  ],
  ["an unknown provider", top("accounts: { a: { provider: m-pesa } }"), /^accounts\.a\.provider: .* Use one of: mpesa/],
  ["no mode", "listen: 8080", /^mode: is missing\. Set it/],
  ["an empty file", "", /holds no settings\. It should begin/],
  ["a missing secret", lagos("claims: all"), /^accounts\.lagos\.secretKey: is missing\. Set it/],
  ["an empty secret", lagos('secretKey: ""'), /^accounts\.lagos\.secretKey: is empty\. Set it/],
  ["a key with nothing after it", top("schema:"), /^schema: is empty\. Set it/],
  ["a secret with a space at its end", lagos(`secretKey: "${SECRET} "`), /^accounts\.lagos\.secretKey: .*no space/],
  [
    "an unset variable",
    lagos('secretKey: "${MISTAKES_UNSET}"'),
    /secretKey: the variable MISTAKES_UNSET is not set\. Set it in/,
  ],
  [
    "an empty variable",
    top("adminKey: ${MISTAKES_EMPTY}"),
    /^adminKey: the variable MISTAKES_EMPTY is empty\. Set it in/,
  ],
  [
    "several variables",
    top("adminKey: ${MISTAKES_A}\npublicUrl: ${MISTAKES_B}"),
    /MISTAKES_A.*\npublicUrl: .*MISTAKES_B/,
  ],
  [
    "a # in .env",
    top("adminKey: ${MISTAKES_HASH}"),
    /^adminKey: the variable MISTAKES_HASH holds a #\. .*single quotes/,
  ],
  ["a variable with no braces", top("adminKey: $MISTAKES_KEY"), /^adminKey: .* Write it as \$\{NAME\}/],
  ["a variable left open", top("adminKey: ${MISTAKES_KEY"), /^adminKey: .* Write it as \$\{NAME\}/],
  ["a shell's default", top(`adminKey: \${MISTAKES_UNSET:-${SECRET}}`), /^adminKey: .* Write it as \$\{NAME\}/],
  ["the secret between the braces", top(`adminKey: \${${SECRET}}`), /^adminKey: its variable is not set/],
  ["an unquoted variable in braces", lagos("secretKey: ${MISTAKES_KEY}"), /line 3, .* put "\$\{NAME\}" in quotes/],
  ["a tab", top(`accounts:\n\tlagos: { secretKey: ${SECRET} }`), /line 3, .* not tabs/],
  ["a no-break space", `mode:\u00a0test\nadminKey: ${SECRET}\n`, /line 1, .* no-break space/],
  ["a key given twice", top(`adminKey: ${SECRET}\nadminKey: ${SECRET}`), /line 3, .* Give each key once/],
  ["no space after the colon", lagos(`secretKey:${SECRET}`), /line 3, .* a space after the colon/],
  ["a secret with no key", lagos(SECRET), /line 3, .* `key: value`/],
  ["a secret that begins with *", top(`adminKey: *${SECRET}`), /line 2, .* in quotes/],
  ["a secret that begins with !", top(`adminKey: !${SECRET}`), /line 2, .* in quotes/],
  ["an open quote", top(`adminKey: "${SECRET}`), /line \d, .* Close each quote/],
  ["text for a list", top("trustProxy: 10.0.0.0/8"), /^trustProxy: must be a list, such as/],
  ["a list for a section", top("accounts:\n  - provider: paystack"), /^accounts: must be names with their settings/],
  ["a duration with no unit", top("polling: { after: 60 }"), /^polling\.after: must be a duration with its unit/],
  ["a word for a flag", top("workers: maybe"), /^workers: must be true or false/],
  [
    "an unknown hash",
    top(`accounts: { a: { provider: hmac, secret: ${SECRET}, hash: md5 } }`),
    /^accounts\.a\.hash: must be one of: sha1/,
  ],
  [
    "another database's URL",
    top(`database: mysql://shop:${SECRET}@db/shop`),
    /^database: must be a file's path or a postgres:/,
  ],
  ["a JDBC URL", top(`database: jdbc:postgresql://db/shop?password=${SECRET}`), /^database: must be a file's path/],
  ["libpq's keywords", top(`database: host=db password=${SECRET}`), /^database: must be a file's path/],
  ["a / in the password", top(`database: postgres://shop:${SECRET}/x@db/shop`), /^database: is not a valid URL.*%2F/],
  [
    "a password in publicUrl",
    top(`publicUrl: https://shop:${SECRET}@pay.example.com`),
    /^publicUrl: must have no .*password/,
  ],
  ["http in live mode", live("publicUrl: http://127.0.0.1:8080"), /^publicUrl: must be https in live mode/],
  ["a short live key", live("adminKey: sk_hidden"), /^adminKey: must have at least 16 .*`openssl/],
  [
    "a short live URL secret",
    live(`trustProxy: []\n${mpesa("nairobi", "sk_hidden")}`),
    /^accounts\.nairobi\.urlSecret: must have at least 16/,
  ],
  [
    "an address list with no trustProxy",
    live(mpesa("nairobi")),
    /^trustProxy: must be stated in live mode.* write \[\]/,
  ],
  [
    "a URL that M-Pesa refuses",
    live(`trustProxy: []\npublicUrl: https://pay.example.com\n${mpesa("mpesa", SECRET)}`),
    /^accounts\.mpesa: M-Pesa would refuse .* Change publicUrl/,
  ],
  [
    "a password alone in a subscriber's URL",
    top(`subscribers: { shop: { url: "https://:${SECRET}@shop.example.com" } }`),
    /^subscribers\.shop\.url: must hold no user name or password/,
  ],
  [
    "a timeout that no timer can hold",
    top("subscribers: { shop: { url: https://shop.example.com, timeout: 30d } }"),
    /^subscribers\.shop\.timeout: must be .*at most 24h/,
  ],
  [
    "a subscriber with no secret",
    top("subscribers: { shop: { url: https://shop.example.com } }"),
    /^subscribers\.shop\.secret: is missing\. Make one/,
  ],
])("%s stops the start, with its place and remedy and no secret", async ([, yaml, expected]) => {
  const error = await load(yaml).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(PaidOnceError);
  expect(error.message).toMatch(expected);
  expect(JSON.stringify([error, error.stack])).not.toContain("hidden");
});

const SHOP = `# Réglages de la boutique, à compléter
mode: test
adminKey: \${MISTAKES_KEY}
accounts:
  dakar:
    provider: orange-sonatel
    urlSecret: 12e45
    merchantCode: 012345
    merchantName: Café de la Médina
`;
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");

test.for<[string, (text: string) => string | Buffer]>([
  ["UTF-8", (text) => text],
  ["Notepad's mark and line ends", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["lines that end in a lone CR", (text) => text.replaceAll("\n", "\r")],
  ["PowerShell's UTF-16", utf16],
])("both files are read right as %s, and text that looks like a number stays text", async ([, saved]) => {
  const config = await load(saved(SHOP), saved(ENV));
  expect(config.adminKeys).toEqual([SECRET]);
  expect(config.database).toBe(join(config.folder, "paidonce.db"));
  expect(config.accounts[0]?.settings).toEqual({
    urlSecret: ["12e45"],
    merchantCode: "012345",
    merchantName: "Café de la Médina",
  });
});

test("a comment's language does not change how an accent is read, and so which books are opened", async () => {
  const comment = "# This is the file that holds the settings of the shop, and it is read at the start of the server.";
  const config = await load(top(`${comment}\n${comment}\ndatabase: ./café.db`));
  expect(config.database).toBe(join(config.folder, "café.db"));
});

test("in a file saved as Windows-1252, an accent is harmless in a comment and refused in a value", async () => {
  const legacy = (text: string) => Buffer.from(text, "latin1");
  expect((await load(legacy(top("# Réglages\nadminKey: ${MISTAKES_KEY}")), legacy(ENV))).adminKeys).toEqual([SECRET]);
  await expect(load(legacy(SHOP))).rejects.toThrow(/merchantName: .* Save its file as UTF-8/);
});

test("a variable's value is only ever text", async () => {
  const { adminKeys } = await load(top("adminKey: ${MISTAKES_KEY}"), "export MISTAKES_KEY='a#b: ${c}' # why\n");
  expect(adminKeys).toEqual(["a#b: ${c}"]);
});

test("a folder named .env is left alone", async () => {
  expect(await load(top(""), null)).toMatchObject({ mode: "test" });
});
