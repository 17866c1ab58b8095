import type { Callback, Connection, Verdict } from "../provider.ts";
import { jsonOrForm } from "../shared/body.ts";
import { unlessUnreadable, type Fields } from "../shared/fields.ts";
import { isDigestOf } from "../shared/secrets.ts";
import { hint, isSigned, PROVEN, rejected, SHA256_HEX } from "../shared/signatures.ts";
import { priceOf, REFUND } from "./read.ts";
import type { Settings } from "./settings.ts";

export function authenticate({ body }: Callback, { settings }: Connection<Settings>): Verdict {
  return unlessUnreadable(() => judge(jsonOrForm(body), settings)) ?? rejected("The body is not a PayTech event.");
}

function judge(event: Fields, { apiKey, apiSecret }: Settings): Verdict {
  const knowsKey = isDigestOf("sha256", event.looseText("api_key_sha256"), apiKey);
  const knowsSecret = isDigestOf("sha256", event.looseText("api_secret_sha256"), apiSecret);
  if (!knowsKey || !knowsSecret) return rejected("The hashes in the body are not those of apiKey and apiSecret.");

  const hmac = event.optionalText("hmac_compute");
  if (hmac !== null && !apiKey.some((key) => isSigned(SHA256_HEX, apiSecret, [signedText(event), "|", key], [hmac]))) {
    return rejected("hmac_compute does not match the price and the reference.");
  }
  // There is no lookup for a refund, so the secrets must do as proof.
  if (event.looseText("type_event") === REFUND) return PROVEN;
  return hint("PayTech signs neither the outcome nor the token.");
}

function signedText(event: Fields): string {
  if (event.looseText("type_event")?.startsWith("transfer_"))
    return `${event.text("amount")}|${event.text("id_transfer")}`;
  return `${priceOf(event)}|${event.optionalText("ref_command") ?? ""}`;
}
