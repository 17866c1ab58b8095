import { defineProvider } from "../provider.ts";
import { countryNamed } from "../shared/countries.ts";
import { fingerprint } from "../shared/readings.ts";
import { walletNumbers } from "../shared/setting-types.ts";
import { api, lookup, start } from "./api.ts";
import { authenticate } from "./authenticate.ts";
import { readCallback } from "./read.ts";
import { settings } from "./settings.ts";
import { airtelMoneyStatements } from "./statement.ts";

export const airtelMoney = defineProvider({
  id: "airtel-money",
  name: "Airtel Money",
  settings,
  // One application can hold a wallet in each of several countries.
  identities: ({ clientId, msisdn, country = "", currency = "" }) =>
    [clientId, msisdn].flatMap((name) => (name ? [fingerprint(`${country}:${currency}:${name}`)] : [])),
  timezone: ({ country }) => countryNamed(country)?.timezone ?? "UTC",
  currency: ({ currency }) => currency,
  currencies: ({ currency }) => (currency ? [currency] : undefined),
  merchantNumbers: walletNumbers,
  routes: ["collection"],
  authenticate,
  read: readCallback,
  api,
  start,
  lookup,
  statements: airtelMoneyStatements,
});
