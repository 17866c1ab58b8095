import { createHmac } from "node:crypto";
import { alternate } from "../alternate.ts";
import { Run } from "../contenders/contender.ts";
import { AUTHORIZED, checkBalances, checkVerifies, DATABASES, serve, usualSettings } from "../contenders/server.ts";
import { post, sendAll } from "../load.ts";
import type { Scenario } from "../scenario.ts";
import { cellsOf, timeLoad } from "../time-load.ts";

const SECRET = "only-for-the-benchmark";

// Paystack allows one payment for each reference, so this uses a provider that allows many.
function topUp(transactionId: string): Buffer {
  const body = JSON.stringify({
    transactionId,
    reference: "wallet",
    amount: "1.00",
    currency: "KES",
    status: "success",
  });
  return post("/hooks/partner", { "x-signature": createHmac("sha256", SECRET).update(body).digest("hex") }, body);
}

export const contention: Scenario = {
  name: "contention",
  about: "64 connections that all want the same rows. PostgreSQL has two nodes.",
  async run(bench) {
    const [warmUpCount, count] = [bench.sized(4000), bench.sized(14_000)];
    const loads = [
      { load: "Every payment for one order", payments: count },
      { load: "A storm of one duplicate", payments: 1 },
    ];
    const contenders = DATABASES.flatMap((database) => loads.map((load) => ({ ...database, ...load })));
    const results = await alternate(bench, contenders, async ({ id, create, payments }) => {
      await using run = new Run(bench);
      const settings = {
        ...(await usualSettings(run, await create(run))),
        accounts: { partner: { provider: "hmac", secret: SECRET } },
      };
      const server = await serve(run, settings);
      const ports = [server.port, ...(id === "postgres" ? [(await serve(run, settings)).port] : [])];
      await sendAll(
        server.port,
        [post("/v1/orders", AUTHORIZED, JSON.stringify({ reference: "wallet", amount: null, currency: "KES" }))],
        1,
      );
      const callbacks = Array.from({ length: count }, (_, index) => topUp(`T${index % payments}`));
      const figures = await timeLoad(bench, ports, {
        warmUp: callbacks.slice(0, warmUpCount),
        timed: callbacks.slice(warmUpCount),
        connections: 64,
      });
      await checkBalances(server, { "provider:partner": payments * 100, sales: -payments * 100 });
      checkVerifies(server);
      return figures;
    });
    return [...results].map(([{ name, load }, figures]) => ({ Database: name, Load: load, ...cellsOf(figures) }));
  },
};
