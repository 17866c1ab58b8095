import type { Rail } from "../core/rail.ts";
import { mpesa } from "./mpesa.ts";
import { paystack } from "./paystack.ts";
import { wave } from "./wave.ts";

export const RAILS = new Map<string, Rail>([
  ["mpesa", mpesa],
  ["wave", wave],
  ["paystack", paystack],
]);
