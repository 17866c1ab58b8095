import { hmac } from "./hmac/index.ts";
import { paystack } from "./paystack/index.ts";
import { wave } from "./wave/index.ts";

export const BUILT_IN_PROVIDERS = [paystack, wave, hmac] as const;
