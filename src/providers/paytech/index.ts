import { defineProvider } from "../provider.ts";
import { fingerprint } from "../shared/readings.ts";
import { api, CURRENCIES, lookup, start } from "./api.ts";
import { authenticate } from "./authenticate.ts";
import { readCallback } from "./read.ts";
import { settings } from "./settings.ts";

export const paytech = defineProvider({
  id: "paytech",
  name: "PayTech",
  settings,
  // Not the key's own digest, which is half of the password that callbacks carry.
  identities: ({ apiKey }) => apiKey.map((key) => fingerprint(`merchant:${key}`)),
  timezone: () => "Africa/Dakar",
  currencies: () => CURRENCIES,
  traits: { followsTransactionIds: true },
  authenticate,
  cutFields: ["api_key_sha256", "api_secret_sha256"],
  read: readCallback,
  acknowledge: () => ({ contentType: "text/plain", body: "OK" }),
  api,
  start,
  lookup,
});
