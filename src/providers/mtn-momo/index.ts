import { defineProvider } from "../provider.ts";
import { fingerprint } from "../shared/readings.ts";
import { walletNumbers } from "../shared/setting-types.ts";
import { hint } from "../shared/signatures.ts";
import { api, lookup, start } from "./api.ts";
import { readCallback } from "./read.ts";
import { currenciesOf, marketOf, settings } from "./settings.ts";
import { mtnMomoStatements } from "./statement.ts";

export const mtnMomo = defineProvider({
  id: "mtn-momo",
  name: "MTN MoMo",
  settings,
  identities: ({ apiUser, subscriptionKey = [], targetEnvironment = "", msisdn }) => [
    // One subscription can serve several wallets, so it names the merchant only where no API user does.
    ...(apiUser ? [apiUser] : subscriptionKey.map((key) => `${targetEnvironment}:${key}`)).map(fingerprint),
    ...walletNumbers({ msisdn }),
  ],
  timezone: (account) => marketOf(account)?.timezone ?? "UTC",
  currency: (keys) => marketOf(keys)?.currency,
  currencies: currenciesOf,
  idFormats: [
    { description: "a financial transaction id, which is all digits", pattern: /^\d+$/, alphanumeric: true },
    { description: "the UUID of the request", pattern: /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i },
  ],
  merchantNumbers: walletNumbers,
  routes: ["collection"],
  authenticate: () => hint("MTN signs nothing."),
  read: readCallback,
  api,
  start,
  lookup,
  statements: mtnMomoStatements,
});
