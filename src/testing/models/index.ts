import type { ProviderModel } from "../core/model.ts";
import { airtelMoney } from "./airtel-money.ts";
import { flutterwave } from "./flutterwave.ts";
import { hmacSender } from "./hmac.ts";
import { mpesa } from "./mpesa.ts";
import { mtnMomo } from "./mtn-momo.ts";
import { orangeSonatel } from "./orange-sonatel.ts";
import { orangeWebpay } from "./orange-webpay.ts";
import { pawapay } from "./pawapay.ts";
import { paydunya } from "./paydunya.ts";
import { paystack } from "./paystack.ts";
import { paytech } from "./paytech.ts";
import { stripe } from "./stripe/index.ts";
import { wave } from "./wave.ts";

export const MODELS = new Map<string, ProviderModel>([
  ["mpesa", mpesa],
  ["mtn-momo", mtnMomo],
  ["airtel-money", airtelMoney],
  ["wave", wave],
  ["orange-webpay", orangeWebpay],
  ["orange-sonatel", orangeSonatel],
  ["paytech", paytech],
  ["paystack", paystack],
  ["stripe", stripe],
  ["hmac", hmacSender],
  ["flutterwave", flutterwave],
  ["pawapay", pawapay],
  ["paydunya", paydunya],
]);
