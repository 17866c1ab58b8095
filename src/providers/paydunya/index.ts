import { defineProvider, fingerprint, hint, isDigestOf, rejected, unlessUnreadable } from "../public.ts";
import { api, lookup, start } from "./api.ts";
import { dataOf, readCallback } from "./read.ts";
import { settings } from "./settings.ts";

export const paydunya = defineProvider({
  id: "paydunya",
  name: "PayDunya",
  experimental: true,
  settings,
  currency: ({ currency }) => currency,
  currencies: ({ currency }) => [currency],
  identities: ({ masterKey }) => masterKey.map(fingerprint),
  timezone: ({ currency }) => (currency === "XAF" ? "Africa/Douala" : "Africa/Dakar"),
  traits: { followsTransactionIds: true },
  authenticate({ body }, { settings: { masterKey } }) {
    const hash = unlessUnreadable(() => dataOf(body).looseText("hash"));
    return isDigestOf("sha512", hash, masterKey)
      ? hint("PayDunya's hash does not cover the body.")
      : rejected("The hash in the body is not that of masterKey.");
  },
  // The callback's URL is echoed, with any secret in it.
  cutFields: ["hash", "callback_url"],
  read: readCallback,
  api,
  start,
  lookup,
});
