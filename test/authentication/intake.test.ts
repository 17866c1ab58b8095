import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PaidOnceError } from "../../src/domain/errors.ts";
import { Intake, MAX_CALLBACK_BYTES } from "../../src/intake/intake.ts";
import { rereadHeldNotices } from "../../src/intake/contents.ts";
import { AddressList } from "../../src/runtime/addresses.ts";
import { insertAccount } from "../../src/store/records/accounts.ts";
import { migrate } from "../../src/store/migrations/migrate.ts";
import { openStore } from "../../src/store/open.ts";

const [LISTED, STRANGER, PROXY] = ["192.0.2.1", "198.51.100.1", "10.0.0.1"];
const CODE = "ZP369CGKRVY4";
const proxies = new AddressList([PROXY]);
const WITH_URL_SECRET = { urlSecrets: ["new", "old"] };

function accountOf(changes = {}, provider = {}) {
  return {
    name: "shop",
    urlSecrets: null,
    allowIps: null,
    fingerprint: "first",
    redact: (text) => text.replaceAll("password", "[cut]"),
    provider: {
      authenticate: () => ({ trust: "proven" }),
      read: (body) => [{ kind: "received", transactionId: body.json.text("id") }],
      ...provider,
    },
    ...changes,
  };
}

/** An intake whose booker only records its inputs, after failing with each of `faults`. */
function intakeOf(account, { mode = "live", publicUrl = null, faults = [] } = {}) {
  const inputs = [];
  const rejected = [];
  const logged = [];
  const book = async (input) => (faults.length > 0 ? Promise.reject(faults.shift()) : inputs.push(input) && "booked");
  const logger = { error: (fields) => logged.push(fields), debug: (fields) => logged.push(fields) };
  const engine = { mode, booker: { book }, clock: { now: () => 7 }, logger };
  const accounts = new Map([account, accountOf({ name: "api" })].map((each) => [each.name, each]));
  const intake = new Intake(engine, { accounts, proxies, publicUrl });
  intake.rejections.add = (rejection) => rejected.push(rejection);
  const post = (path, { body = '{"id":"T1"}', headers = {}, ...more } = {}) => {
    const delivery = { method: "POST", header: (name) => headers[name], bytes: Buffer.from(body), peer: LISTED };
    return intake.receive(intake.findHook(path), { ...delivery, ...more });
  };
  return { intake, post, inputs, rejected, logged };
}

describe("intake", () => {
  test.for([
    ["/hooks/shop/a/b?c=/d", ["a", "b"]],
    ["/api/hooks/shop//a", ["a"]],
    ["/hooks/v1/shop/a", ["a"]],
    ["shop", []],
  ])("a callback to %s finds its account", ([path, rest]) => {
    const account = accountOf();
    expect(intakeOf(account).intake.findHook(path)).toEqual({ account, rest });
  });

  test("a callback to no account is refused", () => {
    const { intake } = intakeOf(accountOf());
    expect(() => intake.findHook("/hooks/other")).toThrow(expect.objectContaining({ code: "account_not_found" }));
    expect(MAX_CALLBACK_BYTES).toBe(2 ** 20);
  });

  test("a proven callback is stored without its credentials, and then acknowledged", async () => {
    const { post, inputs, logged } = intakeOf(accountOf());
    const headers = { "content-type": "application/json", "x-forwarded-for": STRANGER };

    const answer = await post(`/hooks/shop/x/y/${CODE}`, { body: '{"id":"T1","key":"password"}', headers });

    expect(answer).toEqual({ contentType: "application/json", body: '{"received":true}' });
    const arrival = {
      account: "shop",
      source: "callback",
      route: null,
      attemptId: null,
      contentType: "application/json",
      body: '{"id":"T1","key":"[cut]"}',
      addresses: `${STRANGER},${LISTED}`,
      doubt: null,
      detail: null,
      receivedAt: 7,
    };
    expect(inputs).toEqual([{ type: "notice", arrival, contents: [{ kind: "received", transactionId: "T1" }] }]);
    expect(logged).toEqual([{ account: "shop", outcome: "booked" }]);
  });

  test("the route and attempt follow the URL's secret, and the provider sees the public URL", async () => {
    const seen = [];
    const provider = {
      routes: ["push", "till"],
      authenticate: ({ method, publicUrl }) => seen.push(`${method} ${publicUrl}`) && { trust: "proven" },
      acknowledge: (route) => ({ body: route }),
    };
    const { post, inputs } = intakeOf(accountOf(WITH_URL_SECRET, provider), { publicUrl: "https://example.com" });

    expect(await post(`/hooks/shop/old/till/${CODE}`)).toEqual({ body: "till" });
    await post("/hooks/shop/new");
    await post("/hooks/shop/new/password");

    expect(seen[0]).toBe(`POST https://example.com/hooks/shop/old/till/${CODE}`);
    expect(inputs).toMatchObject([
      { arrival: { route: "till", attemptId: CODE, contentType: null }, contents: [{ attemptId: CODE }] },
      { arrival: { route: "push", attemptId: null }, contents: [{ transactionId: "T1" }] },
      { arrival: { route: "[cut]" }, contents: { unreadable: expect.stringContaining("push, till") } },
    ]);
  });

  test.for([
    ["no URL secret", "/hooks/shop", { trust: "proven" }],
    ["a wrong URL secret", "/hooks/shop/older", { trust: "proven" }],
    ["the provider's refusal", "/hooks/shop/new", { trust: "rejected", reason: "Not password." }],
    ["a verdict that we do not know", "/hooks/shop/new", { trust: "refused", reason: "No." }],
    ["a verdict that is none", "/hooks/shop/new", false],
    [
      "a refusal in another library's promise",
      "/hooks/shop/new",
      { then: (end) => end({ trust: "rejected", reason: "" }) },
    ],
  ])("a callback with %s is rejected", async ([, path, verdict]) => {
    const { post, inputs, rejected } = intakeOf(accountOf(WITH_URL_SECRET, { authenticate: () => verdict }));
    await expect(post(path)).rejects.toMatchObject({ code: "unauthorized" });
    expect(inputs).toEqual([]);
    expect(rejected).toEqual([
      { account: "shop", reason: expect.not.stringContaining("password"), address: LISTED, bytes: 11 },
    ]);
  });

  const cause = new Error("No keys.");
  const throwing = () => {
    throw cause;
  };
  test.for([throwing, async () => throwing()])(
    "a callback that cannot be authenticated just now is to be sent again (%#)",
    async (authenticate) => {
      const { post, inputs } = intakeOf(accountOf({}, { authenticate }));
      await expect(post("/hooks/shop")).rejects.toMatchObject({ code: "provider_unavailable", cause });
      expect(inputs).toEqual([]);
    },
  );

  test.for([
    ["live", LISTED, undefined, null],
    ["live", PROXY, LISTED, null],
    ["live", STRANGER, LISTED, STRANGER],
    ["live", PROXY, `${LISTED}, ${STRANGER}`, STRANGER],
    ["live", undefined, LISTED, "unknown"],
    ["test", undefined, undefined, null],
  ])("a callback in %s mode, from %s for %s, has the doubtful sender %s", async ([mode, peer, forwarded, sender]) => {
    const { post, inputs } = intakeOf(accountOf({ allowIps: new AddressList([LISTED, "127.0.0.1"]) }), { mode });
    await post("/hooks/shop", { peer, headers: { "x-forwarded-for": forwarded } });
    expect(inputs[0].arrival).toMatchObject({
      doubt: sender && "sender",
      detail: sender && expect.stringContaining(`from ${sender},`),
    });
  });

  test("a callback whose credentials prove nothing is a hint, whoever sent it", async () => {
    const provider = { authenticate: async () => ({ trust: "hint", reason: "Unsigned." }) };
    const { post, inputs } = intakeOf(accountOf({ allowIps: new AddressList([LISTED]) }, provider));
    await post("/hooks/shop");
    await post("/hooks/shop", { peer: STRANGER });
    for (const { arrival } of inputs) expect(arrival).toMatchObject({ doubt: "credentials", detail: "Unsigned." });
  });

  test("a callback that cannot be read or booked is kept, and one that cannot be stored is not acknowledged", async () => {
    const faults = [new PaidOnceError("invalid_amount", { detail: "Bad password." })];
    const { post, inputs, logged } = intakeOf(accountOf(), { faults });
    await post("/hooks/shop");
    await post("/hooks/shop", { body: "{}" });
    expect(inputs).toMatchObject([
      { type: "notice", contents: { unreadable: expect.stringContaining("Bad [cut].") } },
      { contents: { unreadable: expect.stringContaining("id") } },
    ]);
    expect(logged[0]).toMatchObject({ account: "shop" });

    faults.push(new PaidOnceError("database_unavailable", { detail: "Down." }));
    await expect(post("/hooks/shop")).rejects.toMatchObject({ code: "database_unavailable" });
  });
});

describe("when an account's settings change", () => {
  /** Gives the inputs of each of two starts with the same settings. */
  async function twoStarts(notices, refuses = () => false) {
    const folder = mkdtempSync(join(tmpdir(), "paidonce-judging-"));
    const store = await openStore(join(folder, "books.db"), "");
    try {
      await migrate(store, "test");
      const waiting = { account: "shop", source: "callback", outcome: "held", subject: "held", receivedAt: 0 };
      const rows = notices.map((notice, id) => ({ ...waiting, body: `{"id":"${id}"}`, ...notice }));
      await store.write(async (queries) => {
        await insertAccount(queries, { name: "shop", origin: "shop", provider: "any", identities: "[]", createdAt: 0 });
        await queries.insertInto("notices").values(rows).execute();
      });
      const starts = [[], []];
      for (const inputs of starts) {
        const book = async (input) => (inputs.push(input) && refuses(input) ? Promise.reject(new Error("No.")) : null);
        await rereadHeldNotices(
          { store, booker: { book } },
          accountOf({ allowIps: new AddressList([LISTED]) }),
          proxies,
        );
      }
      return starts;
    } finally {
      await store.close();
      rmSync(folder, { recursive: true });
    }
  }

  test("waiting callbacks are read again, once, and only a doubt about the sender can be lifted", async () => {
    const [first, second] = await twoStarts([
      { doubt: "sender", addresses: `${LISTED},${PROXY}`, attemptId: CODE, contentType: "text/plain" },
      { doubt: "sender", addresses: `${LISTED},${STRANGER}` },
      { doubt: "sender" },
      { doubt: "credentials", addresses: LISTED },
      { outcome: "unreadable" },
      { outcome: "conflict" },
      { outcome: "unreadable", source: "lookup" },
      { outcome: "unreadable", dealtAt: 1 },
      { outcome: "unreadable", account: "other" },
    ]);

    expect(first.map(({ notice }) => notice.doubt)).toEqual([null, "credentials", "sender", "sender", null]);
    expect(first.at(-1)).toMatchObject({ type: "noticeAgain", contents: [{ transactionId: "0", attemptId: CODE }] });
    expect(second).toEqual([]);
  });

  test("a callback that still cannot be booked holds back no other, and is tried at the next start", async () => {
    const notices = Array(120).fill({ outcome: "unreadable" });
    const starts = await twoStarts(notices, ({ contents }) => contents[0].transactionId === "119");
    expect(starts.map((inputs) => inputs.length)).toEqual([120, 120]);
  });
});
