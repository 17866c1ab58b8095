import { ensure } from "../domain/working-set.ts";
import type { Order } from "../domain/records.ts";
import { repeat } from "../runtime/repeat.ts";
import type { Engine } from "../booking/engine.ts";
import { orderVersions } from "../store/records/orders.ts";

const LOOK_EVERY_MS = 200;
const MAX_WAITERS = 10_000;

interface Waiter {
  afterVersion: number;
  wake(): void;
}

/** Holds answers until an order changes: at once for this node's commits, and by one shared query for other nodes'. */
export class OrderWatch {
  private readonly engine: Engine;
  private readonly waiters = new Map<string, Set<Waiter>>();
  private count = 0;
  private closed = false;
  private stopLooking: (() => void) | undefined;

  constructor(engine: Engine) {
    this.engine = engine;
    engine.booker.onCommit(({ changes }) => {
      if (this.count > 0) this.notify((changes.updated.get("orders")?.values() ?? []) as Iterable<Order>);
    });
  }

  /** Resolves when the order's version passes `afterVersion`, or the wait is over. Past the bound, it does not wait. */
  async change(orderId: string, afterVersion: number, waitMs: number, signal?: AbortSignal): Promise<void> {
    if (this.closed || this.count >= MAX_WAITERS || signal?.aborted) return;
    const { store, clock } = this.engine;
    const waiter: Waiter = { afterVersion, wake: () => undefined };
    const woken = new Promise<void>((resolve) => (waiter.wake = resolve));
    const wake = (): void => waiter.wake();
    const cancel = clock.after(waitMs, wake);
    const others = ensure(this.waiters, orderId, () => new Set()).add(waiter);
    signal?.addEventListener("abort", wake);
    this.count++;
    this.stopLooking ??= repeat(LOOK_EVERY_MS, async () =>
      this.notify(await orderVersions(store, [...this.waiters.keys()])),
    );

    await woken;
    cancel();
    signal?.removeEventListener("abort", wake);
    others.delete(waiter);
    if (others.size === 0) this.waiters.delete(orderId);
    if (--this.count > 0) return;
    this.stopLooking();
    this.stopLooking = undefined;
  }

  close(): void {
    this.closed = true;
    for (const waiters of this.waiters.values()) for (const waiter of waiters) waiter.wake();
  }

  private notify(orders: Iterable<Pick<Order, "id" | "version">>): void {
    for (const { id, version } of orders) {
      for (const waiter of this.waiters.get(id) ?? []) if (version > waiter.afterVersion) waiter.wake();
    }
  }
}
