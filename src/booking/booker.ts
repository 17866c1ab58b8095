import type { Input, InputType, Result } from "../domain/decide.ts";
import type { Context } from "../domain/unit-of-work.ts";
import { PaidOnceError } from "../domain/errors.ts";
import type { Store } from "../store/store.ts";
import { bookBatch, type Committed } from "./batch.ts";

const MAX_BATCH = 128;
/** With several batches in flight, this process decides one while the database writes the others. */
const MAX_LANES = 4;
// An input takes about five locks, and PostgreSQL's default lock table holds 6,400 for the whole server.
const MAX_BATCH_IN_LANE = 64;
const WORTH_SHARING = 24;
const MAX_WAITING = 5000;
const MAX_WAITING_BYTES = 64 * 1024 * 1024;
/** How much long work may share a commit with callbacks. */
const SLICE = 64;

interface Waiting {
  input: Input;
  bytes: number;
  /** It follows the one before it in a slice, and must not be overtaken by going into another batch. */
  follows?: boolean;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** The door. Whatever arrives while a commit is in flight shares the next one; there is no timer. */
export class Booker {
  /** Resolves when the batch that began last is over, however it ends. */
  currentBatch = Promise.resolve();
  private readonly store: Store;
  private readonly context: () => Context;
  private readonly listeners: ((committed: Committed) => void)[] = [];
  private readonly waiting: Waiting[] = [];
  private waitingBytes = 0;
  private readonly lanes = new Set<Promise<void>>();

  constructor(store: Store, context: () => Context) {
    this.store = store;
    this.context = context;
  }

  /** Resolves only after a durable commit. `bytes` is what the input holds in memory, if that is much. */
  book<T extends InputType>(input: Input<T> & { type: T }, bytes = 0): Promise<Result<T>> {
    if (this.waiting.length >= MAX_WAITING || this.waitingBytes + bytes > MAX_WAITING_BYTES) {
      return Promise.reject(
        new PaidOnceError("overloaded", { detail: "Too much is waiting to be stored.", remedy: "Try again." }),
      );
    }
    return new Promise((resolve, reject) => {
      this.waiting.push({ input: input as Input, bytes, resolve, reject });
      this.waitingBytes += bytes;
      if (this.lanes.size === 0) this.openLane();
    });
  }

  /** Settles long work a slice at a time, so that callbacks are not kept waiting. */
  async bookAll<T extends InputType>(inputs: readonly (Input<T> & { type: T })[]): Promise<Result<T>[]> {
    const results: Result<T>[] = [];
    for (let start = 0; start < inputs.length; start += SLICE) {
      const first = this.waiting.length;
      const transaction = inputs.slice(start, start + SLICE).map((input) => this.book<T>(input));
      for (const waiting of this.waiting.slice(first + 1)) waiting.follows = true;
      results.push(...(await Promise.all(transaction)));
    }
    return results;
  }

  onCommit(listener: (committed: Committed) => void): void {
    this.listeners.push(listener);
  }

  /** Null if nothing is waiting or in flight. */
  get busy(): Promise<unknown> | null {
    return this.lanes.size > 0 ? Promise.all(this.lanes).then(() => this.busy) : null;
  }

  private openLane(): void {
    const lane = this.drain(() => this.lanes.delete(lane));
    this.lanes.add(lane);
  }

  private async drain(leave: () => void): Promise<void> {
    do await (this.currentBatch = this.takeBatch());
    while (this.waiting.length >= (this.lanes.size === 1 ? 1 : WORTH_SHARING / 2));
    leave();
  }

  private async takeBatch(): Promise<void> {
    await this.gather();
    const { concurrent } = this.store;
    const shared = concurrent && this.lanes.size < MAX_LANES && this.waiting.length >= WORTH_SHARING;
    let size = Math.min(shared ? this.waiting.length >> 1 : Infinity, concurrent ? MAX_BATCH_IN_LANE : MAX_BATCH);
    while (this.waiting[size]?.follows) size++;
    const batch = this.waiting.splice(0, size);
    if (shared && this.waiting.length > 0) this.openLane();
    for (const { bytes } of batch) this.waitingBytes -= bytes;
    if (batch.length > 0) await this.run(batch);
  }

  /**
   * Lets the event loop read every request that has already arrived. It accepts only one new connection a turn, and a
   * SQLite commit stops it, so there we go on until two turns bring nothing: providers connect anew for each callback.
   */
  private async gather(): Promise<void> {
    let quietTurns = 0;
    do {
      const before = this.waiting.length;
      await new Promise(setImmediate);
      quietTurns = this.waiting.length > before ? 0 : quietTurns + 1;
    } while (!this.store.concurrent && quietTurns < 2 && this.waiting.length < MAX_BATCH);
  }

  private async run(batch: Waiting[], retried = false): Promise<void> {
    let settled;
    try {
      settled = await bookBatch(
        this.store,
        batch.map(({ input }) => input),
        this.context,
      );
    } catch (error) {
      return this.recover(batch, error, retried);
    }
    for (const [position, answer] of settled.answers.entries()) {
      if ("error" in answer) batch[position]?.reject(answer.error);
      else batch[position]?.resolve(answer.result);
    }
    for (const listener of this.listeners) listener(settled);
  }

  private async recover(batch: Waiting[], error: unknown, retried: boolean): Promise<void> {
    if (error instanceof PaidOnceError && error.code === "database_unavailable") {
      // Often only this connection was lost, and some providers never resend. Every input is safe to decide twice.
      if (!retried) return this.run(batch, true);
      // Those behind would each wait as long again for the same answer.
      for (const waiting of [...batch, ...this.waiting.splice(0)]) waiting.reject(error);
      this.waitingBytes = 0;
    } else if (batch.length > 1) {
      // One bad input must not hold back the others.
      await this.run(batch.slice(0, batch.length >> 1));
      await this.run(batch.slice(batch.length >> 1));
    } else {
      batch[0]?.reject(error);
    }
  }
}
