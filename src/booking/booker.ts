import type { Input, InputType, Result } from "../domain/decide.ts";
import type { Context } from "../domain/unit-of-work.ts";
import { PaidOnceError } from "../domain/errors.ts";
import type { Store } from "../store/store.ts";
import { bookBatch, type Committed } from "./batch.ts";

const MAX_BATCH = 128;
/** On PostgreSQL several loops book at once, so that we decide one batch while the database writes others. */
const MAX_LOOPS = 4;
// An input takes about five locks, and PostgreSQL's default lock table holds 6,400 for the whole server.
const MAX_POSTGRES_BATCH = 64;
/** With this many inputs waiting, a second loop takes half. */
const SPLIT_AT = 24;
const MAX_WAITING = 5000;
const MAX_WAITING_BYTES = 64 * 1024 * 1024;
/** How many inputs of `bookAll` may share a commit with callbacks. */
const SLICE = 64;

interface Waiting {
  input: Input;
  bytes: number;
  /** Keeps a slice in one batch, so that its inputs are decided in order. */
  joinsPrevious?: boolean;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** The only way to change money. Inputs that arrive during one commit form the next batch; there is no timer. */
export class Booker {
  /** Resolves when the latest batch has committed or failed. */
  currentBatch = Promise.resolve();
  private readonly store: Store;
  private readonly context: () => Context;
  private readonly listeners: ((committed: Committed) => void)[] = [];
  private readonly waiting: Waiting[] = [];
  private waitingBytes = 0;
  private readonly loops = new Set<Promise<void>>();

  constructor(store: Store, context: () => Context) {
    this.store = store;
    this.context = context;
  }

  /** Resolves only after a durable commit. `bytes` is the size of a large input, to bound memory. */
  book<T extends InputType>(input: Input<T> & { type: T }, bytes = 0): Promise<Result<T>> {
    if (this.waiting.length >= MAX_WAITING || this.waitingBytes + bytes > MAX_WAITING_BYTES) {
      const detail = "Too much is waiting to be stored.";
      return Promise.reject(new PaidOnceError("overloaded", { detail, remedy: "Try again." }));
    }
    return new Promise((resolve, reject) => {
      this.waiting.push({ input: input as Input, bytes, resolve, reject });
      this.waitingBytes += bytes;
      if (this.loops.size === 0) this.startLoop();
    });
  }

  /** Books a slice at a time, so that callbacks are not kept waiting. */
  async bookAll<T extends InputType>(inputs: readonly (Input<T> & { type: T })[]): Promise<Result<T>[]> {
    const results: Result<T>[] = [];
    for (let start = 0; start < inputs.length; start += SLICE) {
      const first = this.waiting.length;
      const booked = inputs.slice(start, start + SLICE).map((input) => this.book<T>(input));
      for (const waiting of this.waiting.slice(first + 1)) waiting.joinsPrevious = true;
      results.push(...(await Promise.all(booked)));
    }
    return results;
  }

  onCommit(listener: (committed: Committed) => void): void {
    this.listeners.push(listener);
  }

  /** Null if nothing is waiting or in flight. */
  get busy(): Promise<unknown> | null {
    return this.loops.size > 0 ? Promise.all(this.loops).then(() => this.busy) : null;
  }

  private startLoop(): void {
    const loop = this.drain(() => this.loops.delete(loop));
    this.loops.add(loop);
  }

  private async drain(onEmpty: () => void): Promise<void> {
    do await (this.currentBatch = this.bookNextBatch());
    while (this.waiting.length >= (this.loops.size === 1 ? 1 : SPLIT_AT / 2));
    onEmpty();
  }

  private async bookNextBatch(): Promise<void> {
    await this.waitForArrivals();
    const { concurrent } = this.store;
    const split = concurrent && this.loops.size < MAX_LOOPS && this.waiting.length >= SPLIT_AT;
    let size = Math.min(split ? this.waiting.length >> 1 : Infinity, concurrent ? MAX_POSTGRES_BATCH : MAX_BATCH);
    while (this.waiting[size]?.joinsPrevious) size++;
    const batch = this.waiting.splice(0, size);
    if (split && this.waiting.length > 0) this.startLoop();
    for (const { bytes } of batch) this.waitingBytes -= bytes;
    if (batch.length > 0) await this.run(batch);
  }

  /**
   * Yields, so that requests that have already arrived join this batch. Node.js accepts one new connection for each
   * tick of the event loop, and a SQLite commit blocks the loop, so on SQLite we yield until two ticks bring nothing.
   */
  private async waitForArrivals(): Promise<void> {
    let quietTicks = 0;
    do {
      const before = this.waiting.length;
      await new Promise(setImmediate);
      quietTicks = this.waiting.length > before ? 0 : quietTicks + 1;
    } while (!this.store.concurrent && quietTicks < 2 && this.waiting.length < MAX_BATCH);
  }

  private async run(batch: Waiting[], retried = false): Promise<void> {
    const inputs = batch.map(({ input }) => input);
    let committed;
    try {
      committed = await bookBatch(this.store, inputs, this.context);
    } catch (error) {
      return this.handleFailure(batch, error, retried);
    }
    for (const [position, answer] of committed.answers.entries()) {
      if ("error" in answer) batch[position]?.reject(answer.error);
      else batch[position]?.resolve(answer.result);
    }
    for (const listener of this.listeners) listener(committed);
  }

  private async handleFailure(batch: Waiting[], error: unknown, retried: boolean): Promise<void> {
    if (error instanceof PaidOnceError && error.code === "database_unavailable") {
      // Often only this connection was lost, and some providers never resend. Every input is safe to decide twice.
      if (!retried) return this.run(batch, true);
      // Fail the waiting inputs too: each would only wait as long again for the same error.
      for (const waiting of [...batch, ...this.waiting.splice(0)]) waiting.reject(error);
      this.waitingBytes = 0;
    } else if (batch.length > 1) {
      // Bisect, so that one bad input fails alone.
      await this.run(batch.slice(0, batch.length >> 1));
      await this.run(batch.slice(batch.length >> 1));
    } else {
      batch[0]?.reject(error);
    }
  }
}
