import { describe, expect, test } from "vitest";
import { OPERATIONS } from "../../src/operations/index.ts";
import type { PaidOnce } from "../../src/index.ts";
import { databases, sqlite } from "../support/databases.ts";
import { ADMIN_KEY, answerOf, openShop } from "../support/shop.ts";

const JSON_TYPE = { "content-type": "application/json" };

async function call(node: PaidOnce, route: string, headers = {}, body?: object, base = "http://shop.test/back/office") {
  const [method, path] = route.split(" ");
  return answerOf(await node.admin.fetch(new Request(base + path, { method, headers, body: JSON.stringify(body) })));
}

async function signIn(node: PaidOnce, key: string) {
  const { headers, body } = await call(node, "POST /v1/session", JSON_TYPE, { key });
  const cookie = { cookie: headers.get("set-cookie")!.split(";")[0]! };
  return { cookie, writing: { ...cookie, "x-csrf-token": body.csrfToken }, view: body };
}

describe.for(databases)("a session on $name", (database) => {
  test("works on another node, acts under its key's name, and ends everywhere at sign-out", async () => {
    await using shop = await openShop(database);
    const other = await shop.node();
    const { key } = await shop.pay.keys.create({ name: "front-desk", role: "operator" });
    await shop.order("A");
    const { cookie, writing, view } = await signIn(shop.pay, ` ${key}\n`);

    expect(view).toMatchObject({
      name: "front-desk",
      role: "operator",
      mode: "test",
      expiresAt: "2027-03-01T21:00:00.000Z",
    });
    expect((await call(other, "GET /v1/session", { ...cookie, authorization: "Basic eDp5" })).body).toEqual(view);
    expect(await call(other, "POST /v1/orders/A/cancel", writing)).toMatchObject({ status: 200 });
    expect((await shop.pay.acts.list({ order: "A" })).data).toMatchObject([{ actor: "front-desk" }]);
    expect(await call(other, "GET /v1/keys", cookie)).toMatchObject({ status: 403 });

    const stored = await shop.app.engine.store.read.selectFrom("sessions").selectAll().execute();
    expect(JSON.stringify(stored)).not.toContain(cookie.cookie.split("=")[1]);
    expect((await call(other, "DELETE /v1/session", writing)).headers.get("set-cookie")).toContain("Max-Age=0");
    expect(await call(shop.pay, "GET /v1/orders", cookie)).toMatchObject({ status: 401 });
  });

  test("ends when its key is revoked, when adminKey changes, and after twelve hours", async () => {
    await using shop = await openShop(database, { workers: false });
    const keys = [
      await shop.pay.keys.create({ name: "a", role: "viewer" }),
      await shop.pay.keys.create({ name: "b", role: "viewer" }),
    ];
    const sessions = await Promise.all([...keys.map(({ key }) => key), ADMIN_KEY].map((key) => signIn(shop.pay, key)));
    const statuses = () =>
      Promise.all(sessions.map(async ({ cookie }) => (await call(shop.pay, "GET /v1/orders", cookie)).status));

    expect(await statuses()).toEqual([200, 200, 200]);
    await shop.pay.keys.revoke("a");
    await shop.restart({ adminKey: ["the-next-admin-key", ADMIN_KEY] });
    expect(await statuses()).toEqual([401, 200, 200]);
    await shop.restart({ adminKey: "the-next-admin-key" });
    expect(await statuses()).toEqual([401, 200, 401]);
    await shop.clock.advance("12h");
    expect(await statuses()).toEqual([401, 401, 401]);
  });

  test("a key keeps only its latest hundred sessions", async () => {
    await using shop = await openShop(database);
    const { key } = await shop.pay.keys.create({ name: "a", role: "viewer" });
    const [bystander, first] = [await signIn(shop.pay, key), await signIn(shop.pay, ADMIN_KEY)];
    await shop.clock.advance("1s");
    for (let count = 0; count < 100; count++) await signIn(shop.pay, ADMIN_KEY);
    expect(await call(shop.pay, "GET /v1/session", first.cookie)).toMatchObject({ status: 401 });
    expect(await call(shop.pay, "GET /v1/session", bystander.cookie)).toMatchObject({ status: 200 });
  });
});

test("every write with a cookie needs that session's CSRF token, and a viewer's is refused even so", async () => {
  await using shop = await openShop(sqlite);
  const admin = await signIn(shop.pay, ADMIN_KEY);
  const viewer = await signIn(shop.pay, (await shop.pay.keys.create({ name: "v", role: "viewer" })).key);
  const writes = OPERATIONS.map(({ route }) => route.replace(/\{\w+\}/g, "x")).filter(
    (route) => !route.startsWith("GET"),
  );
  const codeOf = async (route: string, headers: object) => (await call(shop.pay, route, headers)).body.code;

  for (const route of [...writes, "DELETE /v1/session"]) {
    expect(await codeOf(route, admin.cookie)).toBe("csrf_failed");
    expect(await codeOf(route, { ...viewer.writing, ...admin.cookie })).toBe("csrf_failed");
  }
  for (const route of writes) expect(await codeOf(route, viewer.writing)).toBe("forbidden");
});

test("the cookie is out of scripts' and other sites' reach, has no path of its own, and is Secure on https", async () => {
  await using shop = await openShop(sqlite, { publicUrl: "https://pay.example.com" });
  const termsAt = async (base: string, headers = {}) => {
    const answer = await call(shop.pay, "POST /v1/session", { ...JSON_TYPE, ...headers }, { key: ADMIN_KEY }, base);
    return answer.headers.get("set-cookie")!.split("; ").slice(1).sort();
  };
  const plain = ["HttpOnly", "Max-Age=43200", "SameSite=Strict"];

  expect(await termsAt("http://127.0.0.1")).toEqual(plain);
  expect(await termsAt("https://shop.test")).toEqual([...plain, "Secure"]);
  expect(await termsAt("http://pay.example.com")).toEqual([...plain, "Secure"]);
  expect(await termsAt("http://127.0.0.1", { "x-forwarded-proto": "https" })).toEqual([...plain, "Secure"]);
  expect(await termsAt("http://127.0.0.1", { origin: "https://shop.test" })).toEqual([...plain, "Secure"]);
});

test("a form cannot sign in, and failed sign-ins share the bearer keys' limit", async () => {
  await using shop = await openShop(sqlite);
  const attempt = (key: string, headers: Record<string, string> = JSON_TYPE) =>
    shop.api("POST /v1/session", { key }, headers);
  expect(await attempt(ADMIN_KEY, { "content-type": "text/plain" })).toMatchObject({ body: { code: "csrf_failed" } });

  for (let count = 0; count < 10; count++) expect(await attempt("wrong")).toMatchObject({ status: 401 });
  expect((await attempt("wrong")).headers.get("retry-after")).toBe("5");
  expect(await shop.api("GET /v1/orders", undefined, { authorization: "Bearer wrong" })).toMatchObject({ status: 429 });
  expect(await attempt(ADMIN_KEY)).toMatchObject({ status: 200 });
});
