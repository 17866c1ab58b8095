import { z } from "zod";
import { secrets, urlSecret } from "../shared/secrets.ts";

export const settings = z.strictObject({ apiKey: secrets(), apiSecret: secrets(), urlSecret: urlSecret().optional() });

export type Settings = z.output<typeof settings>;
