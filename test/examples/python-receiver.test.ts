import { randomBytes } from "node:crypto";
import { join } from "node:path";
import Database from "better-sqlite3";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { freePort, startDaemon } from "../../scripts/services/daemon.ts";
import { simulate } from "../../src/testing/index.ts";
import { ROOT, scratch } from "../package/install.ts";
import { sqlite } from "../support/databases.ts";
import { openSite } from "../support/processes.ts";
import { ADMIN_KEY } from "../support/shop.ts";

const newSecret = () => `whsec_${randomBytes(32).toString("base64")}`;

test("the Python receiver ships once, and believes only fresh, signed events", { timeout: 120_000 }, async () => {
  using folder = scratch("python");
  const [secret, port] = [newSecret(), await freePort()];
  const url = `http://127.0.0.1:${port}/paid`;
  const receiver = await startDaemon({
    program: "python3",
    args: [join(ROOT, "examples/python-receiver/receiver.py")],
    folder: folder.path,
    env: { ...process.env, SHOP_WEBHOOK_SECRET: secret, PORT: String(port) },
    probe: () => fetch(url),
  });
  const db = new Database(join(folder.path, "shop.db"));
  try {
    await using mpesa = await simulate("mpesa");
    await using site = await openSite(sqlite, {
      accounts: { nairobi: mpesa.account },
      // As during a rotation, when the receiver knows only one of the two.
      subscribers: { shop: { url, secret: [newSecret(), secret], events: ["order.paid"] } },
    });
    const server = await site.serve();
    mpesa.connect({ url: server.url, account: "nairobi" });
    async function api(path: string, body?: object) {
      const request = { method: body ? "POST" : "GET", body: JSON.stringify(body) };
      const headers = { authorization: `Bearer ${ADMIN_KEY}` };
      return await (await fetch(`${server.url}/v1${path}`, { ...request, headers })).json();
    }
    const delivered = () => expect.poll(async () => (await api("/jobs?subscriber=shop")).data, { timeout: 30_000 });

    await api("/orders", { reference: "1042", amount: "1450.00", currency: "KES" });
    await mpesa.receive({ reference: "1042", amount: "1450.00" });
    await delivered().toMatchObject([{ state: "done" }]);
    await api("/subscribers/shop/replay", { after: "0" });
    await delivered().toSatisfy((jobs) => jobs.every(({ state }) => state === "done"));

    const [event] = (await api("/events")).data.filter(({ type }) => type === "order.paid");
    async function send(id: string, key: string, sent = new Date()) {
      const body = JSON.stringify({ ...event, id });
      const headers = {
        "webhook-id": id,
        "webhook-timestamp": String(Math.floor(sent.getTime() / 1000)),
        "webhook-signature": new Webhook(key).sign(id, sent, body),
      };
      return (await fetch(url, { method: "POST", headers, body })).status;
    }
    expect(await Promise.all([send(event.id, secret), send(event.id, secret)])).toEqual([204, 204]);
    expect(await send("evt_forged", newSecret())).toBe(401);
    expect(await send("evt_stale", secret, new Date(Date.now() - 600_000))).toBe(401);

    expect(db.prepare("select * from shipments").all()).toEqual([{ reference: "1042", amount: "1450.00" }]);
  } finally {
    db.close();
    await receiver.end();
  }
});
