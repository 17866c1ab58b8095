import { constants, createHash, verify, type KeyObject, type SigningOptions } from "node:crypto";
import type { VerifyingKey } from "http-message-signatures";
import { hint, NoAnswer, rejected, unlessUnreadable, type Callback, type Connection, type Verdict } from "../public.ts";
import { publicKey } from "./public-keys.ts";
import type { Settings } from "./settings.ts";

// pawaPay sends DER, where RFC 9421 has the two numbers side by side.
const ECDSA: SigningOptions[] = [{ dsaEncoding: "der" }, { dsaEncoding: "ieee-p1363" }];
const ALGORITHMS = new Map<string, { hash: string; forms: SigningOptions[] }>([
  ["ecdsa-p256-sha256", { hash: "sha256", forms: ECDSA }],
  ["ecdsa-p384-sha384", { hash: "sha384", forms: ECDSA }],
  ["rsa-v1_5-sha256", { hash: "sha256", forms: [{ padding: constants.RSA_PKCS1_PADDING }] }],
  ["rsa-pss-sha512", { hash: "sha512", forms: [{ padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 64 }] }],
]);

/** Even a good signature is a hint: the key is pawaPay's, not the merchant's, and the body names no merchant. */
export async function authenticate(callback: Callback, account: Connection<Settings>): Promise<Verdict> {
  const { apiToken, signedCallbacks } = account.settings;
  if (!callback.header("signature") && !callback.header("signature-input")) {
    return signedCallbacks ? rejected("The signature header is missing.") : hint("The callback is not signed.");
  }
  if (!digestMatches(callback)) return rejected("content-digest does not match the body.");
  if (!apiToken || !callback.publicUrl) return hint("The signature cannot be checked without apiToken and publicUrl.");
  return (await signatureMatches(callback, callback.publicUrl, account))
    ? hint("pawaPay signs for all its merchants alike.")
    : rejected("The signature is not pawaPay's for this body and URL. Check publicUrl.");
}

function digestMatches(callback: Callback): boolean {
  const given = (callback.header("content-digest") ?? "").split(",").map((item) => item.trim());
  return ["512", "256"].some((bits) =>
    given.includes(`sha-${bits}=:${createHash(`sha${bits}`).update(callback.body.bytes).digest("base64")}:`),
  );
}

let signatures: Promise<Pick<typeof import("http-message-signatures"), "httpbis">> | undefined;

async function signatureMatches(callback: Callback, url: string, account: Connection<Settings>): Promise<boolean> {
  const { httpbis } = await (signatures ??= import("http-message-signatures"));
  const header = (name: string): string => callback.header(name)?.trim() ?? "";
  try {
    const verified = await httpbis.verifyMessage(
      {
        async keyLookup({ keyid, alg = "" }) {
          const key = keyid === undefined ? null : await publicKey(keyid, account);
          return key && verifier(key, alg);
        },
        componentParser: (name) => (name.startsWith("@") ? null : [header(name)]),
        requiredFields: ["content-digest", "@authority", "@path"],
        // A late callback is a hint like any other, so its age does not matter.
        tolerance: Infinity,
      },
      {
        method: callback.method,
        url,
        headers: { signature: header("signature"), "signature-input": header("signature-input") },
      },
    );
    return verified === true;
  } catch (error) {
    if (error instanceof NoAnswer) throw error;
    return false;
  }
}

function verifier(key: KeyObject, algorithm: string): VerifyingKey {
  const { hash, forms = [] } = ALGORITHMS.get(algorithm) ?? {};
  return {
    verify: (data, signature) =>
      Promise.resolve(forms.some((form) => unlessUnreadable(() => verify(hash, data, { key, ...form }, signature)))),
  };
}
