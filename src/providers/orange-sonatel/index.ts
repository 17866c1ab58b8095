import { defineProvider } from "../provider.ts";
import { walletNumbers } from "../shared/setting-types.ts";
import { hint } from "../shared/signatures.ts";
import { api, register, start } from "./api.ts";
import { readCallback } from "./read.ts";
import { listing, lookup } from "./search.ts";
import { settings } from "./settings.ts";
import { orangeMoneyStatements } from "./statement.ts";

export const orangeSonatel = defineProvider({
  id: "orange-sonatel",
  name: "Orange Money Senegal (Sonatel)",
  settings,
  identities: ({ merchantCode }) => (merchantCode ? [merchantCode] : []),
  timezone: () => "Africa/Dakar",
  currency: () => "XOF",
  currencies: () => ["XOF"],
  merchantNumbers: walletNumbers,
  routes: ["collection"],
  // Sonatel never resends after a 4xx, and neither its key nor its signature comes with every callback.
  authenticate: () => hint("Sonatel's callbacks are not reliably signed."),
  read: readCallback,
  api,
  start,
  lookup,
  listing,
  register,
  statements: orangeMoneyStatements,
});
