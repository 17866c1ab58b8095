import type { Money } from "../../domain/money.ts";
import { HOUR, isoTime } from "../../domain/time.ts";
import { movedMoney } from "../shared/readings.ts";
import { parseTime } from "../shared/times.ts";

/** No M-Pesa body names its currency or its time zone. */
export const CURRENCY = "KES";
const NAIROBI_OFFSET_MS = 3 * HOUR;

export function shillings(amount: string): Money {
  return movedMoney(amount, CURRENCY);
}

export function parseNairobiTime(text: string | null): number | null {
  return parseTime(text, NAIROBI_OFFSET_MS);
}

/** `YYYY-MM-DD HH:mm:ss`. */
export function formatNairobiTime(time: number): string {
  return isoTime(time + NAIROBI_OFFSET_MS)
    .slice(0, 19)
    .replace("T", " ");
}

/** In Daraja's examples a `CheckoutRequestID` begins with Nairobi's time, day first. That is not guaranteed. */
export function timeOfPush(checkoutRequestId: string): number | null {
  const [, day, month, year, time] = /^ws_CO_(\d\d)(\d\d)(\d{4})(\d{6})/.exec(checkoutRequestId) ?? [];
  return time ? parseNairobiTime(`${year}${month}${day}${time}`) : null;
}
