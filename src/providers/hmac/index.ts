import { defineProvider } from "../provider.ts";
import { fingerprint } from "../shared/readings.ts";
import { judgeSignature } from "../shared/signatures.ts";
import { readCallback } from "./read.ts";
import { settings } from "./settings.ts";

/** Any sender that signs its raw JSON body. */
export const hmac = defineProvider({
  id: "hmac",
  name: "Signed webhook",
  settings,
  currency: ({ currency }) => currency,
  identities: ({ secret }) => secret.map(fingerprint),
  authenticate(callback, account) {
    const { header: name, secret: secrets, prefix } = account.settings;
    const signed = { name, header: callback.header(name), secrets, bytes: callback.body.bytes };
    return judgeSignature(signed, account.settings, prefix);
  },
  read: readCallback,
});
