import { Worker } from "node:worker_threads";
import type { Connection } from "./connection.ts";

/** SQLite's own checkpoint, which is all that a quiet database needs, comes at this many pages of log. */
export const AUTO_CHECKPOINT_PAGES = 8000;
const EVERY_ROWS = 10_000;
/** A commit rewrites a page of every index that it touches, so many small ones fill the log as fast as large ones. */
const MIN_ROWS_PER_COMMIT = 40;
const BUSY_WITHIN_MS = 10_000;

/**
 * Checkpoints take a fifth of a busy writer's time, so a thread does them. Durability does not depend on it: a commit
 * is durable once it is in the log, and if the thread fails SQLite checkpoints as usual.
 */
export class Checkpointer {
  private readonly path: string;
  private readonly writer: Connection;
  private thread: Worker | undefined;
  private ended: Promise<unknown> | undefined;
  private state: "idle" | "copying" | "copied" | "off" = "idle";
  private rows = 0;
  private countedFromMs = 0;

  constructor(path: string, writer: Connection) {
    this.path = path;
    this.writer = writer;
  }

  /** Call it between transactions, with how many rows the last one wrote. */
  countRows(rows: number): void {
    if (this.state === "copied") this.finish();
    if ((this.rows += Math.max(rows, MIN_ROWS_PER_COMMIT)) < EVERY_ROWS) return;
    const now = performance.now();
    if (this.state === "idle" && now - this.countedFromMs < BUSY_WITHIN_MS) {
      this.state = "copying";
      (this.thread ??= this.start()).postMessage("checkpoint");
    }
    this.rows = 0;
    this.countedFromMs = now;
  }

  async close(): Promise<void> {
    this.state = "off";
    this.thread?.ref();
    this.thread?.postMessage("close");
    await this.ended;
  }

  /** The log starts again only once all of it is copied, and the thread is always a few commits behind. */
  private finish(): void {
    this.state = "idle";
    try {
      this.writer.database.pragma("wal_checkpoint(passive)");
    } catch {
      // The commit stands, and the next one will meet whatever is wrong with the disk.
    }
  }

  private start(): Worker {
    const thread = new Worker(new URL("./checkpoint-worker.js", import.meta.url), {
      workerData: this.path,
      execArgv: [],
    });
    this.ended = new Promise((resolve) => thread.on("exit", resolve));
    thread.on("message", () => this.state === "copying" && (this.state = "copied"));
    thread.on("error", () => (this.state = "off"));
    thread.unref();
    return thread;
  }
}
