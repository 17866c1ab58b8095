import type { UnitOfWork } from "../unit-of-work.ts";
import { expectedOfPush, withExpected } from "../expected.ts";
import { query } from "../row-queries.ts";
import type { Attempt, Payment } from "../records.ts";
import { paymentOf, markSucceeded } from "./attempt-payment.ts";
import { attach, match, matchAgain } from "./matching.ts";
import { newProvisional } from "./new-payment.ts";
import { markIfPairable } from "./review-task.ts";

/** The provider says that a push was paid, and gives no receipt. Unless the push has a payment, it gets a provisional one. */
export function bookPush(
  work: UnitOfWork,
  attempt: Attempt,
  providerRef: string,
): { payment: Payment; created: boolean } {
  const expected = expectedOfPush(attempt, providerRef, work.account(attempt.account));
  const byPushId = work.one(query.paymentByKey(attempt.account, `request:${providerRef}`));
  // If the attempt's receipt has another amount, the customer typed the code for it, and it is not this push's.
  const first = paymentOf(work, attempt);
  const known =
    byPushId ?? (first?.provisional || expected.amounts.includes(Number(first?.amountMinor)) ? first : undefined);
  let payment = known ?? match(work, newProvisional(work, attempt, expected), "after");
  if (byPushId) {
    if (byPushId.expected?.attemptId !== attempt.id) payment = attach(work, byPushId, attempt);
  } else if (known?.expected?.attemptId === attempt.id) {
    // A person's entry was this push's payment. The provider now agrees that there is one.
    const proven = withExpected(known, { ...expected, typedId: known.expected.typedId });
    payment = matchAgain(work, work.put("payments", markIfPairable(work, proven)), "by_time");
  } else if (known?.providerRef === null) {
    payment = work.put("payments", { ...known, providerRef });
  }
  markSucceeded(work, attempt, payment);
  return { payment, created: !known && payment.provisional && work.isNew(payment) };
}
