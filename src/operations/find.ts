// Finds what a caller has named, or says that there is none.
import type { App } from "../app.ts";
import { PaidOnceError } from "../domain/errors.ts";
import type { Order, Payment } from "../domain/records.ts";
import { paymentNotFound } from "../domain/rules/matching.ts";
import { orderNotFound } from "../domain/rules/order-money.ts";
import { storedSubscribers } from "../store/jobs/subscribers.ts";
import { orderByReference } from "../store/records/orders.ts";
import { paymentsById, withPairedFees } from "../store/records/payments.ts";
import { idIn, referenceIn } from "./input.ts";

export async function requireOrder({ engine }: App, reference: string): Promise<Order> {
  const order = await orderByReference(engine.store, referenceIn(reference));
  if (order) return order;
  throw orderNotFound(reference);
}

export async function requirePayment({ engine }: App, id: string): Promise<Payment> {
  const [payment] = await withPairedFees(engine.store, await paymentsById(engine.store, [idIn(id)]));
  if (payment) return payment;
  throw paymentNotFound();
}

export async function requireSubscriber({ engine }: App, name: string): Promise<string> {
  if ((await storedSubscribers(engine.store)).some((subscriber) => subscriber.name === name)) return name;
  throw new PaidOnceError("subscriber_not_found", { detail: `No subscriber is named ${JSON.stringify(name)}.` });
}
