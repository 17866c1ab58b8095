import { z } from "zod";
import { accessToken, secrets, urlSecret } from "../shared/secrets.ts";
import { digits, needsAll } from "../shared/setting-types.ts";

export const MERCHANT_NUMBER = /^\d{5,9}$/;
const merchantNumber = digits(MERCHANT_NUMBER, "must be 5 to 9 digits");

export const settings = z
  .strictObject({
    urlSecret: urlSecret(),
    /** The paybill, or a till's store number. */
    shortCode: merchantNumber,
    tillNumber: merchantNumber.optional(),
    /** The shortcode that the passkey belongs to, if it is not the till's store number. Several tills may share it. */
    headOfficeNumber: merchantNumber.optional(),
    passkey: secrets().optional(),
    consumerKey: secrets().optional(),
    consumerSecret: secrets().optional(),
    accessToken: accessToken(),
  })
  .superRefine(needsAll(["consumerKey", "consumerSecret"]))
  .superRefine(needsAll(["tillNumber"], ["headOfficeNumber"]))
  .refine(({ passkey, consumerKey, accessToken }) => !passkey || (consumerKey ?? accessToken) !== undefined, {
    path: ["consumerKey"],
    error: "must be set along with passkey",
  });

export type Settings = z.output<typeof settings>;

export function merchantNumbers({ shortCode, tillNumber }: Settings): string[] {
  return tillNumber === undefined || tillNumber === shortCode ? [shortCode] : [shortCode, tillNumber];
}
