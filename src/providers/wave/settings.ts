import { z } from "zod";
import { secrets } from "../shared/secrets.ts";
import { needsAll } from "../shared/setting-types.ts";

export const settings = z
  .strictObject({
    webhookSecret: secrets(),
    apiKey: secrets().optional(),
    /** For an API key that requires signed requests. */
    signingSecret: secrets().optional(),
    /** The custom field in which a customer who scans the shop's QR code types a reference. */
    referenceField: z.string().min(1).optional(),
  })
  .superRefine(needsAll(["apiKey"], ["signingSecret"]));

export type Settings = z.output<typeof settings>;
