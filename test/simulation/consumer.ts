// The shop's own database, with a record of handled events as `once` keeps it.
import type { PaidOnceEvent } from "../../src/domain/views.ts";
import type { Judge } from "./judge.ts";

export interface OrderRecord {
  /** Kept from the three money events alone. */
  balance: bigint;
  status: string | null;
  shipments: number;
  events: string[];
}

export class Consumer {
  readonly handled = new Set<string>();
  readonly orders = new Map<string, OrderRecord>();
  repeats = 0;

  act({ id, type, data }: PaidOnceEvent): void {
    if (this.handled.has(id)) return void this.repeats++;
    this.handled.add(id);
    if (!("order" in data)) return;
    const order = this.orders.get(data.order.reference) ?? { balance: 0n, status: null, shipments: 0, events: [] };
    this.orders.set(data.order.reference, order);
    order.events.push(id);
    if ("amount" in data)
      order.balance += BigInt(data.amount.replace(".", "")) * (type === "payment.applied" ? 1n : -1n);
    if (type.startsWith("order.")) order.status = type.slice("order.".length);
    if (type === "order.paid") order.shipments++;
  }

  /** It has acted on each stored event, in each order's own sequence, and so agrees with the books. */
  check(
    judge: Judge,
    events: { id: string; orderId: string | null }[],
    orders: { id: string; reference: string; status: string; paidMinor: number; refundedMinor: number }[],
  ): void {
    const raised = new Map(orders.map(({ id }) => [id, [] as string[]]));
    for (const { id, orderId } of events) raised.get(orderId ?? "")?.push(id);
    if (events.length !== this.handled.size || events.some(({ id }) => !this.handled.has(id)))
      judge.accuse("events", "count", { stored: events.length, handled: this.handled.size });
    for (const order of orders) {
      const { balance = 0n, status = null, events: had = [] } = this.orders.get(order.reference) ?? {};
      const agrees =
        balance === BigInt(order.paidMinor - order.refundedMinor) &&
        (status === null ? ["open", "pending"].includes(order.status) : status === order.status) &&
        had.join() === raised.get(order.id)?.join();
      if (!agrees)
        judge.accuse("events", order.reference, { order, balance, status, had, raised: raised.get(order.id) });
    }
  }
}
