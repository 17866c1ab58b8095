import { describe, expect, test } from "vitest";
import { OPERATIONS } from "../../src/operations/index.ts";
import { databases, sqlite } from "../support/databases.ts";
import { openSite } from "../support/processes.ts";
import { ADMIN_KEY, openShop } from "../support/shop.ts";

const bearer = (key: string) => ({ authorization: `Bearer ${key}` });
const routeOf = ({ route }: { route: string }) => route.replace(/\{\w+\}/g, "x");

describe.for(databases)("named keys on $name", (database) => {
  test("a key is shown once, stored hashed, and names its holder's acts", async () => {
    await using shop = await openShop(database);
    const made = await shop.api("POST /v1/keys", { name: "Caisse Médina", role: "operator", note: "New till" });
    expect(made).toMatchObject({ status: 201, body: { name: "Caisse Médina", createdBy: "admin", revokedAt: null } });
    const { key } = made.body;
    await shop.order("A");
    await shop.clock.advance("1s");
    await shop.api("POST /v1/orders/A/cancel", { note: "Out of stock" }, bearer(key));

    const { body: acts } = await shop.api("GET /v1/acts");
    expect(acts.data).toMatchObject([
      {
        actor: "Caisse Médina",
        action: "order.cancel",
        order: "A",
        note: "Out of stock",
        actedAt: "2027-03-01T09:00:01.000Z",
      },
      { actor: "admin", action: "key.create", target: "Caisse Médina", note: "New till" },
    ]);
    expect((await shop.pay.acts.list({ actor: "admin" })).data).toEqual([acts.data[1]]);
    expect((await shop.pay.acts.list({ order: "A" })).data).toEqual([acts.data[0]]);
    expect((await shop.pay.acts.list({ order: "A", actor: "admin" })).data).toEqual([]);

    const again = await shop.api("POST /v1/keys", { name: "Caisse Médina", role: "admin" });
    expect(again).toMatchObject({ status: 409, body: { code: "key_exists" } });
    const stored = await shop.app.engine.store.read.selectFrom("accessKeys").selectAll().execute();
    expect(JSON.stringify([stored, await shop.pay.keys.list(), acts, shop.logs])).not.toContain(key.slice(4));
  });

  test("a revoked key fails at once on another node", async () => {
    await using shop = await openShop(database);
    const other = await shop.node();
    const { key } = await shop.pay.keys.create({ name: "website", role: "shop" });
    const ask = async () =>
      (await other.admin.fetch(new Request("http://x/v1/orders", { headers: bearer(key) }))).status;

    expect(await Promise.all([ask(), ask(), ask()])).toEqual([200, 200, 200]);
    await shop.api("POST /v1/keys/website/revoke");
    expect(await ask()).toBe(401);

    expect(await shop.api("POST /v1/keys/website/revoke")).toMatchObject({ status: 200 });
    expect((await shop.pay.acts.list()).data.map(({ action }) => action)).toEqual(["key.revoke", "key.create"]);
    expect(await shop.api("POST /v1/keys/nobody/revoke")).toMatchObject({ body: { code: "key_not_found" } });
  });

  test("a viewer is refused every write, and each role gets only its own calls", async () => {
    await using shop = await openShop(database);
    const allowed = async (role: "viewer" | "shop" | "operator") => {
      const { key } = await shop.pay.keys.create({ name: role, role });
      const routes = [];
      for (const operation of [...OPERATIONS, { route: "GET /metrics" }]) {
        const { status, body } = await shop.api(routeOf(operation), undefined, bearer(key));
        expect(status).not.toBe(401);
        if (body.code !== "forbidden") routes.push(operation.route);
      }
      return routes;
    };

    const [viewer, seller, operator] = [await allowed("viewer"), await allowed("shop"), await allowed("operator")];
    expect(viewer.filter((route) => !route.startsWith("GET "))).toEqual([]);
    expect(viewer).toEqual(expect.arrayContaining(["GET /v1/overview", "GET /v1/payments", "GET /metrics"]));
    expect(seller.filter((route) => !/ \/v1\/(orders|attempts|events)/.test(route) || /story/.test(route))).toEqual([]);
    expect(seller).toContain("POST /v1/orders");
    expect(operator).toContain("POST /v1/payments/{id}/assign");
    expect([...viewer, ...operator].filter((route) => route.includes("/v1/keys"))).toEqual([]);

    for (const operation of OPERATIONS)
      expect(await shop.api(routeOf(operation), undefined, { authorization: "" })).toMatchObject({ status: 401 });
  });
});

test.for(["admin", "Library", "", "..", "a/b", "new\nline"])("%j cannot name a key", async (name) => {
  await using shop = await openShop(sqlite);
  expect(await shop.api("POST /v1/keys", { name, role: "viewer" })).toMatchObject({
    status: 400,
    body: { field: "name" },
  });
});

describe("wrong keys", () => {
  async function guessed(settings = {}) {
    const shop = await openShop(sqlite, settings);
    const ask = async (key: string, ip = "192.0.2.1", headers = {}) => {
      const request = new Request("http://x/v1/orders", { headers: { ...bearer(key), ...headers } });
      return (await shop.pay.admin.fetch(request, { ip })).status;
    };
    const guess = async (...sender: [string?, object?]) => {
      for (let count = 0; count < 10; count++) expect(await ask(`wrong-${count}`, ...sender)).toBe(401);
    };
    return { shop, ask, guess, [Symbol.asyncDispose]: () => shop[Symbol.asyncDispose]() };
  }

  test("are limited for their sender alone, for a while, and lock no right key out", async () => {
    await using rig = await guessed();
    const { shop, ask, guess } = rig;
    const { key } = await shop.pay.keys.create({ name: "website", role: "shop" });
    await guess();

    expect(await ask("wrong")).toBe(429);
    expect(await ask(`pok_${"A".repeat(43)}`)).toBe(429);
    expect(await ask("wrong", "192.0.2.2")).toBe(401);
    expect([await ask(key), await ask(ADMIN_KEY)]).toEqual([200, 200]);
    expect(await ask("wrong")).toBe(429);
    expect(shop.logs.filter((line) => line.includes("too many wrong keys"))).toHaveLength(1);

    await shop.clock.advance("5m");
    expect(await ask("wrong")).toBe(401);
  });

  test("in a flood, a short adminKey passes only for a sender that has used it before", async () => {
    const long = "l".repeat(32);
    await using rig = await guessed({ adminKey: [ADMIN_KEY, long] });
    const { ask, guess } = rig;
    await ask(ADMIN_KEY, "192.0.2.2");
    const flood = async (ip: string) => {
      await guess(ip);
      const keys = [...Array<string>(200).fill("wrong"), ADMIN_KEY, long];
      return (await Promise.all(keys.map((key) => ask(key, ip)))).slice(-2);
    };
    expect(await flood("192.0.2.1")).toEqual([429, 200]);
    expect(await flood("192.0.2.2")).toEqual([200, 200]);
  });

  test("count against the forwarded address only behind a trusted proxy, and against an IPv6 network", async () => {
    await using rig = await guessed({ trustProxy: ["10.0.0.1"] });
    const { ask, guess } = rig;
    const from = (address: string) => ({ "x-forwarded-for": address });

    await guess("10.0.0.1", from("192.0.2.1"));
    expect(await ask("wrong", "10.0.0.1", from("192.0.2.9, 192.0.2.1"))).toBe(429);
    expect(await ask("wrong", "10.0.0.1", from("192.0.2.2"))).toBe(401);
    expect(await ask("wrong", "192.0.2.1", from("192.0.2.3"))).toBe(429);

    await guess("2001:db8::1");
    expect(await ask("wrong", "2001:db8:0:0:ffff::2")).toBe(429);
    expect(await ask("wrong", "2001:db8:0:1::1")).toBe(401);
  });
});

test("`paidonce keys` makes, lists and revokes a key", async () => {
  await using site = await openSite(sqlite);
  await site.run("migrate");
  const made = await site.run("keys", "create", "front-desk", "--role", "viewer", "--operator", "owner", "--json");
  const { key, createdBy } = JSON.parse(made.stdout);
  expect([key.length, createdBy]).toEqual([47, "owner"]);

  expect(await site.run("keys", "revoke", "front-desk")).toMatchObject({ code: 0 });
  const { stdout } = await site.run("keys");
  expect(stdout).toMatch(/front-desk +viewer +\d.+owner +\d/);
  expect(stdout).not.toContain(key);
});
