import { runPairing } from "../../src/booking/pairing-job.ts";
import type { SimulatedPayment } from "../../src/testing/index.ts";
import type { DatabaseKind } from "../support/databases.ts";
import { openShop, type Shop, type ShopOptions } from "../support/shop.ts";

export const PHONE = "254712345678";
export const FARE = { amount: "100.00", currency: "KES" };

/** An M-Pesa account named `main`. No job runs unless the test calls for it, or sets `workers`. */
export function openPaybill(database: DatabaseKind, settings = {}, options: ShopOptions = {}) {
  const simulated = { main: { provider: "mpesa", callsPerMinute: 100_000, ...settings } };
  return openShop(database, { accounts: {}, simulated, workers: false, ...options });
}

export function openTill(database: DatabaseKind, settings = {}, options: ShopOptions = {}) {
  return openPaybill(database, { tillNumber: "700111", ...settings }, options);
}

/** Makes an order of one fare, and prompts for it. */
export async function push(shop: Shop, reference: string, phone = PHONE) {
  await shop.order(reference, FARE.amount);
  const { id } = await shop.pay.attempts.create(reference, { account: "main", phone, idempotencyKey: "1" });
  return shop.simulators.main.request(id);
}

/** The customer pays the prompt, and its callbacks wait. */
export async function paidPush(shop: Shop, reference: string, phone = PHONE) {
  return (await push(shop, reference, phone)).pay({ callbacks: "held" });
}

export const confirm = (payment: SimulatedPayment) => payment.callback("c2b-confirmation").deliver();

export const review = (shop: Shop) => runPairing(shop.app.engine);

/** An order that its lookup paid, and whose receipt the pairing job has found. */
export async function pairedPush(shop: Shop, reference: string, phone = PHONE) {
  const payment = await paidPush(shop, reference, phone);
  await shop.pay.orders.check(reference);
  await confirm(payment);
  await review(shop);
  return payment;
}

export async function orderEvents(shop: Shop) {
  return (await shop.events()).map(({ type }) => type).filter((type) => type !== "case.opened");
}
