import type { Reading } from "../../domain/report.ts";
import type { AttemptTerms } from "../provider.ts";

/**
 * For a provider that lets one reference carry several payments, so that the reference is no key. Says of each report
 * whether it belongs to the attempt that was asked about, in the terms by which answers are tied to attempts.
 */
export function tiedByReference(readings: Reading[], attempt: AttemptTerms | null): Reading[] {
  if (!attempt) return readings;
  return readings.map((reading) => {
    if (reading.kind === "alert" || !reading.transactionId) return reading;
    // A report that names nothing is taken to be the attempt's. Under its own id, a stranger cannot be.
    if (!reading.reference) return { ...reading, providerRef: reading.transactionId };
    return attempt.followed && reading.reference === attempt.providerRef ? { ...reading, reference: null } : reading;
  });
}
