import {
  defineProvider,
  fingerprint,
  hint,
  isOneOf,
  isSigned,
  PROVEN,
  rejected,
  unlessUnreadable,
  type Callback,
  type Connection,
  type Scheme,
  type Verdict,
} from "../public.ts";
import { listing } from "./listing.ts";
import { lookup } from "./lookup.ts";
import { isV4Charge, readCallback } from "./read.ts";
import { settings, type Settings } from "./settings.ts";
import { start } from "./start.ts";

const SCHEME: Scheme = { hash: "sha256", encoding: "base64" };

export const flutterwave = defineProvider({
  id: "flutterwave",
  name: "Flutterwave",
  experimental: true,
  settings,
  // Two businesses may share a hash, since the merchant chooses it. The API key is unique.
  identities: ({ secretKey, secretHash }) => (secretKey ?? secretHash).map(fingerprint),
  currencies: ({ currency }) => currency,
  authenticate,
  // A card's token can charge it again.
  cutFields: ["token", "embedtoken", "customertoken"],
  read: readCallback,
  api: {
    baseUrl: () => "https://api.flutterwave.com",
    configured: ({ secretKey }) => secretKey !== undefined,
    headers: ({ secretKey }) => ({ authorization: `Bearer ${secretKey?.[0] ?? ""}` }),
    // Flutterwave gives up on a call after 28 seconds, and then answers.
    timeoutMs: 30_000,
    probe: { path: "/v3/transactions/verify_by_reference", query: { tx_ref: "probe" } },
  },
  start,
  lookup,
  listing,
});

function authenticate(callback: Callback, { settings: { secretHash, secretKey } }: Connection<Settings>): Verdict {
  const { body } = callback;
  const signature = callback.header("flutterwave-signature");
  if (signature && isSigned(SCHEME, secretHash, [body.bytes], [signature])) {
    // Anyone who has seen `verif-hash` can sign too, so a signature is proof only if no lookup is possible.
    const v4 = isV4Charge(unlessUnreadable(() => body.json.child("data").looseText("id")));
    return v4 && !secretKey ? PROVEN : hint("Flutterwave's signing key travels with its other callbacks.");
  }
  return isOneOf(callback.header("verif-hash"), secretHash) || isOneOf(signature, secretHash)
    ? hint("Flutterwave's secret hash does not cover the body.")
    : rejected("Neither verif-hash nor flutterwave-signature matches secretHash.");
}
