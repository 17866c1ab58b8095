import { PaidOnceError } from "../../domain/errors.ts";
import type { Mode } from "../../domain/report.ts";
import type { Connection } from "../provider.ts";
import type { ApiReply } from "../shared/client.ts";
import { Refusal } from "../shared/failures.ts";
import type { Settings } from "./settings.ts";

const BANNED_WORD = /m-?pesa|safaricom|exe|cmd|sql|query/i;
const NOT_PUBLIC = /^(?:localhost|127\..*|\[::1\])$|(?:^|\.)(?:ngrok|ngrok-free|mockbin|requestbin)\./;

/** The reason never quotes the URL, which holds the secret. */
export function refuseUrl(url: string, mode: Mode): string | null {
  if (mode === "test") return null;
  const [word] = BANNED_WORD.exec(url) ?? [];
  if (word)
    return `M-Pesa refuses a URL that spells "${word.toLowerCase()}". Check publicUrl, the account's name and urlSecret.`;
  const { protocol, hostname } = new URL(url);
  return protocol === "https:" && !NOT_PUBLIC.test(hostname)
    ? null
    : "M-Pesa calls only public https URLs, and no tunnels.";
}

export async function register(account: Connection<Settings>, { phone }: { phone?: string }): Promise<string[]> {
  const nominated = phone === undefined ? null : await nominatedNumber(phone);
  const urls = await registerUrls(account);
  if (nominated === null) return [urls, "Pull: not registered. It needs the phone number on the shortcode's records."];
  return [urls, await registerPull(account, nominated)];
}

async function registerUrls(account: Connection<Settings>): Promise<string> {
  const reply = await account.api.call({
    path: "/mpesa/c2b/v2/registerurl",
    json: {
      ShortCode: account.settings.shortCode,
      // If our validation URL does not answer, the payment goes ahead.
      ResponseType: "Completed",
      ConfirmationURL: account.callbackUrl("c2b-confirmation"),
      ValidationURL: account.callbackUrl("c2b-validation"),
    },
  });
  if (reply.ok && /^0+$/.test(reply.json.looseText("ResponseCode") ?? "")) return "C2B: the URLs are registered.";
  const refusal = refusalIn(reply, "C2B", account.settings);
  if (!/already registered/i.test(refusal.message)) throw refusal;
  return "C2B: URLs were registered before, and are unchanged. To replace them, delete them in the Daraja portal first.";
}

async function registerPull(account: Connection<Settings>, phone: string): Promise<string> {
  const reply = await account.api.call({
    path: "/pulltransactions/v1/register",
    json: {
      ShortCode: account.settings.shortCode,
      RequestType: "Pull",
      NominatedNumber: phone,
      // Required, but what is sent there is not documented, so it gets the route that books nothing.
      CallBackURL: account.callbackUrl("timeout"),
    },
  });
  const status = responseField(reply, "Status");
  if (status === "1000") return "Pull: registered.";
  if (status === "1001") return "Pull: registered before.";
  throw refusalIn(reply, "Pull", account.settings);
}

async function nominatedNumber(typed: string): Promise<string> {
  const { readPhone } = await import("../shared/phone.ts");
  const phone = readPhone(typed, "KE");
  if (/^254[17]\d{8}$/.test(phone)) return phone;
  throw new PaidOnceError("invalid_phone", { detail: "Pull needs a Kenyan mobile number.", field: "phone" });
}

/** Daraja's documents write `ResponseStatus`, but Pull's real replies have `Response Status`. */
function responseField({ json }: ApiReply, name: string): string | null {
  return json.looseText(`Response ${name}`) ?? json.looseText(`Response${name}`);
}

function refusalIn(reply: ApiReply, what: string, { urlSecret }: Settings): Refusal {
  const { json } = reply;
  const said = json.looseText("errorMessage") ?? responseField(reply, "Description") ?? "It gave no reason.";
  const reason = said.replaceAll(urlSecret[0], "…");
  return new Refusal(`M-Pesa refused to register ${what}: ${reason}`, json.looseText("errorCode"));
}
