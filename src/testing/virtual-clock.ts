import ms, { type StringValue } from "ms";
import type { Clock } from "../runtime/clock.ts";

interface Timer {
  at: number;
  callback: () => void;
}

/** A clock that stands still until a test moves it. */
export class VirtualClock implements Clock {
  #now: number;
  /** Latest first, so that the next one due comes off the end. */
  readonly #timers: Timer[] = [];
  readonly #waits = new Set<() => Promise<void>>();

  constructor(start: number | string | Date = Date.now()) {
    this.#now = new Date(start).getTime();
    if (Number.isNaN(this.#now)) throw new RangeError(`"${String(start)}" is not a time.`);
  }

  now(): number {
    return this.#now;
  }

  after(delayMs: number, callback: () => void): () => void {
    const timer = { at: this.#now + Math.max(0, delayMs), callback };
    this.#timers.splice(this.#timers.findLastIndex((other) => other.at > timer.at) + 1, 0, timer);
    return () => {
      const index = this.#timers.lastIndexOf(timer);
      if (index >= 0) this.#timers.splice(index, 1);
    };
  }

  /**
   * Has `advance` await `wait` before and after each timer, so that the real I/O which a timer started ends before
   * time moves on. Gives a function that undoes this.
   */
  onIdle(wait: () => Promise<void>): () => void {
    this.#waits.add(wait);
    return () => void this.#waits.delete(wait);
  }

  /** Moves on by milliseconds or by a span such as "60s", and runs each timer that falls due, at its own time. */
  async advance(by: number | string): Promise<void> {
    const end = this.#now + spanMs(by);
    await this.#idle();
    for (let timer = this.#timers.at(-1); timer && timer.at <= end; timer = this.#timers.at(-1)) {
      this.#timers.pop();
      this.#now = timer.at;
      timer.callback();
      await this.#idle();
    }
    this.#now = Math.max(this.#now, end);
  }

  async #idle(): Promise<void> {
    // Work that a timer triggered must have started, or the idle hooks would find nothing to wait for.
    await new Promise(setImmediate);
    for (const wait of this.#waits) await wait();
  }
}

/** Milliseconds, from a number of them or from a span such as "60s". */
export function spanMs(span: number | string): number {
  const length = typeof span === "number" ? span : ms(span as StringValue);
  if (!Number.isFinite(length) || length < 0) throw new RangeError(`"${span}" is not a span of time, such as "60s".`);
  return length;
}
