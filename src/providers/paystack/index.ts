import { defineProvider } from "../provider.ts";
import { fingerprint } from "../shared/readings.ts";
import { authenticate } from "./authenticate.ts";
import { listing } from "./listing.ts";
import { lookup } from "./lookup.ts";
import { readCallback } from "./read.ts";
import { settings } from "./settings.ts";
import { CURRENCIES, start } from "./start.ts";
import { paystackStatements } from "./statement.ts";

export const paystack = defineProvider({
  id: "paystack",
  name: "Paystack",
  settings,
  identities: ({ secretKey, webhookSecret }) => [...secretKey, ...(webhookSecret ?? [])].map(fingerprint),
  currencies: () => [...CURRENCIES.keys()],
  allowIps: ["52.31.139.75", "52.49.173.169", "52.214.14.220"],
  authenticate,
  // It can charge the card again.
  cutFields: ["authorization_code"],
  read: readCallback,
  api: {
    baseUrl: () => "https://api.paystack.co",
    configured: () => true,
    headers: ({ secretKey }) => ({ authorization: `Bearer ${secretKey[0]}` }),
    // "Currency not supported by merchant" comes with 403, and is no fault of the key.
    unauthorized: ({ status, text }) => status === 401 || (status === 403 && !/currency/i.test(text)),
    callsPerMinute: () => 300,
    probe: { path: "/transaction", query: { perPage: "1" } },
  },
  start,
  lookup,
  listing,
  statements: paystackStatements,
});
