import { orangeMoneyStatements } from "../orange-sonatel/statement.ts";
import { defineProvider } from "../provider.ts";
import { countryNamed } from "../shared/countries.ts";
import { fingerprint } from "../shared/readings.ts";
import { walletNumbers } from "../shared/setting-types.ts";
import { hint } from "../shared/signatures.ts";
import { api, lookup, start, URL_LENGTH } from "./api.ts";
import { readCallback } from "./read.ts";
import { currencyOf, SANDBOX, settings } from "./settings.ts";

/** A slash and an attempt's code. */
const ATTEMPT_SUFFIX_LENGTH = 13;

export const orangeWebpay = defineProvider({
  id: "orange-webpay",
  name: "Orange Money WebPay",
  settings,
  identities: ({ merchantKey = [], country = "" }) => merchantKey.map((key) => fingerprint(`${country}:${key}`)),
  timezone: ({ country }) => countryNamed(country)?.timezone ?? "UTC",
  currency: (keys) => (keys.country === SANDBOX.country ? undefined : currencyOf(keys)),
  currencies(keys) {
    const currency = currencyOf(keys);
    return currency === undefined || keys.country === SANDBOX.country ? undefined : [currency];
  },
  merchantNumbers: walletNumbers,
  routes: ["collection"],
  refuseUrl(url) {
    const length = url.length + (url.endsWith("/collection") ? ATTEMPT_SUFFIX_LENGTH : 0);
    if (length <= URL_LENGTH) return null;
    return `WebPay takes URLs of up to ${URL_LENGTH} characters, and with an attempt's code this one has ${length}.`;
  },
  authenticate: () => hint("WebPay signs nothing."),
  cutFields: ["notif_token", "pay_token"],
  read: readCallback,
  api,
  start,
  lookup,
  statements: orangeMoneyStatements,
});
