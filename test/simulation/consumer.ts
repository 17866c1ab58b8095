// The shop's own database, with a record of handled events as `once` keeps it.
import type { PaidOnceEvent } from "../../src/domain/views.ts";
import type { Oracle } from "./oracle.ts";
import { total } from "./truth.ts";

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

  /** It was told of no money twice. Only a person's act takes money off an order, or makes it ship a second time. */
  checkNothingTwice(oracle: Oracle): void {
    for (const [reference, record] of this.orders) {
      const { credited, debited, unapplied, shipments } = record;
      const payments = oracle.truth.paymentsOf(reference);
      const [paid, refunded] = [total(payments, ({ minor }) => minor), total(payments, (real) => real.refunded)];
      const twice = credited - unapplied > paid || debited - unapplied > refunded;
      // An order that was refunded in full ships again only for another real payment.
      const unsteady = unapplied > 0n || shipments > (refunded > 0n ? payments.length : 1);
      if (twice || (unsteady && !oracle.truth.disturbed.has(reference)))
        oracle.accuse("events", reference, { record, payments });
    }
  }

  /** It has acted on each stored event, in each order's own sequence, and so agrees with the books. */
  checkAgreesWithBooks(oracle: Oracle, events: StoredEvent[]): void {
    const raised = new Map(events.map(({ orderId }) => [orderId, [] as string[]]));
    for (const { id, orderId } of events) raised.get(orderId)?.push(id);
    if (events.length !== this.handled.size || events.some(({ id }) => !this.handled.has(id)))
      oracle.accuse("events", "count", { stored: events.length, handled: this.handled.size });
    for (const order of oracle.books.orders.values()) {
      const { balance = 0n, status = null, events: had = [] } = this.orders.get(order.reference) ?? {};
      const ids = raised.get(order.id) ?? [];
      const agrees =
        balance === order.paidMinor - order.refundedMinor &&
        (status === null ? ["open", "pending"].includes(order.status) : status === order.status) &&
        had.join() === ids.join();
      if (!agrees) oracle.accuse("events", order.reference, { order, balance, status, had, raised: ids });
    }
  }

  /** It also knows of events that a restore forgot, but has missed nothing of an order that has no held event. */
  checkNothingMissed(oracle: Oracle, events: StoredEvent[]): void {
    const held = new Set(events.filter((event) => event.held !== null).map(({ orderId }) => orderId));
    for (const order of oracle.books.orders.values()) {
      const { credited = 0n, debited = 0n, shipments = 0 } = this.orders.get(order.reference) ?? {};
      const missed =
        credited < order.paidMinor || debited < order.refundedMinor || (order.status === "paid" && shipments === 0);
      if (missed && !held.has(order.id))
        oracle.accuse("events", order.reference, { order, credited, debited, shipments });
    }
  }
}
