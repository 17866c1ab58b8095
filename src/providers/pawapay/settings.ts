import { countryNamed, secrets, urlSecret, z } from "../public.ts";

export const settings = z.strictObject({
  urlSecret: urlSecret(),
  apiToken: secrets().optional(),
  /** Where the customers are, for a currency that does not tell. */
  country: z
    .string()
    .refine((name) => countryNamed(name) !== null, "must be a pawaPay country's code, such as SEN")
    .optional(),
  /** True turns away a callback that has no signature. */
  signedCallbacks: z.boolean().default(false),
});

export type Settings = z.output<typeof settings>;
