import { ensure } from "../domain/working-set.ts";
import type { Order } from "../domain/records.ts";
import { repeat } from "../runtime/repeat.ts";
import type { Engine } from "../booking/engine.ts";
import { orderVersions } from "../store/records/orders.ts";

const POLL_MS = 200;
const MAX_WAITERS = 10_000;

interface Waiter {
  afterVersion: number;
  wake(): void;
}

/** Long polling for orders. It sees this node's commits at once, and other nodes' through one shared query. */
export class OrderWatch {
  private readonly engine: Engine;
  private readonly waiters = new Map<string, Set<Waiter>>();
  private count = 0;
  private closed = false;
  private stopPolling: (() => void) | undefined;

  constructor(engine: Engine) {
    this.engine = engine;
    engine.booker.onCommit(({ changes }) => {
      if (this.count > 0) this.notify((changes.updated.get("orders")?.values() ?? []) as Iterable<Order>);
    });
  }

  /** Resolves when the order's version passes `afterVersion`, or after `waitMs`. At once if too many are waiting. */
  async change(orderId: string, afterVersion: number, waitMs: number, signal?: AbortSignal): Promise<void> {
    if (this.closed || this.count >= MAX_WAITERS || signal?.aborted) return;
    const { store, clock } = this.engine;
    let wake = (): void => undefined;
    const woken = new Promise<void>((resolve) => (wake = () => resolve()));
    const waiter = { afterVersion, wake };
    const cancel = clock.after(waitMs, wake);
    const others = ensure(this.waiters, orderId, () => new Set()).add(waiter);
    signal?.addEventListener("abort", wake);
    this.count++;
    this.stopPolling ??= repeat(POLL_MS, async () => this.notify(await orderVersions(store, [...this.waiters.keys()])));

    await woken;
    cancel();
    signal?.removeEventListener("abort", wake);
    others.delete(waiter);
    if (others.size === 0) this.waiters.delete(orderId);
    if (--this.count > 0) return;
    this.stopPolling();
    this.stopPolling = undefined;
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
