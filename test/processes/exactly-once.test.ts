import { describe, expect, test } from "vitest";
import { startPostgres } from "../../scripts/services/postgres.ts";
import { databases, postgres } from "../support/databases.ts";
import { openSite } from "../support/processes.ts";
import { callApi, sendSigned } from "../support/shop.ts";

const balancesAt = async (url: string) =>
  Object.fromEntries(
    (await callApi(url, "GET /v1/ledger/balances")).body.data.map(({ ledgerAccount, balance }) => [
      ledgerAccount,
      balance,
    ]),
  );

describe.for(databases)("real servers on $name", (database) => {
  test("fifty simultaneous copies over two processes give one payment and one order.paid", async () => {
    await using site = await openSite(database);
    const servers = await Promise.all([site.serve(), site.serve()]);
    const { url } = servers[0];

    for (const reference of ["A", "B", "C"]) {
      await callApi(url, "POST /v1/orders", { reference, amount: "100", currency: "KES" });
      const copies = Array.from({ length: 50 }, (_, index) =>
        sendSigned(servers[index % 2].url, { transactionId: `T-${reference}`, reference, amount: "100" }),
      );
      expect((await Promise.all(copies)).map(({ status }) => status)).toEqual(Array(50).fill(200));
    }

    expect((await callApi(url, "GET /v1/payments")).body.data).toHaveLength(3);
    expect((await callApi(url, "GET /v1/events")).body.data.map(({ type }) => type)).toEqual(
      Array(3).fill(["payment.applied", "order.paid"]).flat(),
    );
    expect(await balancesAt(url)).toEqual({ "provider:partner": "300.00", sales: "-300.00" });
  });

  test("after kill -9 under load every acknowledged payment is there, and resending changes nothing", async () => {
    await using site = await openSite(database);
    const doomed = await site.serve();
    await callApi(doomed.url, "POST /v1/orders", { reference: "wallet", amount: null, currency: "KES" });
    const sendAll = async (url: string, answered: (transactionId: string) => void) => {
      const ids = Array.from({ length: 600 }, (_, index) => `T${index}`).values();
      const sender = async () => {
        for (const transactionId of ids) {
          if ((await sendSigned(url, { transactionId, reference: "wallet", amount: "1" })).status === 200)
            answered(transactionId);
        }
      };
      await Promise.allSettled(Array.from({ length: 32 }, sender));
    };

    const acknowledged: string[] = [];
    await sendAll(
      doomed.url,
      (transactionId) => acknowledged.push(transactionId) === 250 && doomed.child.kill("SIGKILL"),
    );
    const { url } = await site.serve();

    const stored = (await callApi(url, "GET /v1/payments?limit=1000")).body.data.map(
      ({ transactionId }) => transactionId,
    );
    expect(stored.length).toBeLessThan(600);
    expect(stored).toEqual(expect.arrayContaining(acknowledged));
    await sendAll(url, () => undefined);
    expect(await balancesAt(url)).toEqual({ "provider:partner": "600.00", sales: "-600.00" });
    expect((await site.run("verify")).code).toBe(0);
  });
});

test("while PostgreSQL is down the answer is 503, and the server recovers by itself", async () => {
  const server = await startPostgres({ fsync: false });
  try {
    await using site = await openSite(postgres, { database: server.url });
    const { url } = await site.serve();
    const callback = { transactionId: "T1", amount: "100" };
    await server.crash();

    const refused = await sendSigned(url, callback);
    expect(refused).toMatchObject({ status: 503, body: { code: "database_unavailable" } });
    expect(refused.headers.get("retry-after")).toBe("5");
    expect((await callApi(url, "GET /v1/orders")).status).toBe(503);
    expect([(await fetch(`${url}/healthz`)).status, (await fetch(`${url}/readyz`)).status]).toEqual([200, 503]);

    await server.restart();
    expect((await sendSigned(url, callback)).status).toBe(200);
    expect((await fetch(`${url}/readyz`)).status).toBe(200);
  } finally {
    await server.stop();
  }
});
