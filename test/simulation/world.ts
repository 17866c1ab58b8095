// The providers, the nodes and the time between them.
import { createHash } from "node:crypto";
import { configFrom, type Config } from "../../src/config/config.ts";
import { PaidOnceError } from "../../src/domain/errors.ts";
import { MINUTE, SECOND } from "../../src/domain/time.ts";
import type { PaidOnceEvent } from "../../src/domain/views.ts";
import type { Changes } from "../../src/store/booking/changes.ts";
import { simulate, SIMULATED_PROVIDERS, type Simulator } from "../../src/testing/index.ts";
import { Consumer } from "./consumer.ts";
import { Dice } from "./dice.ts";
import { Oracle } from "./oracle.ts";
import { Node, type Mishap } from "./node.ts";
import { SteppingClock } from "./stepping-clock.ts";
import { newTotals } from "./totals.ts";

const START = Date.UTC(2027, 2, 1, 7);
// Nothing can listen on port 0, and no socket is opened: these only tell the accounts apart.
const PUBLIC_URL = "http://127.0.0.1:0";
const MISHAPS: Mishap[] = ["crash before", "crash after", "cut before", "cut after"];
/** Longer than anything that a dead node can have claimed. */
const RESTART_MS = 30 * SECOND;

/** The account of a shop that sells one thing at one price, so that its payments all look alike. */
export const ONE_PRICE_TILL = "fares";

export interface Account {
  name: string;
  simulator: Simulator;
  /** Its statements are reconciled. The others must do without, or statements would cover up for every other source. */
  hasStatements: boolean;
  /** The share of its `stk` callbacks that never arrive, beyond the losses that every callback suffers. */
  stkLoss: number;
}

export interface Setting {
  seed: number;
  /** The configuration keys that select an empty database. */
  database: { database: string; schema?: string };
  /** Default 1. Only PostgreSQL takes more, and there a seed fixes the story but not the order of commits. */
  nodes?: number;
  /** Plants a fault in what is about to be committed. */
  tamper?: (changes: Changes) => void;
}

export class World {
  readonly clock = new SteppingClock(START);
  readonly oracle = new Oracle();
  readonly consumer = new Consumer();
  readonly totals = newTotals();
  readonly accounts: Account[] = [];
  readonly dice: Dice;
  readonly setting: Setting;
  /** Only M-Pesa, with many like payments and many lost callbacks. */
  readonly crowded: boolean;
  /** The database is restored midway, and operators do nothing, since their acts would be forgotten. */
  readonly restored: boolean;
  /** What the shop would repeat after a restore. */
  readonly journal: ((node: Node) => Promise<unknown>)[] = [];
  /** The chance of a mishap at each commit, and of a failure in the shop's handler. */
  trouble = 0;
  nodes: Node[] = [];
  #config!: Config;
  #lives = 0;
  readonly #trace = createHash("sha256");
  readonly #pending = new Set<Promise<unknown>>();

  constructor(setting: Setting) {
    this.setting = setting;
    this.restored = setting.seed % 7 === 0;
    this.crowded = setting.seed % 5 === 0;
    this.dice = new Dice(`world ${setting.seed}`);
  }

  async open(extraSettings: object): Promise<void> {
    const { seed, database, nodes = 1 } = this.setting;
    const wanted = [
      ...SIMULATED_PROVIDERS.map((provider) => ({
        provider,
        name: provider.replace("mpesa", "paybill"),
        settings: {},
      })),
      { provider: "mpesa", name: "till", settings: { tillNumber: "7001112" } },
      { provider: "mpesa", name: ONE_PRICE_TILL, settings: { tillNumber: "7001113" } },
    ];
    const accounts: Record<string, object> = {};
    for (const [index, { provider, name, settings }] of wanted.entries()) {
      const options = { clock: this.clock, seed: `${seed} ${name}`, listen: false, settings };
      const simulator = await simulate(provider, { ...options, callbacks: "dropped" });
      simulator.connect({ url: PUBLIC_URL, account: name });
      const hasStatements = this.dice.chance(0.25) || this.restored;
      const stkLoss = name === ONE_PRICE_TILL ? this.dice.pick([1 / 3, 1 / 3, 1]) : 0;
      this.accounts.push({ name, simulator, hasStatements, stkLoss });
      const walkIns = name === ONE_PRICE_TILL ? { walkIns: this.dice.pick(["case", "sales"]) } : {};
      const baseUrl = `http://127.0.1.${index}:0`;
      accounts[name] = { ...simulator.account, baseUrl, callsPerMinute: 1e6, ...walkIns, ...extraSettings };
    }
    this.#config = await configFrom({
      mode: "test",
      ...database,
      publicUrl: PUBLIC_URL,
      polling: { sweepEvery: this.dice.pick(["10m", "2h", "2h", "2h"]) },
      accounts,
    });
    for (let count = 0; count < nodes; count++) this.nodes.push(await this.startNode());
  }

  async startNode(): Promise<Node> {
    const dice = new Dice(`node ${this.setting.seed} ${this.#lives++}`);
    const life: { node?: Node } = {};
    const handle = (event: PaidOnceEvent) => {
      if (life.node?.dead || dice.chance(this.trouble)) throw new Error("The shop's transaction was rolled back.");
      this.consumer.act(event);
      this.note(event.id);
      if (dice.chance(this.trouble)) throw new Error("The shop committed, and then failed.");
    };
    const shop = { name: "shop", events: null, concurrency: 200, timeoutMs: MINUTE, target: { handle } };
    life.node = await Node.start({
      config: { ...this.#config, subscribers: [{ ...shop, retryWaitsMs: [2 * SECOND] }] },
      clock: this.clock,
      random: dice,
      send: async (request) => {
        const { name, simulator } = this.accounts[Number(/(\d+):0/.exec(request.url)?.[1])]!;
        const answer = await simulator.send(request);
        this.oracle.truth.report(name, answer.text);
        return answer;
      },
      mishap: () => {
        this.totals.commits++;
        if (!dice.chance(this.trouble)) return undefined;
        const mishap = dice.pick(MISHAPS);
        this.totals[mishap.startsWith("crash") ? "crashes" : "cuts"]++;
        this.note(mishap);
        return mishap;
      },
      onCommit: (changes) => {
        this.oracle.committed(changes);
        const { postings, notices } = changes.appended;
        this.note([...postings.map(({ paymentId }) => paymentId), ...notices.map(({ outcome }) => outcome)].join());
      },
      onError: (facts, message) => {
        if (!JSON.stringify(facts).includes("is unavailable")) this.oracle.accuse("books", message, facts);
      },
      tamper: this.setting.tamper,
    });
    return life.node;
  }

  note(line: string): void {
    this.#trace.update(`${this.clock.now()} ${line}\n`);
  }

  /** A digest of every commit, mishap, answer and delivery, in order. */
  trace(): string {
    return this.#trace.digest("hex");
  }

  /** Runs a story alongside all others. */
  begin(story: Promise<unknown>): void {
    story.catch((error: Error) => this.oracle.accuse("books", `error ${error.message}`, error.stack));
  }

  /** One request to some node. Gives the error if the node refuses it, or does not answer. */
  request<Result>(work: (node: Node) => Promise<Result>): Promise<Result | PaidOnceError> {
    const node = this.dice.pick(this.nodes);
    const answer = node
      .whileAlive(() => work(node))
      .catch((error: unknown) => {
        if (error instanceof PaidOnceError && error.kind !== "internal") return error;
        throw error;
      })
      .finally(() => this.#pending.delete(answer));
    this.#pending.add(answer);
    return answer;
  }

  /** Repeats a request until a node answers it, as a careful shop does. */
  async insist<Result>(work: (node: Node) => Promise<Result>): Promise<Result | PaidOnceError> {
    for (;;) {
      const answer = await this.request(work);
      if (!(answer instanceof PaidOnceError) || !["database_unavailable", "overloaded"].includes(answer.code))
        return answer;
      await this.clock.sleep(1);
    }
  }

  /** As `insist`, for what the shop keeps a record of. */
  async tell<Result>(work: (node: Node) => Promise<Result>): Promise<Result | PaidOnceError> {
    const answer = await this.insist(work);
    if (this.restored && !(answer instanceof PaidOnceError)) this.journal.push(work);
    return answer;
  }

  /** Moves time on, and lets everything that is due run to its end. Nodes that crashed start again first. */
  async step(spanMs: number): Promise<void> {
    const crashed = this.nodes.some(({ dead }) => dead);
    this.clock.jump(crashed ? Math.max(spanMs, RESTART_MS) : spanMs);
    for (const [index, node] of this.nodes.entries()) {
      if (node.dead) {
        await node.bury();
        this.nodes[index] = await this.startNode();
      }
      await this.nodes[index]!.lookForJobs();
    }
    this.clock.ring();
    await this.settle();
  }

  async settle(): Promise<void> {
    do {
      await Promise.allSettled(this.#pending);
      for (const { app } of this.nodes) await app.idle();
      await new Promise(setImmediate);
    } while (this.#pending.size > 0);
  }

  async close(): Promise<void> {
    for (const node of this.nodes) await node.bury();
    for (const { simulator } of this.accounts) await simulator.close();
  }
}
