import { z } from "zod";
import { plainPhone } from "../../domain/phone.ts";
import type { ApiDescription } from "../provider.ts";
import { accessToken, secrets } from "./secrets.ts";

/** Digits, which YAML gives as a number unless they are quoted. */
export function digits(
  shape: RegExp,
  error: string,
  read: (value: string | number) => string = String,
): z.ZodType<string, string | number> {
  return z.union([z.string(), z.int()], { error }).transform(read).pipe(z.string().regex(shape, error));
}

/** The wallet's own number, by which statement files name the merchant. */
export const msisdn = digits(
  /^\d{6,15}$/,
  "must be the wallet's number, in digits",
  (value) => plainPhone(String(value))?.replace("+", "") ?? "",
).optional();

export function walletNumbers(settings: { msisdn?: string | undefined }): string[] {
  return settings.msisdn === undefined ? [] : [settings.msisdn];
}

export const currencyCode = z
  .string({ error: "must be set, as an ISO 4217 code" })
  .toUpperCase()
  .regex(/^[A-Z]{3}$/, "must be an ISO 4217 code, such as UGX");

export const oauthClient = {
  clientId: z.string().min(1, "is empty").optional(),
  clientSecret: secrets().optional(),
  accessToken: accessToken(),
};

type OauthClient = z.output<z.ZodObject<typeof oauthClient>>;

export const hasOauthClient: ApiDescription<OauthClient>["configured"] = (settings) =>
  settings.accessToken !== undefined || settings.clientId !== undefined;

export function clientCredentials({ clientId = "", clientSecret }: OauthClient): Record<string, string> {
  return { client_id: clientId, client_secret: clientSecret?.[0] ?? "", grant_type: "client_credentials" };
}

/** A refinement: once any of `given` is set, all of `needed` must be. */
export function needsAll<Key extends string>(
  needed: readonly Key[],
  given: readonly Key[] = needed,
): (settings: { [Name in Key]?: unknown }, context: z.RefinementCtx) => void {
  return (settings, context) => {
    const present = given.find((key) => settings[key] !== undefined);
    if (present === undefined) return;
    for (const key of needed.filter((name) => settings[name] === undefined)) {
      context.addIssue({ code: "custom", path: [key], message: `must be set along with ${present}` });
    }
  };
}
