import type { Config } from "../../config/config.ts";
import { invalidConfiguration } from "../../config/faults.ts";
import { messageOf, PaidOnceError } from "../../domain/errors.ts";
import { callbackPath, routesOf } from "../../providers/account.ts";
import { usageError, type Action, type GlobalOptions, type Printed } from "../command.ts";
import { checkedConfig, withApp } from "../open.ts";
import { table } from "../output.ts";

export const action: Action<{ register?: boolean; phone?: string }> = async (options, name?: string) => {
  if (options.register) return register(options, name);
  const config = await checkedConfig(options);
  const accounts = config.accounts.filter((account) => name === undefined || account.name === name);
  if (name !== undefined && accounts.length === 0)
    throw new PaidOnceError("account_not_found", { detail: `No account is named "${name}".` });
  const data = accounts.flatMap((account) =>
    routesOf(account.provider).map((route) => ({
      account: account.name,
      provider: account.provider.id,
      route: account.urlSecrets ? route : null,
      url: baseOf(config) + callbackPath(account, route),
    })),
  );
  return { json: { data }, lines: table(data, "No account is configured.") };
};

function baseOf({ publicUrl, mode, listen }: Config): string {
  if (publicUrl === null && mode === "live")
    throw invalidConfiguration("publicUrl", "is missing", "Set it to this server's https address.");
  return publicUrl ?? `http://${listen.host}:${listen.port}`;
}

function register(options: GlobalOptions & { phone?: string }, name: string | undefined): Promise<Printed> {
  // A live M-Pesa registration can be made only once, and replaces whoever had the callbacks before.
  if (name === undefined) throw usageError("--register needs the account's name.");
  return withApp(options, async (app) => {
    const { account } = app.client(name);
    if (!account.provider.register) {
      throw new PaidOnceError("unsupported", {
        detail: `${account.provider.name} has no API for this.`,
        remedy: "Enter the URL in its portal.",
      });
    }
    const registered = await account.provider.register(account, { phone: options.phone }).catch((error: unknown) => {
      throw error instanceof PaidOnceError
        ? error
        : new PaidOnceError("provider_refused", { detail: account.redact(messageOf(error)) });
    });
    return { json: { account: name, registered }, lines: registered };
  });
}
