import { once } from "node:events";
import { chmodSync, existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import type { Finding } from "../../src/cli/doctor/finding.ts";
import { postgres, sqlite } from "../support/databases.ts";
import { openShop, PARTNER_SECRET } from "../support/shop.ts";
import { openProject } from "./project.ts";

async function problems(project: ReturnType<typeof openProject>) {
  const { code, json } = await project.run("doctor", "--json");
  const found = (json.checks as Finding[]).filter(({ status }) => status === "problem");
  expect(code).toBe(found.length > 0 ? 1 : 0);
  return found.map(({ check, account, detail, remedy }) => `${check} ${account ?? "-"}: ${detail} ${remedy}`);
}

test("doctor finds no problem in a sound installation, until its credentials are revoked", async () => {
  await using shop = await openShop(postgres, { simulated: { nairobi: "mpesa", lagos: "paystack" } });
  using project = openProject(shop.settings);
  expect(await project.run("doctor")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/clock: It agrees with .*PostgreSQL/),
  });

  for (const simulator of Object.values(shop.simulators)) simulator.faults.revokeCredentials();
  expect(await problems(project)).toEqual([
    expect.stringMatching(/^credentials nairobi: .*refused our credentials.* Copy the keys of accounts\.nairobi/),
    expect.stringMatching(/^credentials lagos: .*refused our credentials/),
  ]);
});

test("a wrong clock, a public URL that leads elsewhere and a readable database are each named", async () => {
  const elsewhere = createServer((_request, response) =>
    response.writeHead(404, { date: new Date(Date.now() - 600_000).toUTCString() }).end("{}"),
  );
  await once(elsewhere.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(elsewhere.address() as AddressInfo).port}`;
  using project = openProject({
    mode: "test",
    publicUrl: url,
    accounts: { lagos: { provider: "paystack", secretKey: "sk_test_1", baseUrl: url } },
  });
  const database = join(project.folder, "paidonce.db");
  expect(await problems(project)).toEqual([expect.stringMatching(/^database .*no file.*paidonce migrate/)]);
  expect(existsSync(database)).toBe(false);

  await project.run("migrate");
  chmodSync(database, 0o644);
  expect(await problems(project).finally(() => elsewhere.close().closeAllConnections())).toEqual([
    expect.stringMatching(/^database .*chmod 600/),
    expect.stringMatching(/^clock .* s ahead of 127.*set-ntp/),
    expect.stringMatching(/^public URL .*answered 404.*pass \/hooks\//),
  ]);
  expect(await problems(project)).toContainEqual(
    expect.stringMatching(/^credentials lagos: .*did not answer.* can reach/),
  );
});

test("callbacks held behind an untrusted proxy, and rejected ones, get their remedies", async () => {
  const partner = { provider: "hmac", secret: PARTNER_SECRET, allowIps: ["192.0.2.7"] };
  await using shop = await openShop(sqlite, { accounts: { partner } });
  using project = openProject(shop.settings);
  const payment = { transactionId: "T1", reference: "1042", amount: "5.00" };
  await shop.send(payment, { headers: { "x-forwarded-for": "192.0.2.7" } });
  expect(await problems(project)).toEqual([
    expect.stringMatching(/^proxy partner: .*127\.0\.0\.1.* add it to trustProxy/),
  ]);

  project.configure({ trustProxy: ["127.0.0.1"] });
  expect(await problems(project)).toEqual([]);

  await shop.send({ ...payment, transactionId: "T2" });
  await shop.send(payment, { secret: "an-old-secret" });
  await shop.pay.notices.rejections();
  vi.useFakeTimers({ now: shop.clock.now(), toFake: ["Date"] });
  expect(await problems(project).finally(() => vi.useRealTimers())).toEqual([
    expect.stringMatching(/^proxy partner: .* have it set X-Forwarded-For/),
    expect.stringMatching(/^callbacks partner: .*rejected.* copy the signing secret again/),
  ]);
});
