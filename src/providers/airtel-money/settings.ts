import { z } from "zod";
import { countryNamed } from "../shared/countries.ts";
import { secrets, urlSecret } from "../shared/secrets.ts";
import { currencyCode, digits, msisdn, needsAll, oauthClient } from "../shared/setting-types.ts";

export const settings = z
  .strictObject({
    urlSecret: urlSecret(),
    ...oauthClient,
    country: z
      .string()
      .toUpperCase()
      .refine((code) => countryNamed(code)?.code === code, "must be an Airtel country's two letters, such as UG")
      .optional(),
    currency: currencyCode.optional(),
    /** The key of the application's callback authentication. */
    privateKey: secrets().optional(),
    apiVersion: digits(/^v?[12]$/, "must be 1 or 2")
      .transform((version) => version.slice(-1))
      .default("1"),
    /** Whether to sign requests. Default: under version 2. */
    encryption: z.boolean().optional(),
    msisdn,
  })
  .superRefine(needsAll(["clientId", "clientSecret"]))
  .superRefine(needsAll(["country", "currency"], ["clientId", "accessToken"]));

export type Settings = z.output<typeof settings>;
