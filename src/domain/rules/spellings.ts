// Where sources spell a transaction id differently, only the request joins them, and a person gives no request. So a
// payment booked by hand and a like one that answers a request may be one, and whichever comes second must wait.
import type { Draft } from "../draft.ts";
import { need } from "../needs.ts";
import type { Payment } from "../records.ts";
import { DAY, MINUTE } from "../time.ts";

/** Allows for the provider's clock, and for a time that a person typed. */
const NEAR_MS = 15 * MINUTE;
/** How old a payment is taken to be, at most, if the person gave no time. */
const UNTIMED_AGE_MS = 7 * DAY;

/** The booked payments that a new one, meant for `orderId`, could be under another spelling of its id. */
export function otherSpellings(draft: Draft, fresh: Payment, orderId: string | null): Payment[] {
  const { account, amountMinor, currency, paidAt } = fresh;
  const byHand = fresh.source === "operator";
  if (!draft.account(account).spellsIdsDifferently || (!byHand && fresh.providerRef === null)) return [];
  const since = paidAt - (byHand && fresh.timeAssumed ? UNTIMED_AGE_MS : NEAR_MS);
  const like: readonly Payment[] = byHand
    ? draft.all(need.paymentsSpeltOnce(account, amountMinor, since))
    : draft.all(need.paymentsByHand(account, amountMinor, since));
  return like.filter((other) => {
    if (other.seenAt < since || other.currency !== currency) return false;
    if (orderId !== null && other.orderId !== null && other.orderId !== orderId) return false;
    return (byHand ? fresh : other).timeAssumed || Math.abs(other.paidAt - paidAt) <= NEAR_MS;
  });
}
