import { z } from "zod";
import { digest } from "../domain/digest.ts";
import { PaidOnceError } from "../domain/errors.ts";
import { isTimezone } from "../domain/time.ts";
import type { AccountSettings } from "../providers/account.ts";
import { BUILT_IN_PROVIDERS } from "../providers/index.ts";
import type { Provider } from "../providers/provider.ts";
import { isSecretSchema } from "../providers/shared/secrets.ts";
import { statementLayoutSchema } from "../statements/layout.ts";
import { AddressList, LOOPBACK } from "../runtime/addresses.ts";
import { settingsFrom } from "./faults.ts";
import { refuseUnsafeAccount, type ServerSettings } from "./safety.ts";
import { addresses, instant, webUrl, wholeNumber } from "./values.ts";

const DEFAULT_CALLS_PER_MINUTE = 120;

const CLAIMS = 'must be all, attempts, or { prefix: "shop-" }';
export const commonSchema = z.object({
  baseUrl: webUrl.optional(),
  allowIps: addresses.optional(),
  timezone: z.string().refine(isTimezone, "must be a time zone such as Africa/Nairobi").optional(),
  since: z.union([instant, z.iso.date()], { error: "must be a date, or an ISO 8601 time with its zone" }).optional(),
  claims: z
    .union([z.enum(["all", "attempts"]), z.strictObject({ prefix: z.string().min(1) })], { error: CLAIMS })
    .default("all"),
  walkIns: z.enum(["case", "sales"], { error: "must be case or sales" }).default("case"),
  callsPerMinute: wholeNumber(1, 1_000_000).optional(),
  statements: z.array(statementLayoutSchema).default([]),
});

export function providerNamed(id: unknown, path = "provider"): Provider {
  const provider = BUILT_IN_PROVIDERS.find((builtIn) => builtIn.id === id);
  if (provider) return provider;
  throw new PaidOnceError("unknown_provider", {
    detail: `${path}: ${id === undefined ? "is missing" : "is not a provider that we know"}.`,
    remedy: `Use one of: ${BUILT_IN_PROVIDERS.map((builtIn) => builtIn.id).join(", ")}.`,
    field: path,
  });
}

export async function accountFrom(
  name: string,
  given: Record<string, unknown>,
  server: ServerSettings,
): Promise<AccountSettings> {
  const { mode, trustProxy } = server;
  const path = ["accounts", name];
  const isDefined = typeof given.provider === "object" && given.provider !== null && "authenticate" in given.provider;
  const provider = isDefined
    ? (given.provider as Provider)
    : providerNamed(given.provider, `accounts.${name}.provider`);
  const shape: Record<string, z.ZodType> = provider.settings instanceof z.ZodObject ? provider.settings.shape : {};
  const known = [...Object.keys(shape), ...Object.keys(commonSchema.shape)];
  // `walkIns` stays out of the fingerprint: changing it must not have held callbacks authenticated again.
  const { walkIns, ...common } = settingsFrom(commonSchema, given, path, known);
  const own = Object.fromEntries(
    Object.entries(given).filter(([key]) => key !== "provider" && !Object.hasOwn(commonSchema.shape, key)),
  );
  const settings = settingsFrom(provider.settings, own, path, known) as Record<string, string[] | undefined>;

  const { api } = provider;
  const timezone = common.timezone ?? provider.timezone?.(settings) ?? "UTC";
  const published = provider.allowIps?.length ? [...provider.allowIps, ...(mode === "test" ? LOOPBACK : [])] : [];
  const allowIps = common.allowIps ?? published;
  const account: AccountSettings = {
    name,
    provider,
    settings,
    timezone,
    claims: common.claims,
    walkIns,
    baseUrl: api?.configured(settings) ? (common.baseUrl ?? api.baseUrl(settings, mode)) : null,
    // A sandbox's lower rate limit does not apply to another `baseUrl`, such as a simulator.
    callsPerMinute:
      common.callsPerMinute ?? api?.callsPerMinute?.(common.baseUrl ? "live" : mode) ?? DEFAULT_CALLS_PER_MINUTE,
    allowIps: allowIps.length > 0 ? new AddressList(allowIps) : null,
    urlSecrets: settings.urlSecret ?? null,
    secrets: Object.entries(shape).flatMap(([key, schema]) => (isSecretSchema(schema) ? (settings[key] ?? []) : [])),
    since: typeof common.since === "string" ? await startOfDay(common.since, timezone) : (common.since ?? null),
    statements: [...common.statements, ...(provider.statements ?? [])],
    fingerprint: digest(JSON.stringify([provider.id, own, common, trustProxy, "accessToken" in own])),
  };
  refuseUnsafeAccount(account, server);
  return account;
}

async function startOfDay(date: string, zone: string): Promise<number> {
  return (await import("luxon")).DateTime.fromISO(date, { zone }).toMillis();
}
