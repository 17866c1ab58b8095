import { airtelMoney } from "./airtel-money/index.ts";
import { flutterwave } from "./flutterwave/index.ts";
import { hmac } from "./hmac/index.ts";
import { mpesa } from "./mpesa/index.ts";
import { mtnMomo } from "./mtn-momo/index.ts";
import { orangeSonatel } from "./orange-sonatel/index.ts";
import { orangeWebpay } from "./orange-webpay/index.ts";
import { pawapay } from "./pawapay/index.ts";
import { paydunya } from "./paydunya/index.ts";
import { paystack } from "./paystack/index.ts";
import { paytech } from "./paytech/index.ts";
import { stripe } from "./stripe/index.ts";
import { wave } from "./wave/index.ts";

export const BUILT_IN_PROVIDERS = [
  mpesa,
  paystack,
  stripe,
  wave,
  mtnMomo,
  airtelMoney,
  orangeWebpay,
  orangeSonatel,
  paytech,
  flutterwave,
  pawapay,
  paydunya,
  hmac,
] as const;
