// The shop's own database, with a record of handled events as `once` keeps it.
import type { PaidOnceEvent } from "../../src/domain/views.ts";
import type { Judge } from "./judge.ts";

export interface OrderRecord {
  /** Kept from the three money events alone. */
  balance: bigint;
  credited: bigint;
  debited: bigint;
  /** The part of `debited` that was taken off the order, and not refunded. */
  unapplied: bigint;
  status: string | null;
  shipments: number;
  events: string[];
}

interface StoredEvent {
  id: string;
  orderId: string | null;
  held: string | null;
}

interface StoredOrder {
  id: string;
  reference: string;
  status: string;
  paidMinor: number;
  refundedMinor: number;
}

export class Consumer {
  readonly handled = new Set<string>();
  readonly orders = new Map<string, OrderRecord>();
  repeats = 0;

  act({ id, type, data }: PaidOnceEvent): void {
    if (this.handled.has(id)) return void this.repeats++;
    this.handled.add(id);
    if (!("order" in data)) return;
    const order = this.orders.get(data.order.reference) ?? {
      balance: 0n,
      credited: 0n,
      debited: 0n,
      unapplied: 0n,
      status: null,
      shipments: 0,
      events: [],
    };
    this.orders.set(data.order.reference, order);
    order.events.push(id);
    if ("amount" in data)
      order[type === "payment.applied" ? "credited" : "debited"] += BigInt(data.amount.replace(".", ""));
    if (type === "payment.unapplied") order.unapplied += BigInt(data.amount.replace(".", ""));
    order.balance = order.credited - order.debited;
    if (type.startsWith("order.")) order.status = type.slice("order.".length);
    if (type === "order.paid") order.shipments++;
  }

  /** It has acted on each stored event, in each order's own sequence, and so agrees with the books. */
  check(judge: Judge, events: StoredEvent[], orders: StoredOrder[]): void {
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

  /** It has acted on no money twice. Where nothing is held, it has also missed none that the books have. */
  checkAfterRestore(judge: Judge, events: StoredEvent[], orders: StoredOrder[]): void {
    const waiting = new Set(events.filter(({ held }) => held !== null).map(({ orderId }) => orderId));
    const atMpesa = judge.truths.filter(({ account }) => account === "till" || account === "paybill");
    const guessable = new Set(atMpesa.map(({ meantFor }) => meantFor));
    const moved = new Map(orders.map(({ reference }) => [reference, { paid: 0n, refunded: 0n }]));
    for (const { meantFor, minor, refunded } of judge.truths) {
      const sums = moved.get(meantFor ?? "");
      if (sums) Object.assign(sums, { paid: sums.paid + minor, refunded: sums.refunded + refunded });
    }
    for (const order of orders) {
      const { credited = 0n, debited = 0n, unapplied = 0n, shipments = 0 } = this.orders.get(order.reference) ?? {};
      const { paid, refunded } = moved.get(order.reference)!;
      // A push that was guessed to be a stranger's receipt also bore that receipt's reversal, or gave way to its own.
      if (guessable.has(order.reference) && debited > refunded && debited <= credited && credited - unapplied <= paid)
        continue;
      const twice = credited > paid || debited > refunded || (shipments > 1 && refunded === 0n);
      // The shop may know of a real refund that the restored books hold, or have guessed onto a like payment.
      const gone = Math.max(order.refundedMinor, Number(debited <= refunded ? debited : 0n));
      const missed = credited - debited < order.paidMinor - gone || (order.status === "paid" && shipments === 0);
      if (twice || (missed && !waiting.has(order.id)))
        judge.accuse("events", order.reference, { order, credited, debited, shipments, paid, refunded });
    }
  }
}
