// Notices a listing that answers, but lacks payments that are known to exist.
import { keysOf, paymentKeysIn } from "../../domain/keys.ts";
import type { Payment } from "../../domain/records.ts";
import type { Reading } from "../../domain/report.ts";
import { MINUTE, type Window } from "../../domain/time.ts";
import type { Engine } from "../../booking/engine.ts";
import { addFailure, clearFailures } from "../../store/records/failures.ts";
import { samplePayments } from "../../store/records/payment-samples.ts";
import type { ProviderClient } from "../provider-client.ts";

/** A listing may take this long to show a payment. */
const LISTING_DELAY_MS = 30 * MINUTE;
const SAMPLE_SIZE = 20;

export interface ListingCheck {
  see(page: Reading[]): void;
  /** Call it only if the whole window was listed. */
  finish(): Promise<void>;
}

/** For a sweep that reads the provider's whole overlap. `checkedAt` is when the previous such sweep began. */
export async function beginListingCheck(
  { store }: Engine,
  { account, origin }: ProviderClient,
  { from, to, checkedAt }: Window & { checkedAt: number },
): Promise<ListingCheck> {
  const window = { from, to: to - LISTING_DELAY_MS, limit: SAMPLE_SIZE };
  const sample = await samplePayments(store, account.name, "expectedInListing", window);
  let unseen = sample;
  // Older payments have been counted before. They may also be listed by a creation time that is outside the window.
  const isNew = ({ paidAt }: Payment): boolean => paidAt >= checkedAt - LISTING_DELAY_MS;
  return {
    see(page) {
      const listed = new Set(
        page.flatMap((row) => (row.kind === "alert" ? `transaction:${row.transactionId}` : paymentKeysIn(row))),
      );
      unseen = unseen.filter((payment) => !keysOf(payment).some((key) => listed.has(key)));
    },
    async finish() {
      const key = { origin, kind: "payments_not_shown", activity: "list payments" } as const;
      const missing = unseen.filter(isNew);
      const [latest, earliest] = [missing[0], missing.at(-1)];
      if (latest && earliest) {
        const reason = `The listing lacks ${latest.transactionId ?? latest.providerRef}, for example.`;
        const times = { firstAt: earliest.paidAt, lastAt: latest.paidAt };
        await addFailure(store, { ...key, ...times, count: missing.length, reason });
      } else if (sample.some(isNew) || (sample.length > 0 && unseen.length === 0)) {
        await clearFailures(store, key, [key.kind]);
      }
    },
  };
}
