import { defineProvider } from "../provider.ts";
import { unlessUnreadable } from "../shared/fields.ts";
import { fingerprint } from "../shared/readings.ts";
import { hint, judgeTimestamped } from "../shared/signatures.ts";
import { invoiceHint } from "./invoices.ts";
import { listing } from "./listing.ts";
import { lookup } from "./lookup.ts";
import { readCallback } from "./read.ts";
import { settings } from "./settings.ts";
import { start } from "./start.ts";
import { stripeStatements } from "./statement.ts";

const HEADER = "stripe-signature";
const API_VERSION = "2026-07-29.dahlia";

export const stripe = defineProvider({
  id: "stripe",
  name: "Stripe",
  settings,
  identities: ({ webhookSecret, secretKey }) => [...webhookSecret, ...(secretKey ?? [])].map(fingerprint),
  // prettier-ignore
  allowIps: [
    "3.18.12.63", "3.69.109.8", "3.120.168.93", "3.130.192.231", "13.235.14.237", "13.235.122.149", "18.211.135.69",
    "35.154.171.200", "35.157.207.129", "52.15.183.38", "54.88.130.119", "54.88.130.237", "54.187.174.169",
    "54.187.205.235", "54.187.216.72",
  ],
  traits: { followsTransactionIds: true },
  authenticate(callback, account) {
    const secrets = account.settings.webhookSecret;
    const signed = { name: HEADER, header: callback.header(HEADER), secrets, bytes: callback.body.bytes };
    const verdict = judgeTimestamped(signed, ".", account.now());
    if (verdict.trust !== "proven" || !account.settings.secretKey) return verdict;
    const needsLookup = unlessUnreadable(() => invoiceHint(callback.body.json));
    return needsLookup ? hint("The event tells of a paid invoice, but does not name its PaymentIntent.") : verdict;
  },
  idFormats: [
    { description: "an id with its prefix, such as pi_ for a payment or re_ for a refund", pattern: /^[a-z]+_\w+$/i },
  ],
  cutFields: ["client_secret"],
  read: readCallback,
  api: {
    baseUrl: () => "https://api.stripe.com",
    configured: ({ secretKey }) => secretKey !== undefined,
    headers: ({ secretKey }) => ({ authorization: `Bearer ${secretKey?.[0]}`, "stripe-version": API_VERSION }),
    // Well under Stripe's limits, which the shop's own calls share.
    callsPerMinute: (mode) => (mode === "live" ? 1200 : 300),
    probe: { path: "/v1/payment_intents", query: { limit: "1" } },
  },
  start,
  lookup,
  listing,
  statements: stripeStatements,
});
