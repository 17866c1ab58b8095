import { hmac } from "./hmac/index.ts";
import { mpesa } from "./mpesa/index.ts";
import { paystack } from "./paystack/index.ts";
import { stripe } from "./stripe/index.ts";
import { wave } from "./wave/index.ts";

export const BUILT_IN_PROVIDERS = [mpesa, paystack, stripe, wave, hmac] as const;
