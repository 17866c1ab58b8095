import { PaidOnceError } from "../domain/errors.ts";
import { callbackPath, redactor, type Account, type AccountSettings } from "../providers/account.ts";
import { createApi, type Api } from "../providers/shared/client.ts";
import type { Engine } from "../booking/engine.ts";
import { sharedTokens } from "./tokens.ts";

export function connect(
  engine: Engine,
  account: AccountSettings,
  publicUrl: string | null,
  createdAt: number,
): Account {
  const { mode, clock, transport } = engine;
  const { provider, settings, baseUrl } = account;
  const api: Api =
    provider.api && baseUrl !== null
      ? createApi({
          description: provider.api,
          settings,
          baseUrl,
          tokens: sharedTokens(engine, account),
          transport,
          clock,
        })
      : { call: () => Promise.reject(takesCallbacksOnly(account)) };
  return {
    ...account,
    mode,
    api,
    createdAt,
    now: () => clock.now(),
    redact: redactor(account),
    callbackUrl(route, attemptId) {
      if (publicUrl !== null) return publicUrl + callbackPath(account, route, attemptId);
      throw new PaidOnceError("invalid_configuration", {
        detail: `publicUrl: ${provider.name} must be told where to send its callback.`,
        remedy: "Set publicUrl to the address at which providers reach this server.",
      });
    },
  };
}

export function takesCallbacksOnly({ name, provider }: AccountSettings): PaidOnceError {
  return new PaidOnceError("unsupported", {
    detail: `The account "${name}" only takes callbacks.`,
    remedy: provider.api ? `Give it the credentials for ${provider.name}'s API.` : undefined,
    field: "account",
  });
}
