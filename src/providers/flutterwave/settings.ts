import { currencyCode, secrets, urlSecret, z } from "../public.ts";

export const settings = z.strictObject({
  secretHash: secrets(),
  /** A v3 key. Without one, only signed v4 callbacks are booked. */
  secretKey: secrets().optional(),
  /** What the account collects in. A sweep asks for each. */
  currency: z.union([currencyCode.transform((code) => [code]), z.array(currencyCode).min(1)]).optional(),
  urlSecret: urlSecret().optional(),
});

export type Settings = z.output<typeof settings>;

export function hasTestKey(keys: Settings | null): boolean {
  return keys?.secretKey?.[0].startsWith("FLWSECK_TEST") ?? false;
}
