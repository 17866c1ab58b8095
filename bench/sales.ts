import { createHash, createHmac } from "node:crypto";
import { post } from "./load.ts";

export const ACCOUNT = "lagos";
export const HOOK_PATH = `/hooks/${ACCOUNT}`;
export const SECRET_KEY = "sk_test_only_for_the_benchmark_on_loopback";

/** One order, and the one payment that pays it in full. Amounts are in kobo. */
export interface Sale {
  reference: string;
  transactionId: number;
  amount: number;
  fee: number;
}

/** The same on every run, but scattered: references that arrive in order would flatter every index. */
export function makeSales(count: number): Sale[] {
  return Array.from({ length: count }, (_, index) => {
    const digest = createHash("sha256").update(String(index)).digest();
    const amount = 50_000 + (digest.readUInt32BE(28) % 5_000_000);
    return {
      reference: `order-${digest.toString("hex", 0, 8)}`,
      transactionId: 4_000_000_000 + index,
      amount,
      fee: Math.round(amount * 0.015),
    };
  });
}

export function total(sales: Sale[], field: "amount" | "fee"): number {
  return sales.reduce((sum, sale) => sum + sale[field], 0);
}

export function signatureOf(body: string | Buffer): string {
  return createHmac("sha512", SECRET_KEY).update(body).digest("hex");
}

export function paystackCallback(sale: Sale): Buffer {
  const body = JSON.stringify(chargeSuccess(sale));
  return post(HOOK_PATH, { "x-paystack-signature": signatureOf(body) }, body);
}

/** A callback for each sale. Every tenth delivery repeats a recent one, which may well be still in flight. */
export function callbacksFor(sales: Sale[], callbackFor = paystackCallback): Buffer[] {
  const deliveries: Buffer[] = [];
  for (const sale of sales) {
    deliveries.push(callbackFor(sale));
    if (deliveries.length % 10 !== 9) continue;
    const back = 1 + ((sale.transactionId * 7919) % Math.min(deliveries.length, 200));
    deliveries.push(deliveries.at(-back) as Buffer);
  }
  return deliveries;
}

/** About 1.2 KB, in the shape that Paystack sends. */
function chargeSuccess({ reference, transactionId, amount, fee }: Sale): object {
  const now = new Date().toISOString();
  return {
    event: "charge.success",
    data: {
      id: transactionId,
      domain: "test",
      status: "success",
      reference,
      amount,
      message: null,
      gateway_response: "Approved",
      paid_at: now,
      created_at: now,
      channel: "card",
      currency: "NGN",
      ip_address: "192.0.2.41",
      metadata: { cart: reference, referrer: "https://shop.example.com/checkout" },
      fees_breakdown: null,
      log: null,
      fees: fee,
      fees_split: null,
      authorization: {
        authorization_code: `AUTH_${transactionId}`,
        bin: "408408",
        last4: "4081",
        exp_month: "12",
        exp_year: "2030",
        channel: "card",
        card_type: "visa",
        bank: "Test Bank",
        country_code: "NG",
        brand: "visa",
        reusable: true,
        signature: `SIG_${transactionId}`,
        account_name: null,
      },
      customer: {
        id: transactionId % 100_000_000,
        first_name: "Test",
        last_name: "Customer",
        email: `customer-${transactionId}@example.com`,
        customer_code: `CUS_${transactionId}`,
        phone: null,
        metadata: null,
        risk_action: "default",
        international_format_phone: null,
      },
      plan: {},
      subaccount: {},
      split: {},
      order_id: null,
      paidAt: now,
      requested_amount: amount,
      pos_transaction_data: null,
      source: { type: "api", source: "merchant_api", entry_point: "transaction_initialize", identifier: null },
    },
  };
}
