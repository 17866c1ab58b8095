import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort, startDaemon, temporaryFolder } from "../../scripts/services/daemon.ts";
import { query } from "../../scripts/services/postgres.ts";
import type { Sale } from "../sales.ts";
import type { Bench } from "../scenario.ts";

/** A server that takes Paystack's callbacks. */
export interface Contender {
  /** What `--only` calls it. */
  id: string;
  name: string;
  /** Starts it on empty storage, with an unpaid order for each sale. */
  start(run: Run, sales: Sale[]): Promise<Started>;
}

export interface Started {
  port: number;
  /** Waits for work that follows the answers, for this many sales, where that is part of the measurement. */
  drain?(count: number): Promise<void>;
  /** Throws unless each sale has been booked exactly once. */
  checkBooks(): Promise<void>;
}

/** One measurement of one contender. What it makes is gone when it is disposed of, so no run slows the next. */
export class Run implements AsyncDisposable {
  readonly bench: Bench;
  readonly #folder = temporaryFolder("bench");
  readonly #cleanUps: (() => unknown)[] = [this.#folder.remove];

  constructor(bench: Bench) {
    this.bench = bench;
  }

  get folder(): string {
    return this.#folder.path;
  }

  defer(cleanUp: () => unknown): void {
    this.#cleanUps.unshift(cleanUp);
  }

  /** Gives the URL of a new PostgreSQL database: an empty one, or a copy of `template`. */
  async createDatabase(template = "template1"): Promise<string> {
    const { url } = this.bench.postgres;
    const name = `bench_${randomBytes(4).toString("hex")}`;
    await query(url, `create database ${name} template ${template}`);
    this.defer(() => query(url, `drop database ${name} with (force)`));
    return new URL(name, url).href;
  }

  /** Starts Node.js as a process of its own, with its output to a file, and gives its port once /readyz answers. */
  async startServer(argsFor: (port: number) => string[]): Promise<number> {
    const port = await freePort();
    const daemon = await startDaemon({
      program: process.execPath,
      args: argsFor(port),
      folder: this.folder,
      env: { ...process.env, NODE_ENV: "production" },
      probe: () => get(port, "/readyz"),
    });
    this.defer(() => daemon.end());
    return port;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const cleanUp of this.#cleanUps) await cleanUp();
  }
}

export async function get(port: number, path: string, headers: Record<string, string> = {}): Promise<string> {
  const response = await fetch(`http://127.0.0.1:${port}${path}`, { headers, signal: AbortSignal.timeout(30_000) });
  const text = await response.text();
  if (!response.ok) throw new Error(`GET ${path} was answered ${response.status}: ${text}`);
  return text;
}

const WAIT_LIMIT_MS = 120_000;

export async function waitFor(isDone: () => boolean | Promise<boolean>): Promise<void> {
  for (const deadline = Date.now() + WAIT_LIMIT_MS; !(await isDone()); await sleep(10)) {
    if (Date.now() > deadline) throw new Error("The jobs were not finished in time.");
  }
}
