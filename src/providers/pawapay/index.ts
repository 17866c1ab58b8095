import { defineProvider, fingerprint } from "../public.ts";
import { authenticate } from "./authenticate.ts";
import { lookup } from "./lookup.ts";
import { readCallback } from "./read.ts";
import { settings } from "./settings.ts";
import { start } from "./start.ts";
import { pawapayStatements } from "./statement.ts";

export const pawapay = defineProvider({
  id: "pawapay",
  name: "pawaPay",
  experimental: true,
  settings,
  identities: ({ apiToken = [] }) => apiToken.map(fingerprint),
  // The last is the sandbox's.
  // prettier-ignore
  allowIps: [
    "18.192.208.15", "18.195.113.136", "3.72.212.107", "54.73.125.42", "54.155.38.214", "54.73.130.113", "3.64.89.224",
  ],
  routes: ["collection"],
  traits: { followsTransactionIds: true },
  authenticate,
  read: readCallback,
  api: {
    baseUrl: (_, mode) => `https://api.${mode === "live" ? "" : "sandbox."}pawapay.io`,
    configured: ({ apiToken }) => apiToken !== undefined,
    headers: ({ apiToken }) => ({ authorization: `Bearer ${apiToken?.[0] ?? ""}` }),
    probe: { path: "/v2/active-conf" },
  },
  start,
  lookup,
  statements: pawapayStatements,
});
