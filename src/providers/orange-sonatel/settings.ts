import { z } from "zod";
import { secrets, urlSecret } from "../shared/secrets.ts";
import { digits, msisdn, needsAll, oauthClient } from "../shared/setting-types.ts";

export const settings = z
  .strictObject({
    urlSecret: urlSecret(),
    ...oauthClient,
    merchantCode: digits(/^\d{6}$/, "must be six digits").optional(),
    /** What the customer's app shows. Default: the account's name. */
    merchantName: z.string().min(1, "is empty").optional(),
    /** `X-Api-Key`, which only some contracts have. */
    apiKey: secrets().optional(),
    msisdn,
  })
  .superRefine(needsAll(["clientId", "clientSecret"]))
  .superRefine(needsAll(["merchantCode"], ["clientId", "accessToken"]));

export type Settings = z.output<typeof settings>;
