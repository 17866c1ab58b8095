// One life of one node: the real engine, behind a store, clock and network that its crash cuts off.
import { operationsFor, type Operations } from "../../src/operations/index.ts";
import { openApp, type App } from "../../src/app.ts";
import type { Config } from "../../src/config/config.ts";
import type { Clock } from "../../src/runtime/clock.ts";
import type { Random } from "../../src/runtime/ids.ts";
import type { Transport } from "../../src/runtime/transport.ts";
import type { Changes } from "../../src/store/booking/changes.ts";
import { openStore } from "../../src/store/open.ts";
import { databaseUnavailable, type Store } from "../../src/store/store.ts";

/** After a `cut`, the node lives on without knowing whether its commit was made. */
export type Mishap = "crash before" | "crash after" | "cut before" | "cut after";

export interface Surroundings {
  config: Config;
  clock: Clock;
  random: Random;
  send: Transport["send"];
  /** Asked once for each commit. */
  mishap(): Mishap | undefined;
  onCommit(changes: Changes): void;
  onError(facts: object, message: string): void;
  tamper?: ((changes: Changes) => void) | undefined;
}

let lastObserved: Promise<unknown> = Promise.resolve();

/**
 * PostgreSQL frees a commit's locks before it answers, so a later commit's answer can overtake it. The oracle must see
 * the two in the order in which they were sent, or it would miss a payment that a repeated callback has already found.
 */
function inSendingOrder<Result>(commit: Promise<Result>, observe: () => void): Promise<Result> {
  const observed = Promise.allSettled([lastObserved, commit]).then(async () => {
    const result = await commit;
    observe();
    return result;
  });
  return (lastObserved = observed);
}

export class Node {
  dead = false;
  app!: App;
  pay!: Operations;

  static async start(surroundings: Surroundings): Promise<Node> {
    const { config, clock, random, send, onError } = surroundings;
    const node = new Node();
    const quiet = () => undefined;
    let started = false;
    const store = await openStore(config.database, config.schema);
    node.app = await openApp(config, {
      alone: true,
      random,
      store: node.#mortal(store, { ...surroundings, mishap: () => (started ? surroundings.mishap() : undefined) }),
      clock: { now: () => clock.now(), after: (delayMs, run) => clock.after(delayMs, () => node.dead || run()) },
      transport: { send: (request) => node.whileAlive(() => send(request)), close: async () => undefined },
      logger: { debug: quiet, info: quiet, warn: quiet, error: (facts, text) => node.dead || onError(facts, text) },
    });
    node.pay = operationsFor({ app: node.app, name: "operator" });
    // The health check reads the stored rejections, so a seed replays only if no real timer decides when they are stored.
    const { rejections } = node.app.intake;
    const add = rejections.add.bind(rejections);
    rejections.add = (rejection) => (add(rejection), void rejections.flush());
    await node.app.start();
    started = true;
    return node;
  }

  /** A dead node begins nothing, and nobody hears its answers. */
  async whileAlive<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#requireAlive();
    try {
      return await work();
    } finally {
      this.#requireAlive();
    }
  }

  /** Stands in for the look that a real node takes, four times a second, at what others have left it. */
  async lookForJobs(): Promise<void> {
    const { runner, engine } = this.app;
    const due = engine.store.read.selectFrom("jobs").where("runAt", "<=", engine.clock.now());
    runner.wake((await due.select("queue").distinct().orderBy("queue").execute()).map(({ queue }) => queue));
  }

  /** Frees its memory and connections. Being dead, it can store nothing on the way. */
  async bury(): Promise<void> {
    this.dead = true;
    await this.app.runner.stop(0);
    await this.app.close();
  }

  #requireAlive(): void {
    if (this.dead) throw databaseUnavailable("the node has crashed");
  }

  #mortal(store: Store, { mishap, onCommit, tamper }: Surroundings): Store {
    const strike = (fate: Mishap | undefined, moment: "before" | "after") => {
      if (fate === `crash ${moment}`) this.dead = true;
      this.#requireAlive();
      if (fate === `cut ${moment}`) throw databaseUnavailable("the connection was cut");
    };
    const draw = () => (this.dead ? undefined : mishap());
    return {
      ...store,
      book: (work) =>
        store.book((settling) =>
          work({
            load: (locks, needs) => settling.load(locks, needs),
            async commit(changes) {
              const fate = draw();
              strike(fate, "before");
              tamper?.(changes);
              const queues = await inSendingOrder(settling.commit(changes), () => onCommit(changes));
              strike(fate, "after");
              return queues;
            },
          }),
        ),
      async write(work, lock) {
        let fate: Mishap | undefined;
        const writing = store.write(async (transaction) => {
          const made = await work(transaction);
          // Nothing waits for rejections to be stored, so their commits meet no mishap.
          strike((fate = lock === "rejections" ? undefined : draw()), "before");
          return made;
        }, lock);
        try {
          const result = await writing;
          strike(fate, "after");
          return result;
        } catch (error) {
          // An abandoned claim to fetch a token is waited out in real time, so here it runs out at once.
          // Without the lock, several of these at once would deadlock on PostgreSQL.
          await store.write((transaction) => {
            const claimed = transaction.updateTable("accounts").where("tokenClaimedUntil", "is not", null);
            return claimed.set({ tokenClaimedUntil: null }).execute();
          }, "abandoned claims");
          throw error;
        }
      },
    };
  }
}
