import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { completeAndClaim } from "../../src/store/jobs/job-claims.ts";
import { databases } from "../support/databases.ts";
import { openShop, START, type Shop } from "../support/shop.ts";

const never = () => new Promise(() => undefined);
const fail = () => Promise.reject(new Error("The printer is out of paper."));

async function sell(shop: Shop, reference: string) {
  await shop.order(reference);
  await shop.send({ transactionId: `T-${reference}`, reference, amount: "100" });
}

describe.for(databases)("jobs on $name", (database) => {
  test("a failing job is retried after 2 s, 8 s, 32 s and so on for three days, then is a dead letter", async () => {
    const times: number[] = [];
    const handle = () => (times.push((shop.clock.now() - Date.parse(START)) / 1000), fail());
    await using shop: Shop = await openShop(database, { subscribers: { receipt: { events: ["order.paid"], handle } } });
    await sell(shop, "A");
    await shop.app.idle();

    // Jumping from try to try with the workers stopped spares three days of upkeep.
    for (let job; (job = (await shop.pay.jobs.list()).data[0]).nextTryAt;) {
      await shop.app.runner.stop(0);
      await shop.clock.advance(Date.parse(job.nextTryAt) - shop.clock.now());
      await shop.pay.tick();
    }

    for (const [index, wait] of [2, 8, 32, 128].entries()) {
      expect((times[index + 1] - times[index]) / wait).toSatisfy((ratio: number) => ratio >= 0.999 && ratio <= 1.25);
    }
    expect(times.at(-1) / 86_400).toSatisfy((days: number) => days >= 3 && days < 4);
    const { body } = await shop.api("GET /v1/jobs?state=dead");
    expect(body.data).toMatchObject([{ subscriber: "receipt", order: "A", tries: 20 }]);
    expect(body.data[0].errors.map(({ message }) => message)).toEqual(Array(5).fill("The printer is out of paper."));
    expect(await shop.cases()).toMatchObject([{ kind: "dead_letters", facts: { subscriber: "receipt" } }]);
  });

  test("a dead letter holds back its order's later events and no others, until it is retried or discarded", async () => {
    const seen: string[] = [];
    const broken = new Set(["A", "B", "C"]);
    const handle = ({ type, data }) =>
      broken.has(data.order.reference) && type === "payment.applied"
        ? fail()
        : void seen.push(`${data.order.reference} ${type}`);
    await using shop = await openShop(database, {
      subscribers: { shop: { events: ["payment.applied", "order.paid"], retry: ["1s"], handle } },
    });
    for (const reference of ["A", "B", "C", "D"]) await sell(shop, reference);
    await shop.clock.advance("2s");
    expect(seen.splice(0)).toEqual(["D payment.applied", "D order.paid"]);
    expect(await shop.cases()).toHaveLength(1);

    const [, second, first] = (await shop.pay.jobs.list({ state: "dead" })).data;
    broken.clear();
    expect((await shop.api(`POST /v1/jobs/${first.id}/retry`)).status).toBe(200);
    await shop.app.idle();
    for (let repeat = 0; repeat < 2; repeat++)
      expect((await shop.api(`POST /v1/jobs/${second.id}/discard`)).body.state).toBe("discarded");
    await shop.app.idle();
    expect((await shop.api(`POST /v1/jobs/${first.id}/discard`)).body.code).toBe("job_not_dead");
    expect((await shop.api("POST /v1/jobs/retry")).body).toEqual({ count: 1 });
    await shop.app.idle();

    expect(seen).toEqual(["A payment.applied", "A order.paid", "B order.paid", "C payment.applied", "C order.paid"]);
    expect(await shop.cases()).toEqual([]);
  });

  test("a handler that hangs is timed out, and its late return counts for nothing", async () => {
    const calls: { signal: AbortSignal; finish: () => void }[] = [];
    const handle = (_event, { signal }) => new Promise<void>((finish) => calls.push({ signal, finish }));
    await using shop = await openShop(database, {
      subscribers: { shop: { events: ["order.paid"], timeout: "20s", retry: [], handle } },
    });
    await sell(shop, "A");

    await shop.clock.advance("19s");
    expect(calls.map(({ signal }) => signal.aborted)).toEqual([false]);
    await shop.clock.advance("1s");
    calls[0].finish();
    await shop.app.idle();

    expect(calls[0].signal.aborted).toBe(true);
    expect((await shop.pay.jobs.list()).data).toMatchObject([
      { state: "dead", errors: [{ message: "It did not end within 20000 ms." }] },
    ]);
  });

  test("a worker that lost its lease cannot finish the job, and its run still counts", async () => {
    await using shop = await openShop(database, {
      workers: false,
      subscribers: { shop: { events: ["order.paid"], handle: never } },
    });
    await sell(shop, "A");
    const claimAs = (lease: string, terms: object) => {
      const now = shop.clock.now();
      return completeAndClaim(shop.app.engine.store, {
        queue: "shop",
        lease,
        now,
        leaseEndsAt: now + 10_000,
        results: [],
        renew: [],
        claim: 0,
        ...terms,
      });
    };

    const [job] = (await claimAs("frozen", { claim: 5 })).claimed;
    expect((await claimAs("next", { claim: 5 })).claimed).toEqual([]);
    await shop.clock.advance("10s");
    expect((await claimAs("next", { claim: 5 })).claimed).toMatchObject([{ id: job.id, tries: 2 }]);

    expect((await claimAs("frozen", { results: [[job, { type: "done" }]], renew: [job.id] })).renewed).toEqual([]);
    expect((await shop.pay.jobs.list()).data).toMatchObject([{ state: "running" }]);
  });

  test("a hung subscriber with 100,000 jobs keeps to its limit, and holds up neither another nor intake", async () => {
    let hanging = 0;
    const handled: string[] = [];
    const subscribers = {
      hung: { concurrency: 3, handle: () => (hanging++, never()) },
      quick: { events: ["order.paid"], handle: ({ data }) => void handled.push(data.order.reference) },
    };
    await using shop = await openShop(database, { subscribers });
    await sell(shop, "A");
    const { store } = shop.app.engine;
    const backlog = sql`with recursive numbers (number) as (select 1 union all select number + 1 from numbers where number < 100000)
      insert into ${store.table("jobs")} (queue, event_sequence, run_at, created_at) select 'hung', 1, 0, 0 from numbers`;
    await store.write((queries) => backlog.execute(queries));

    for (const reference of ["B", "C", "D"]) await sell(shop, reference);

    await expect.poll(() => handled, { timeout: 10_000 }).toEqual(["A", "B", "C", "D"]);
    await expect.poll(() => hanging).toBe(3);
    await shop.app.runner.stop(0);
  });

  test("order.refunded never overtakes order.paid, with two nodes working", async () => {
    const seen = new Map<string, string[]>();
    const workedOn = new Set<string>();
    const subscribersFor = (node: string) => ({
      shop: {
        events: ["order.paid", "order.refunded"],
        async handle({ type, data }) {
          workedOn.add(node);
          // The earlier event is the slower, so any overtaking would show.
          if (type === "order.paid") await shop.pay.orders.list({ limit: 5 });
          seen.set(data.order.reference, [...(seen.get(data.order.reference) ?? []), type]);
        },
      },
    });
    await using shop: Shop = await openShop(database, { workers: false, subscribers: subscribersFor("first") });
    const second = await shop.node({ subscribers: subscribersFor("second") });
    await Promise.all(
      Array.from({ length: 100 }, async (_, index) => {
        await sell(shop, `A${index}`);
        await shop.send({
          transactionId: `R${index}`,
          originalTransactionId: `T-A${index}`,
          amount: "100",
          status: "refunded",
        });
      }),
    );
    expect(seen.size).toBe(0);

    await Promise.all([shop.pay.tick(), second.tick()]);

    expect([...seen.values()]).toEqual(Array(100).fill(["order.paid", "order.refunded"]));
    expect(workedOn.size).toBeGreaterThanOrEqual(database.name === "PostgreSQL" ? 2 : 1);
  });

  test("a node without the handler still writes its jobs, and a worker elsewhere finds them", async () => {
    const handled: string[] = [];
    await using shop = await openShop(database, { workers: false });
    const worker = await shop.node({
      workers: true,
      subscribers: { shop: { handle: ({ type }) => void handled.push(type) } },
    });
    await worker.start();

    await sell(shop, "A");

    await expect.poll(() => handled, { timeout: 10_000 }).toEqual(["payment.applied", "order.paid"]);
  });

  test("a subscriber that leaves the configuration keeps its jobs, and a person is told", async () => {
    const handled: string[] = [];
    const subscribers = {
      shop: { events: ["order.paid"], handle: ({ data }) => void handled.push(data.order.reference) },
    };
    await using shop = await openShop(database, { subscribers });
    await shop.restart({ subscribers: {} });
    await sell(shop, "A");
    await shop.clock.advance("6m");
    expect(await shop.cases()).toMatchObject([{ kind: "subscriber_missing" }]);

    await shop.restart({ subscribers });
    expect(handled).toEqual(["A"]);
    expect(await shop.cases()).toEqual([]);

    await shop.restart({ subscribers: {} });
    await sell(shop, "B");
    expect(await shop.pay.subscribers.remove("shop")).toEqual({ count: 1 });
    await sell(shop, "C");
    expect((await shop.pay.jobs.list()).data.map(({ state }) => state)).toEqual(["discarded", "done"]);
  });

  test("a tick that runs out of time gives its jobs back untried", async () => {
    await using shop = await openShop(database, {
      workers: false,
      subscribers: { shop: { events: ["order.paid"], handle: never } },
    });
    await sell(shop, "A");

    expect(await shop.pay.tick({ budgetMs: 200 })).toEqual({ finished: false });
    expect((await shop.pay.jobs.list()).data).toMatchObject([{ state: "queued", tries: 0 }]);
  });
});
