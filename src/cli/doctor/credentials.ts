import { messageOf } from "../../domain/errors.ts";
import type { Account } from "../../providers/account.ts";
import { NoAnswer } from "../../providers/shared/failures.ts";
import type { Finding } from "./finding.ts";

export async function checkCredentials(account: Account): Promise<Finding> {
  const { name, provider, baseUrl, mode, api } = account;
  const about = { check: "credentials", account: name };
  const unchecked = (detail: string): Finding => ({ ...about, status: "unchecked", detail });
  if (!provider.api) return unchecked("It takes callbacks only, and only a callback can prove its secret.");
  if (baseUrl === null) return unchecked("It has no API keys, so nothing can find a payment whose callback is lost.");
  const { probe, token } = provider.api;
  if (!probe && !token) return unchecked(`${provider.name} has no harmless call that would prove them.`);
  const { host } = new URL(baseUrl);
  try {
    if (probe) {
      // A probe may ask for a payment that does not exist, so a 404 proves the credentials as well as a 200.
      const reply = await api.call(typeof probe === "function" ? probe(mode) : probe);
      if (reply.status >= 500 || !reply.optionalJson) throw reply.unexpected();
    } else await api.renewToken?.();
    return { ...about, status: "ok", detail: `${provider.name} at ${host} accepts them.` };
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    const detail = account.redact(messageOf(error));
    if (error.trouble === "throttled") return unchecked(detail);
    const remedy =
      error.trouble === "unauthorized"
        ? `Copy the keys of accounts.${name} again from ${provider.name}'s portal, and check that they are for ${mode} mode. If they are, ask it to enable this product and allow this server's address.`
        : `Check that this machine can reach ${host}, and accounts.${name}.baseUrl if it is set.`;
    return { ...about, status: "problem", detail, remedy };
  }
}
