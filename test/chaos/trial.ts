import { callApi } from "../support/shop.ts";
import { sqlite } from "../support/databases.ts";
import { openSite } from "../support/processes.ts";
import { oracle } from "./oracle.ts";
import { openStockroom } from "./stockroom.ts";
import { Traffic } from "./traffic.ts";
import { until } from "./until.ts";

export interface TrialOptions {
  /** Each node's database. */
  databases: string[];
  /** A customer's rest between orders. */
  pauseMs: number;
  /** Where the nodes' logs go. Default: memory. */
  log?: number;
}

async function listAll(url: string, list: string) {
  const items = [];
  for (let after = "", more = true; more;) {
    const { body } = await callApi(url, `GET /v1/${list}?limit=1000&after=${after}`);
    items.push(...body.data);
    [after, more] = [body.next, body.hasMore];
  }
  return items;
}

/** Real nodes under load, with a shop that hears from them. The caller does the harm, then asks for the verdict. */
export async function openTrial({ databases, pauseMs, log }: TrialOptions) {
  const stockroom = await openStockroom();
  const sites = await Promise.all(
    databases.map((database, node) =>
      openSite(
        sqlite,
        { database, subscribers: stockroom.subscribersOf(node) },
        { stdio: ["ignore", "pipe", log ?? "pipe"] },
      ),
    ),
  );
  const nodes = await Promise.all(sites.map((site) => site.serve()));
  const killAll = () => nodes.forEach(({ child }) => child.kill("SIGKILL"));
  process.on("exit", killAll);
  const traffic = new Traffic(() => nodes.map(({ url }) => url), pauseMs);
  const faults: Record<string, number> = {};
  const count = (fault: string) => void (faults[fault] = (faults[fault] ?? 0) + 1);
  const requireAlive = ({ child, output }: (typeof nodes)[number]) => {
    if (child.exitCode !== null || child.signalCode !== null)
      throw new Error(`A node died by itself: ${output.stderr.slice(-2000)}`);
  };

  /** Resolves once more payments have been acknowledged and more events delivered. */
  async function progress() {
    const [acknowledged, delivered] = [traffic.counts.acknowledged + 10, stockroom.deliveries() + 10];
    await until(
      "payments and events flowed again",
      () => traffic.counts.acknowledged >= acknowledged && stockroom.deliveries() >= delivered,
    );
  }

  async function verdict() {
    nodes.forEach(requireAlive);
    await Promise.all(nodes.map(({ url }) => traffic.takenBy(url)));
    await traffic[Symbol.asyncDispose]();
    const { url } = nodes[0];
    const balanceOf = async (name: string) => {
      const { data } = (await callApi(url, "GET /v1/ledger/balances")).body;
      return Number(data.find(({ ledgerAccount }) => ledgerAccount === name)?.balance ?? 0);
    };
    const gather = async () => ({
      truth: traffic.payments,
      booked: await listAll(url, "payments"),
      events: (await listAll(url, "events")).map(({ id, type, data }) => ({
        id,
        type,
        reference: data.order?.reference ?? "",
      })),
      acts: stockroom.acts(),
      failovers: faults.failovers ?? 0,
      stockTaken: stockroom.taken(),
      balance: await balanceOf("provider:partner"),
      clearing: await balanceOf("clearing:partner"),
    });

    // A callback whose sender gave up may still be on its way in, so the books must first stand still.
    let evidence = await gather();
    await until("every event was delivered", async () => {
      if (stockroom.acts().length < evidence.events.length) return false;
      const before = evidence;
      evidence = await gather();
      return evidence.booked.length === before.booked.length && evidence.acts.length >= evidence.events.length;
    }).catch(async () => (evidence = await gather()));

    const cases = await listAll(url, "cases");
    const verified = await sites[0].run("verify");
    const { booked, events, stockTaken } = evidence;
    const wrongs = { ...oracle(evidence), wrongAnswers: traffic.wrongAnswers.length, verifyExitCode: verified.code };
    return {
      faults,
      totals: {
        ...traffic.counts,
        booked: booked.length,
        events: events.length,
        deliveries: stockroom.deliveries(),
        stockTaken,
      },
      wrongs,
      /** Empty if all is well. */
      complaints: [
        ...Object.entries(wrongs).flatMap(([name, number]) => (number === 0 ? [] : `${name}: ${number}`)),
        ...traffic.wrongAnswers.slice(0, 3),
        ...cases.flatMap(({ kind, detail }) => (kind === "restored" && faults.failovers ? [] : `${kind}: ${detail}`)),
      ],
    };
  }

  await progress();
  return {
    nodes,
    traffic,
    stockroom,
    count,
    progress,
    verdict,
    command: sites[0].run,
    /** `kill -9`, and a new process in its place. */
    async kill(index: number) {
      requireAlive(nodes[index]);
      await nodes[index].kill();
      count("kills");
      nodes[index] = await sites[index].serve();
    },
    async [Symbol.asyncDispose]() {
      await traffic[Symbol.asyncDispose]();
      process.off("exit", killAll);
      for (const site of sites) await site[Symbol.asyncDispose]();
      stockroom[Symbol.dispose]();
    },
  };
}

export type Trial = Awaited<ReturnType<typeof openTrial>>;
export type Verdict = Awaited<ReturnType<Trial["verdict"]>>;

export interface Plan {
  kills: number;
  pauseMs: number;
}

/** Kills these nodes in turn, each while it is at work. */
export async function killInTurn(trial: Trial, victims: number[], kills: number) {
  await Promise.all(
    victims.map(async (victim, position) => {
      for (let kill = position; kill < kills; kill += victims.length) {
        await trial.traffic.takenBy(trial.nodes[victim].url);
        await trial.progress();
        await trial.kill(victim);
      }
    }),
  );
}
