import { z } from "zod";
import { accessToken, secrets, urlSecret } from "../shared/secrets.ts";

const NUMBER_RULE = "must be 5 to 9 digits";
const merchantNumber = z
  .union([z.string(), z.number()], { error: NUMBER_RULE })
  .transform(String)
  .pipe(z.string().regex(/^\d{5,9}$/, NUMBER_RULE));

export const settings = z
  .strictObject({
    urlSecret: urlSecret(),
    /** The paybill, or a till's store number. */
    shortCode: merchantNumber,
    tillNumber: merchantNumber.optional(),
    passkey: secrets().optional(),
    consumerKey: secrets().optional(),
    consumerSecret: secrets().optional(),
    accessToken: accessToken(),
  })
  .superRefine(({ passkey, consumerKey, consumerSecret, accessToken }, context) => {
    const demand = (key: string, given: string): void =>
      context.addIssue({ code: "custom", path: [key], message: `must be set along with ${given}` });
    if (consumerKey && !consumerSecret) demand("consumerSecret", "consumerKey");
    else if (consumerSecret && !consumerKey) demand("consumerKey", "consumerSecret");
    else if (passkey && !consumerKey && !accessToken) demand("consumerKey", "passkey");
  });

export type Settings = z.output<typeof settings>;

export function merchantNumbers({ shortCode, tillNumber }: Settings): string[] {
  return tillNumber === undefined || tillNumber === shortCode ? [shortCode] : [shortCode, tillNumber];
}
