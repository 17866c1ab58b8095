// A busy shop's past, as inputs for the settler. It is the same on every run.
import { hash } from "node:crypto";
import type { Input } from "../src/domain/decide.ts";
import type { Report } from "../src/domain/report.ts";
import { ACCOUNT } from "./sales.ts";

export const MPESA_ACCOUNT = "nairobi";
export const WALLET = "wallet";
/** A price that a tenth of all sales have, in shillings or naira. */
export const POPULAR_PRICE = 1450;

export interface PastSale {
  account: string;
  /** Null for a top-up of the wallet. */
  reference: string | null;
  /** The payer's number, which M-Pesa shows only hashed. */
  phone: string | null;
  report: Report & { transactionId: string; money: NonNullable<Report["money"]> };
}

/** One in five is by M-Pesa. Of all, one in fifty tops up the wallet, and one in a thousand has a mistyped reference. */
export function pastSale(index: number): PastSale {
  const digest = hash("sha256", `past ${index}`, "hex");
  const draw = (at: number, bound: number): number => parseInt(digest.slice(at, at + 8), 16) % bound;
  const minor = BigInt(100 * (draw(0, 10) === 0 ? POPULAR_PRICE : 50 + draw(8, 20_000)));
  const reference = `past-${digest.slice(16, 28)}`;
  if (index % 5 !== 0) {
    const report = {
      kind: "received",
      transactionId: String(1_000_000_000 + index),
      providerRef: reference,
      reference,
      money: { minor, currency: "NGN" },
      fee: { minor: (minor * 3n) / 200n, currency: "NGN" },
      payer: { name: "Test Customer", email: `customer-${index}@example.com` },
    } as const;
    return { account: ACCOUNT, reference, phone: null, report };
  }
  const isTopUp = index % 50 === 10;
  const phone = String(254_700_000_000 + draw(28, 200_000));
  const report = {
    kind: "received",
    transactionId: `T${digest.slice(36, 50).toUpperCase()}`,
    reference: isTopUp ? WALLET : index % 1000 === 0 ? reference.slice(0, -1) : reference,
    typed: true,
    money: { minor, currency: "KES" },
    payer: { phone: hash("sha256", phone, "hex"), name: "TEST" },
  } as const;
  return { account: MPESA_ACCOUNT, reference: isTopUp ? null : reference, phone, report };
}

/** How many payments the books must hold for this many to be Paystack's. */
export function booksFor(paystackPayments: number): number {
  return Math.ceil((paystackPayments * 5) / 4);
}

export function orderInput(reference: string, amountMinor: bigint | null, currency: string): Input<"createOrder"> {
  return { type: "createOrder", terms: { reference, amountMinor, currency, expiresAt: null, metadata: null } };
}

/** The body is of a real one's size, and is never read. */
export function callbackInput({ account, report }: PastSale, receivedAt: number): Input<"notice"> {
  const arrival = {
    account,
    source: "callback",
    route: account === MPESA_ACCOUNT ? "c2b-confirmation" : null,
    attemptId: null,
    contentType: "application/json",
    body: `{"id":"${report.transactionId}"}`.padEnd(account === MPESA_ACCOUNT ? 400 : 1200),
    addresses: "127.0.0.1",
    doubt: null,
    detail: null,
    receivedAt,
  } as const;
  return { type: "notice", arrival, contents: [{ ...report, occurredAt: receivedAt }] };
}
