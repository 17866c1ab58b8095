// Settings that are well formed, but would let money be forged, overheard or missed.
import { newAttemptCode } from "../domain/attempt-code.ts";
import type { Mode } from "../domain/report.ts";
import { callbackPath, routesOf, type AccountSettings } from "../providers/account.ts";
import { isLoopback } from "../runtime/addresses.ts";
import { invalidConfiguration } from "./faults.ts";

const SHORTEST_LIVE_SECRET = 16;

export interface ServerSettings {
  mode: Mode;
  publicUrl: string | null;
  trustProxy: string[] | undefined;
}

export function refuseUnsafePublicUrl(publicUrl: string, mode: Mode): void {
  if (mode === "live" && !isHttps(publicUrl)) throw invalidConfiguration("publicUrl", "must be https in live mode");
  if (!isSecure(publicUrl)) throw invalidConfiguration("publicUrl", "must be https, or http on loopback");
}

export function refuseShortSecrets(path: string, secrets: readonly string[], mode: Mode): void {
  if (mode === "test" || secrets.every((secret) => secret.length >= SHORTEST_LIVE_SECRET)) return;
  throw invalidConfiguration(
    path,
    `must have at least ${SHORTEST_LIVE_SECRET} characters in live mode`,
    "Make one with `openssl rand -hex 16`.",
  );
}

export function refuseUnsafeAccount(account: AccountSettings, { mode, publicUrl, trustProxy }: ServerSettings): void {
  const { name, provider, settings, urlSecrets, baseUrl } = account;
  const path = `accounts.${name}`;
  if (provider.routes && !urlSecrets)
    throw invalidConfiguration(
      `${path}.urlSecret`,
      "is missing",
      `${provider.name} signs nothing, so its URL must be secret.`,
    );
  if (baseUrl === null && provider.api?.configured(settings)) {
    throw invalidConfiguration(
      `${path}.baseUrl`,
      "is missing",
      `${provider.name} has no single host: set the one in your contract.`,
    );
  }
  refuseShortSecrets(`${path}.urlSecret`, urlSecrets ?? [], mode);
  if (mode === "live" && baseUrl !== null && !isSecure(baseUrl))
    throw invalidConfiguration(`${path}.baseUrl`, "must be https in live mode");
  if (mode === "live" && account.allowIps && !trustProxy) {
    throw invalidConfiguration(
      "trustProxy",
      `must be stated in live mode, since "${name}" has an address list`,
      "List your proxies' addresses, or write [] if there are none.",
    );
  }
  if (publicUrl === null) return;
  const sampleCode = newAttemptCode(() => 0);
  for (const route of routesOf(provider)) {
    const refusal = provider.refuseUrl?.(publicUrl + callbackPath(account, route, sampleCode), mode);
    if (refusal)
      throw invalidConfiguration(
        path,
        `${provider.name} would refuse its callback URL: ${refusal.replace(/\.$/, "")}`,
        "Change publicUrl, the account's name or its urlSecret.",
      );
  }
}

function isSecure(url: string): boolean {
  return isHttps(url) || isLoopback(url);
}

function isHttps(url: string): boolean {
  return url.startsWith("https:");
}
