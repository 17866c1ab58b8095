import { defineProvider, type Callback, type Connection, type Verdict } from "../provider.ts";
import { fingerprint } from "../shared/readings.ts";
import { isOneOf } from "../shared/secrets.ts";
import { hint, judgeTimestamped, rejected, SHA256_HEX, sign } from "../shared/signatures.ts";
import { unixSeconds } from "../shared/times.ts";
import { listing } from "./listing.ts";
import { lookup } from "./lookup.ts";
import { readCallback } from "./read.ts";
import { settings, type Settings } from "./settings.ts";
import { CURRENCIES, start } from "./start.ts";
import { waveStatements } from "./statement.ts";

const HEADER = "wave-signature";

export const wave = defineProvider({
  id: "wave",
  name: "Wave",
  settings,
  identities: ({ webhookSecret, apiKey }) => [...webhookSecret, ...(apiKey ?? [])].map(fingerprint),
  // prettier-ignore
  allowIps: [
    "104.155.43.220", "34.140.23.175", "34.22.138.147", "34.76.157.22", "34.78.253.137", "34.79.119.200",
    "35.189.207.30", "35.195.255.192", "35.205.122.113", "35.205.190.121", "35.233.61.130", "35.240.61.196",
    "35.240.75.65", "35.241.190.127", "35.241.219.1",
  ],
  currencies: () => CURRENCIES,
  traits: { spellsIdsDifferently: true },
  authenticate,
  read: readCallback,
  api: {
    baseUrl: () => "https://api.wave.com",
    configured: ({ apiKey }) => apiKey !== undefined,
    headers,
    callsPerMinute: () => 120,
    probe: { path: "/v1/checkout/sessions/search", query: { client_reference: "paidonce-doctor" } },
  },
  start,
  lookup,
  listing,
  statements: waveStatements,
});

function headers({ apiKey, signingSecret }: Settings, call: { body: string; now: number }): Record<string, string> {
  const authorization = `Bearer ${apiKey?.[0]}`;
  if (!signingSecret) return { authorization };
  const seconds = unixSeconds(call.now);
  return { authorization, [HEADER]: `t=${seconds},v1=${sign(SHA256_HEX, signingSecret[0], [seconds, call.body])}` };
}

function authenticate(callback: Callback, account: Connection<Settings>): Verdict {
  const secrets = account.settings.webhookSecret;
  const header = callback.header(HEADER);
  const authorization = callback.header("authorization");
  if (header || !authorization) {
    return judgeTimestamped({ name: HEADER, header, secrets, bytes: callback.body.bytes }, "", account.now());
  }
  return isOneOf(/^Bearer (.+)$/i.exec(authorization)?.[1], secrets)
    ? hint("Wave's shared secret does not cover the body.")
    : rejected("The authorization header holds no configured secret.");
}
