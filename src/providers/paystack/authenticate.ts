import { MINUTE, SECOND } from "../../domain/time.ts";
import type { Callback, Connection, Verdict } from "../provider.ts";
import { hint, isSigned, judgeSignature, PROVEN, rejected, type Scheme } from "../shared/signatures.ts";
import type { Settings } from "./settings.ts";

const OLD_HEADER = "x-paystack-signature";
const NEW_HEADER = "paystack-signature";
const SCHEME: Scheme = { hash: "sha512", encoding: "hex" };
const TOLERANCE_MS = 5 * MINUTE;

/** Either header will do. A callback can have both, and an account may know the secret of only one. */
export function authenticate(callback: Callback, account: Connection<Settings>): Verdict {
  const { secretKey, webhookSecret } = account.settings;
  const { bytes } = callback.body;
  const old = judgeSignature(
    { name: OLD_HEADER, header: callback.header(OLD_HEADER), secrets: secretKey, bytes },
    SCHEME,
  );
  const header = callback.header(NEW_HEADER);
  if (old.trust === "proven" || !header) return old;
  if (!webhookSecret) return rejected(`The callback has ${NEW_HEADER}, but the account has no webhookSecret.`);

  // t=SECONDS,v1=whk_ID:HEX[,v1=…]
  const items = header.split(",").map((item) => item.trim());
  const seconds = items.find((item) => /^t=\d{1,12}$/.test(item))?.slice(2);
  const signatures = items.filter((item) => item.startsWith("v1=")).map((item) => item.slice(item.indexOf(":") + 1));
  if (!seconds || !isSigned(SCHEME, webhookSecret, [`${seconds}.`, bytes], signatures)) {
    return rejected(`${NEW_HEADER} does not match the body under any webhookSecret.`);
  }
  if (Math.abs(account.now() - Number(seconds) * SECOND) <= TOLERANCE_MS) return PROVEN;
  return hint("The signature is right, but its time is more than 5 minutes from ours.");
}
