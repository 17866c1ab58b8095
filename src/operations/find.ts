// Each `require…` finds what a caller has named, or throws its `…_not_found` error.
import { PaidOnceError } from "../domain/errors.ts";
import type { ReconciliationSummary } from "../domain/reconciliations.ts";
import type { Order, Payment } from "../domain/records.ts";
import { paymentNotFound } from "../domain/rules/matching.ts";
import { orderNotFound } from "../domain/rules/order-money.ts";
import { storedSubscribers } from "../store/jobs/subscribers.ts";
import { listRuns } from "../store/reconciliation/runs.ts";
import { orderByReference } from "../store/records/orders.ts";
import { paymentsById, withPairedFees } from "../store/records/payments.ts";
import type { Store } from "../store/store.ts";

export async function requireOrder(store: Store, reference: string): Promise<Order> {
  const order = await orderByReference(store, reference);
  if (order) return order;
  throw orderNotFound(reference);
}

/** For a list's optional `order` filter. */
export async function orderIdOf(store: Store, reference: string | undefined): Promise<string | undefined> {
  return reference && (await requireOrder(store, reference)).id;
}

export async function requirePayment(store: Store, id: string): Promise<Payment> {
  const [payment] = await withPairedFees(store, await paymentsById(store, [id]));
  if (payment) return payment;
  throw paymentNotFound();
}

export async function requireSubscriber(store: Store, name: string): Promise<string> {
  if ((await storedSubscribers(store)).some((subscriber) => subscriber.name === name)) return name;
  throw new PaidOnceError("subscriber_not_found", { detail: `No subscriber is named ${JSON.stringify(name)}.` });
}

export async function requireReconciliation(store: Store, id: string): Promise<ReconciliationSummary> {
  const [run] = /^\d{1,15}$/.test(id) ? await listRuns(store, { id: Number(id) }, { limit: 1 }) : [];
  if (run) return run;
  throw new PaidOnceError("reconciliation_not_found", { detail: "No reconciliation has this id." });
}
