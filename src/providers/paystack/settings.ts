import { z } from "zod";
import { secrets } from "../shared/secrets.ts";

export const settings = z.strictObject({ secretKey: secrets(), webhookSecret: secrets().optional() });

export type Settings = z.output<typeof settings>;
