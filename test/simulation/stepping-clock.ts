import type { Clock } from "../../src/runtime/clock.ts";

/** Time that moves in jumps. All that falls due in one jump starts together, and so shares commits. */
export class SteppingClock implements Clock {
  #now: number;
  readonly #timers = new Set<{ at: number; callback: () => void }>();

  constructor(start: number) {
    this.#now = start;
  }

  now(): number {
    return this.#now;
  }

  after(delayMs: number, callback: () => void): () => void {
    const timer = { at: this.#now + delayMs, callback };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  sleep(delayMs: number): Promise<void> {
    return new Promise((resolve) => this.after(delayMs, resolve));
  }

  jump(spanMs: number): void {
    this.#now += spanMs;
  }

  ring(): void {
    const due = [...this.#timers].filter(({ at }) => at <= this.#now).sort((left, right) => left.at - right.at);
    for (const timer of due) if (this.#timers.delete(timer)) timer.callback();
  }
}
