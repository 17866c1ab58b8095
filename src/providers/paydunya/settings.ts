import { needsAll, secrets, urlSecret, z } from "../public.ts";

export const DEFAULT_CURRENCY = "XOF";

export const settings = z
  .strictObject({
    masterKey: secrets(),
    privateKey: secrets().optional(),
    token: secrets().optional(),
    /** PayDunya neither takes nor gives a currency: it is the account's. */
    currency: z.enum(["XOF", "XAF"]).default(DEFAULT_CURRENCY),
    /** What the payment page shows. Default: the account's name. */
    storeName: z.string().min(1, "is empty").optional(),
    urlSecret: urlSecret().optional(),
  })
  .superRefine(needsAll(["privateKey", "token"]));

export type Settings = z.output<typeof settings>;
