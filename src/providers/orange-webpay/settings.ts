import { z } from "zod";
import { countryNamed } from "../shared/countries.ts";
import { secrets, urlSecret } from "../shared/secrets.ts";
import { currencyCode, msisdn, needsAll, oauthClient } from "../shared/setting-types.ts";

/** The sandbox is a country on the live host, with a currency of its own. */
export const SANDBOX = { country: "dev", currency: "OUV" };

export const settings = z
  .strictObject({
    urlSecret: urlSecret(),
    ...oauthClient,
    merchantKey: secrets().optional(),
    country: z
      .string()
      .toLowerCase()
      .regex(/^(?:[a-z]{2}|dev)$/, "must be two letters, such as ml, or dev for the sandbox")
      .optional(),
    currency: currencyCode.optional(),
    msisdn,
  })
  .superRefine(needsAll(["clientId", "clientSecret"]))
  .superRefine(needsAll(["merchantKey", "country"], ["clientId", "accessToken"]))
  .refine((keys) => keys.country === undefined || currencyOf(keys) !== undefined, {
    path: ["currency"],
    error: "must be set for this country",
  });

export type Settings = z.output<typeof settings>;

export function currencyOf(keys: { country?: string | undefined; currency?: string | undefined }): string | undefined {
  return keys.country === SANDBOX.country ? SANDBOX.currency : (keys.currency ?? countryNamed(keys.country)?.currency);
}
